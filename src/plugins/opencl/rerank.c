/* Re-ranking's steps on a device. Arrays stay there until the host asks for them. */
#include "plugins/opencl/host.h"

#include <stdlib.h>

EMBED(RERANK_SOURCE, "rerank.cl");
EMBED(SORT_SOURCE, "sort.cl");

enum { KEYS_AT_ONCE = 1 << 24 };

typedef struct remote {
    cl_mem members, mirrors, lists, slots, distances, updated, largest;
} remote;

static size_t array_size(const be_ranking *ranking) {
    return ranking->items * ranking->length * sizeof(cl_uint);
}

/* What every kernel that looks up a distance starts with. */
#define RANKING(ranking, copy)                                                                     \
    NUMBER((ranking)->items), NUMBER((ranking)->length), BUFFER((copy)->members),                  \
        BUFFER((copy)->lists), BUFFER((copy)->distances), BUFFER((copy)->largest)

static const remote *fetch(host *self, be_ranking *ranking, unsigned arrays) {
    static const remote NOTHING = {0};
    size_t size = array_size(ranking);
    remote *copy = ranking->remote;
    if (!copy) {
        if (!(copy = ranking->remote = calloc(1, sizeof *copy))) {
            cl_fail(self, BE_ERROR_MEMORY, "out of memory");
            return &NOTHING;
        }
        copy->members = cl_copy_of(self, ranking->members, size);
        copy->mirrors = cl_copy_of(self, ranking->mirrors, size);
        copy->lists = cl_buffer(self, size);
        copy->slots = ranking->members ? cl_buffer(self, size) : copy->lists;
        copy->distances = cl_buffer(self, size);
        copy->updated = ranking->updated ? cl_buffer(self, size) : NULL;
        copy->largest = cl_buffer(self, ranking->items * sizeof(float));
    }
    arrays &= ~(ranking->only_on_device | ranking->also_on_device);
    if (arrays & BE_DISTANCES)
        cl_write(self, copy->distances, ranking->distances, size);
    if (arrays & BE_UPDATED)
        cl_write(self, copy->updated, ranking->updated, size);
    if (arrays & BE_ORDER) {
        cl_write(self, copy->lists, ranking->lists, size);
        cl_write(self, copy->slots, ranking->slots, ranking->members ? size : 0);
        cl_write(self, copy->largest, ranking->largest, ranking->items * sizeof(float));
    }
    ranking->also_on_device |= arrays;
    return copy;
}

static be_status have_written(host *self, be_ranking *ranking, unsigned arrays) {
    ranking->only_on_device |= arrays;
    ranking->also_on_device &= ~arrays;
    return cl_outcome(self);
}

be_status cl_download(be_site *site, be_ranking *ranking, unsigned arrays) {
    host *self = site->context;
    const remote *copy = ranking->remote;
    size_t size = array_size(ranking);
    arrays &= ranking->only_on_device;
    if (arrays & BE_DISTANCES)
        cl_read(self, copy->distances, 0, ranking->distances, size);
    if (arrays & BE_UPDATED)
        cl_read(self, copy->updated, 0, ranking->updated, size);
    if (arrays & BE_ORDER) {
        cl_read(self, copy->lists, 0, ranking->lists, size);
        cl_read(self, copy->slots, 0, ranking->slots, ranking->members ? size : 0);
        cl_read(self, copy->largest, 0, ranking->largest, ranking->items * sizeof(float));
    }
    ranking->only_on_device &= ~arrays;
    ranking->also_on_device |= arrays;
    return cl_outcome(self);
}

void cl_forget(be_ranking *ranking) {
    remote *copy = ranking->remote;
    if (!copy)
        return;
    cl_mem buffers[] = {copy->members,   copy->mirrors,
                        copy->lists,     copy->slots == copy->lists ? NULL : copy->slots,
                        copy->distances, copy->updated,
                        copy->largest};
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        cl_release(buffers[i]);
    free(copy);
    ranking->remote = NULL;
    ranking->only_on_device = ranking->also_on_device = 0;
}

static void update_rlsim(host *self, const be_ranking *ranking, const remote *copy,
                         const be_update *update) {
    shape all = grid(self, ranking->length, ranking->items);
    cl_mem positions = cl_buffer(self, array_size(ranking));
    LAUNCH(self, RERANK_SOURCE, "find_positions", all, NUMBER(ranking->length), BUFFER(copy->slots),
           BUFFER(positions));
    LAUNCH(self, RERANK_SOURCE, "update_rlsim", all, RANKING(ranking, copy), BUFFER(positions),
           NUMBER(update->neighbors), NUMBER(update->options.lambda),
           NUMBER(update->options.measure), BUFFER(copy->updated));
    cl_release(positions);
}

