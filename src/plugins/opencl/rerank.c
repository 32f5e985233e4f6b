/* Re-ranking's steps on a device. */
#include "plugins/opencl/remote.h"

EMBED(RERANK_SOURCE, "rerank.cl");
EMBED(CONTEXTUAL_SOURCE, "contextual.cl");
EMBED(SORT_SOURCE, "sort.cl");

enum { KEYS_AT_ONCE = 1 << 24 };
_Static_assert((int)BE_MEASURE_GOODMAN < (int)VARIANTS, "Each measure is a variant of its kernel.");

/* What every kernel that looks up a distance starts with. */
#define RANKING(ranking, copy)                                                                     \
    NUMBER((ranking)->items), NUMBER((ranking)->length), BUFFER((copy)->members),                  \
        BUFFER((copy)->lists), BUFFER((copy)->distances), BUFFER((copy)->largest)

static void update_rlsim(host *self, const be_ranking *ranking, const remote *copy,
                         const be_update *update) {
    shape all = grid(ranking->length, ranking->items, 8);
    cl_mem positions = cl_buffer(self, array_size(ranking));
    LAUNCH(self, RERANK_SOURCE, "find_positions", all, NUMBER(ranking->length), BUFFER(copy->slots),
           BUFFER(positions));
    all.steps *=
        update->neighbors * (update->options.measure > BE_MEASURE_RBO ? update->neighbors : 1);
    all.variant = update->options.measure;
    LAUNCH(self, RERANK_SOURCE, "update_rlsim", all, RANKING(ranking, copy), BUFFER(positions),
           NUMBER(update->neighbors), NUMBER(update->options.lambda),
           NUMBER(update->options.measure), BUFFER(copy->updated));
    cl_release(positions);
}

static void update_contextual(host *self, const be_ranking *ranking, const remote *copy,
                              const be_update *update) {
    size_t side = update->options.context, neighbors = update->neighbors, words = (side + 31) / 32;
    cl_mem low = cl_zeros(self, array_size(ranking)), high = cl_zeros(self, array_size(ranking));
    cl_mem quarters = cl_copy_of(self, update->quarter_votes, side * side * sizeof(cl_uint));
    size_t image_size = side * words * sizeof(cl_uint), row_size = side * sizeof(cl_float),
           at_once = least(
               neighbors, most(least(GROUP / side, self->local_size / (image_size + row_size)), 1)),
           group =
               cl_group(self, CONTEXTUAL_SOURCE, "cast_votes", divide_up(at_once * side, 32) * 32);
    shape images = {divide_up(neighbors, at_once) * group,
                    ranking->items,
                    32 * at_once * side * side / group,
                    group,
                    0,
                    0};
    for (be_ranking *voter = update->voters; voter < update->voters + update->voter_count;
         voter++) {
        const remote *own = cl_fetch(self, voter, BE_MEMBERS | BE_DISTANCES | BE_ORDER);
        LAUNCH(self, CONTEXTUAL_SOURCE, "cast_votes", images, RANKING(voter, own),
               NUMBER(neighbors), NUMBER(side), NUMBER(at_once), BUFFER(quarters),
               NUMBER(ranking->length), BUFFER(copy->members), NUMBER(update->options.racy_votes),
               BUFFER(low), BUFFER(high), LOCAL(at_once * image_size), LOCAL(at_once * row_size));
    }
    LAUNCH(self, CONTEXTUAL_SOURCE, "count_votes", grid(ranking->length, ranking->items, 8),
           NUMBER(ranking->length), BUFFER(copy->distances), BUFFER(low), BUFFER(high),
           REAL(1.0F / (1 << BE_VOTE_BITS)), REAL(update->largest_distance), BUFFER(copy->updated));
    cl_release(low);
    cl_release(high);
    cl_release(quarters);
}

be_status cl_update(be_site *site, be_ranking *ranking, const be_update *update) {
    host *self = site->context;
    const remote *copy = cl_fetch(self, ranking, BE_MEMBERS | BE_DISTANCES | BE_ORDER);
    if (update->options.method == BE_RERANK_RLSIM)
        update_rlsim(self, ranking, copy, update);
    else if (update->options.method == BE_RERANK_CONTEXTUAL)
        update_contextual(self, ranking, copy, update);
    else
        LAUNCH(self, RERANK_SOURCE, "update_spaces",
               grid(ranking->length, ranking->items, 8 * update->neighbors), RANKING(ranking, copy),
               NUMBER(update->neighbors), BUFFER(copy->updated));
    return cl_have_written(self, ranking, BE_UPDATED);
}

be_status cl_normalize(be_site *site, be_ranking *ranking) {
    host *self = site->context;
    const remote *copy = cl_fetch(self, ranking, BE_MEMBERS | BE_UPDATED);
    LAUNCH(self, RERANK_SOURCE, "normalize_distances", grid(ranking->length, ranking->items, 16),
           NUMBER(ranking->length), BUFFER(copy->members), BUFFER(copy->updated),
           BUFFER(copy->distances));
    return cl_have_written(self, ranking, BE_DISTANCES);
}

be_status cl_sort(be_site *site, be_ranking *ranking) {
    host *self = site->context;
    const remote *copy = cl_fetch(self, ranking, BE_MEMBERS | BE_DISTANCES | BE_ORDER);
    size_t length = ranking->length, tile = 2,
           group = cl_group(self, SORT_SOURCE, "sort_tiles", GROUP);
    while (tile < least(length, 8 * group) && 2 * tile * sizeof(cl_ulong) <= self->local_size)
        tile *= 2;
    group = least(tile / 2, group);
    size_t rows =
        least(ranking->items,
              (least(KEYS_AT_ONCE, site->largest_buffer / sizeof(cl_ulong)) - 1) / length);
    rows += rows == 0;
    cl_mem keys[] = {cl_buffer(self, rows * length * sizeof(cl_ulong)),
                     cl_buffer(self, rows * length * sizeof(cl_ulong))};
    for (size_t first = 0, now = 0; first < ranking->items; first += rows) {
        size_t count = least(rows, ranking->items - first);
        shape all = grid(length, count, 16);
        LAUNCH(self, SORT_SOURCE, "sort_tiles",
               ((shape){divide_up(length, tile) * group, count, 64 * tile / most(group, 1), group,
                        0, 0}),
               NUMBER(length), NUMBER(first), NUMBER(tile), BUFFER(copy->slots),
               BUFFER(copy->distances), BUFFER(keys[now]), LOCAL(tile * sizeof(cl_ulong)));
        for (size_t run = tile; run < length; run *= 2, now = !now)
            LAUNCH(self, SORT_SOURCE, "merge_runs", all, NUMBER(length), NUMBER(run),
                   BUFFER(keys[now]), BUFFER(keys[!now]));
        LAUNCH(self, SORT_SOURCE, "resolve_keys", all, NUMBER(length), NUMBER(first),
               BUFFER(copy->slots), BUFFER(keys[now]), BUFFER(copy->largest));
        LAUNCH(self, SORT_SOURCE, "commit_order", all, NUMBER(length), NUMBER(first),
               BUFFER(keys[now]), BUFFER(copy->members), BUFFER(copy->slots), BUFFER(copy->lists));
    }
    cl_release(keys[0]);
    cl_release(keys[1]);
    return cl_have_written(self, ranking, BE_ORDER);
}
