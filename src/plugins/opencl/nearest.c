/* The first lists, from features. Only a block of the distances exists at a time. */
#include "plugins/opencl/remote.h"

EMBED(NEAREST_SOURCE, "nearest.cl");

enum { DEPTH = 16, LONGEST_SIDE = 16, MEMBERS_AT_ONCE = 16 };

static void find_members(host *self, const be_ranking *ranking, const remote *copy,
                         const be_feature_job *job, cl_mem features) {
    size_t items = ranking->items, side = LONGEST_SIDE;
    while (side * side > cl_group(self, NEAREST_SOURCE, "measure_pairs", GROUP))
        side--;
    /* A tile may start at any query, and is never cut short. */
    size_t width = 4 * side, pitch = divide_up(items + width, 32) * 32;
    cl_mem arranged = cl_buffer(self, job->columns * pitch * sizeof(float)),
           squares = cl_copy_of(self, job->squares, items * sizeof(float));
    LAUNCH(self, NEAREST_SOURCE, "arrange_features", grid(job->columns, pitch, 16),
           BUFFER(features), NUMBER(items), NUMBER(job->columns), NUMBER(job->lanes), NUMBER(pitch),
           BUFFER(arranged));
    size_t rows =
        most(least(self->site->largest_buffer, LARGEST_SCRATCH) / (items * sizeof(float)), 1);
    rows = ranking->members ? least(rows > width ? rows / width * width : rows, items) : items;
    cl_mem distances =
        ranking->members ? cl_buffer(self, rows * items * sizeof(float)) : copy->distances;
    for (size_t first = 0; first < items; first += rows) {
        size_t count = least(rows, items - first),
               group = cl_group(self, NEAREST_SOURCE, "select_nearest", GROUP);
        shape tiles = {divide_up(items, width) * side * side,
                       divide_up(count, width),
                       4 * job->columns,
                       side * side,
                       0,
                       0};
        LAUNCH(self, NEAREST_SOURCE, "measure_pairs", tiles, BUFFER(arranged), NUMBER(items),
               NUMBER(job->columns), NUMBER(job->lanes), NUMBER(job->fuses), NUMBER(pitch),
               BUFFER(squares), NUMBER(job->is_cosine), NUMBER(first), NUMBER(count), NUMBER(side),
               BUFFER(distances), LOCAL(2UL * DEPTH * width * sizeof(float)));
        if (ranking->members)
            LAUNCH(self, NEAREST_SOURCE, "select_nearest", groups(group, count, 16 * items),
                   BUFFER(distances), NUMBER(items), NUMBER(ranking->length), NUMBER(first),
                   NUMBER(job->squares != NULL), BUFFER(copy->members), BUFFER(copy->distances),
                   LOCAL(2 * group * sizeof(cl_uint)));
    }
    cl_release(ranking->members ? distances : NULL);
    cl_release(arranged);
    cl_release(squares);
}

be_status cl_find_nearest(be_site *site, be_ranking *ranking, const be_feature_job *job) {
    host *self = site->context;
    const remote *copy = cl_fetch(self, ranking, 0);
    size_t items = ranking->items, length = ranking->length;
    cl_mem features = cl_copy_of(self, job->features, items * job->columns * sizeof(float));
    find_members(self, ranking, copy, job, features);
    size_t group = cl_group(self, NEAREST_SOURCE, "measure_members", MEMBERS_AT_ONCE * job->lanes);
    shape members = {divide_up(length, MEMBERS_AT_ONCE) * group,
                     items,
                     MEMBERS_AT_ONCE * job->columns / group,
                     group,
                     0,
                     0};
    if (job->squares)
        LAUNCH(self, NEAREST_SOURCE, "measure_members", members, BUFFER(features),
               NUMBER(job->columns), NUMBER(job->lanes), NUMBER(job->fuses), NUMBER(job->is_cosine),
               NUMBER(length), BUFFER(copy->members), BUFFER(copy->distances));
    cl_release(features);
    LAUNCH(self, NEAREST_SOURCE, "number_slots", grid(length, items, 8), NUMBER(length),
           BUFFER(copy->slots));
    BE_TRY(cl_have_written(self, ranking, BE_MEMBERS | BE_DISTANCES | BE_ORDER));
    BE_TRY(cl_sort(site, ranking));
    LAUNCH(self, NEAREST_SOURCE, "put_queries_first", grid(items, 1, 8), NUMBER(items),
           NUMBER(length), BUFFER(copy->members), BUFFER(copy->slots), BUFFER(copy->lists));
    return cl_outcome(self);
}