static void update_contextual(host *self, const be_ranking *ranking, const remote *copy,
                              const be_update *update) {
    size_t side = update->options.context, neighbors = update->neighbors, words = (side + 31) / 32;
    cl_mem low = cl_zeros(self, array_size(ranking)), high = cl_zeros(self, array_size(ranking));
    cl_mem far = cl_buffer(self, ranking->items * neighbors * side * words * sizeof(cl_uint));
    cl_mem quarters = cl_copy_of(self, update->quarter_votes, side * side * sizeof(cl_uint));
    shape image_rows = grid(self, neighbors * side, ranking->items);
    for (be_ranking *voter = update->voters; voter < update->voters + update->voter_count;
         voter++) {
        const remote *own = fetch(self, voter, BE_DISTANCES | BE_ORDER);
        LAUNCH(self, RERANK_SOURCE, "threshold_images", image_rows, RANKING(voter, own),
               NUMBER(neighbors), NUMBER(side), BUFFER(far));
        LAUNCH(self, RERANK_SOURCE, "filter_images", grid(self, ranking->items * neighbors, 1),
               NUMBER(ranking->items * neighbors), NUMBER(side), BUFFER(far));
        LAUNCH(self, RERANK_SOURCE, "cast_votes", image_rows, NUMBER(ranking->length),
               BUFFER(copy->members), NUMBER(voter->length), BUFFER(own->lists), NUMBER(neighbors),
               NUMBER(side), BUFFER(far), BUFFER(quarters), NUMBER(update->options.racy_votes),
               BUFFER(low), BUFFER(high));
    }
    LAUNCH(self, RERANK_SOURCE, "count_votes", grid(self, ranking->length, ranking->items),
           NUMBER(ranking->length), BUFFER(copy->distances), BUFFER(low), BUFFER(high),
           REAL(1.0F / (1 << BE_VOTE_BITS)), REAL(update->largest_distance), BUFFER(copy->updated));
    cl_release(low);
    cl_release(high);
    cl_release(far);
    cl_release(quarters);
}

be_status cl_update(be_site *site, be_ranking *ranking, const be_update *update) {
    host *self = site->context;
    const remote *copy = fetch(self, ranking, BE_DISTANCES | BE_ORDER);
    if (update->options.method == BE_RERANK_RLSIM)
        update_rlsim(self, ranking, copy, update);
    else if (update->options.method == BE_RERANK_CONTEXTUAL)
        update_contextual(self, ranking, copy, update);
    else
        LAUNCH(self, RERANK_SOURCE, "update_spaces", grid(self, ranking->length, ranking->items),
               RANKING(ranking, copy), NUMBER(update->neighbors), BUFFER(copy->updated));
    return have_written(self, ranking, BE_UPDATED);
}

be_status cl_normalize(be_site *site, be_ranking *ranking) {
    host *self = site->context;
    const remote *copy = fetch(self, ranking, BE_UPDATED);
    LAUNCH(self, RERANK_SOURCE, "normalize_distances", grid(self, ranking->length, ranking->items),
           NUMBER(ranking->length), BUFFER(copy->members), BUFFER(copy->mirrors),
           BUFFER(copy->updated), BUFFER(copy->distances));
    return have_written(self, ranking, BE_DISTANCES);
}

be_status cl_sort(be_site *site, be_ranking *ranking) {
    host *self = site->context;
    const remote *copy = fetch(self, ranking, BE_DISTANCES | BE_ORDER);
    size_t length = ranking->length, tile = 2;
    while (tile < least(length, 8 * self->group))
        tile *= 2;
    size_t group = least(tile / 2, self->group), tiles = (length + tile - 1) / tile;
    size_t rows =
        least(ranking->items,
              (least(KEYS_AT_ONCE, self->largest_buffer / sizeof(cl_ulong)) - 1) / length);
    rows += rows == 0;
    cl_mem keys[] = {cl_buffer(self, rows * length * sizeof(cl_ulong)),
                     cl_buffer(self, rows * length * sizeof(cl_ulong))};
    for (size_t first = 0, now = 0; first < ranking->items; first += rows) {
        size_t count = least(rows, ranking->items - first);
        shape all = grid(self, length, count);
        LAUNCH(self, SORT_SOURCE, "sort_tiles", ((shape){tiles * group, count, group}),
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
    return have_written(self, ranking, BE_ORDER);
}
