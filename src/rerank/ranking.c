/* A ranking's memory, and ways through it. */
#include "rerank/steps.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 16 };

be_status be_ranking_allocate(be_ranking *ranking, size_t items, size_t length) {
    size_t count = be_times(items, length);
    *ranking = (be_ranking){.items = items, .length = length};
    ranking->slots = ranking->lists = be_allocate_untouched(count, sizeof(uint32_t));
    ranking->distances = be_allocate_untouched(count, sizeof(float));
    if (length < items) {
        ranking->members = be_allocate_untouched(count, sizeof(uint32_t));
        ranking->slots = be_allocate_untouched(count, sizeof(uint32_t));
    }
    if (!ranking->lists || !ranking->distances || !ranking->slots ||
        (length < items && !ranking->members))
        return BE_ERROR_MEMORY;
    return BE_NEW(ranking->largest, items);
}

void be_ranking_free(be_ranking *ranking) {
    if (ranking->slots != ranking->lists)
        free(ranking->slots);
    free(ranking->members);
    free(ranking->mirrors);
    free(ranking->lists);
    if (ranking->updated != ranking->distances)
        free(ranking->updated);
    free(ranking->distances);
    free(ranking->largest);
    *ranking = (be_ranking){0};
}

size_t be_ranking_items(const be_ranking *ranking) {
    return ranking ? ranking->items : 0;
}

size_t be_ranking_length(const be_ranking *ranking) {
    return ranking ? ranking->length : 0;
}

const uint32_t *be_ranking_list(const be_ranking *ranking, size_t item) {
    return ranking && item < ranking->items ? be_list_of(ranking, item) : NULL;
}

float be_ranking_distance(const be_ranking *ranking, size_t from, size_t to) {
    if (!ranking || from >= ranking->items || to >= ranking->items)
        return NAN;
    uint32_t slot = be_slot_of(ranking, from, (uint32_t)to);
    return slot == BE_NO_SLOT ? ranking->largest[from]
                              : ranking->distances[from * ranking->length + slot];
}

be_status be_ranking_copy(const be_ranking *ranking, size_t length, uint32_t *lists,
                          float *distances) {
    BE_REQUIRE(ranking, lists);
    if (length > ranking->length)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the lists have only %zu items", ranking->length);
    for (size_t item = 0; item < ranking->items; item++) {
        const uint32_t *list = be_list_of(ranking, item);
        memcpy(lists + item * length, list, length * sizeof *lists);
        for (size_t i = 0; distances && i < length; i++)
            distances[item * length + i] = be_ranking_distance(ranking, item, list[i]);
    }
    return BE_OK;
}

typedef struct row_loop {
    size_t rows, scratch_stride;
    unsigned char *scratch;
    be_rows_fn *body;
    void *user;
} row_loop;

static be_status run_rows(size_t index, size_t worker, void *user) {
    const row_loop *loop = user;
    size_t first = index * ROWS_AT_ONCE;
    return loop->body(first, be_min(first + ROWS_AT_ONCE, loop->rows),
                      loop->scratch + worker * loop->scratch_stride, loop->user);
}

be_status be_for_rows(be_team *team, size_t rows, size_t scratch_size, be_rows_fn *body,
                      void *user) {
    row_loop loop = {rows, be_round_up(scratch_size, BE_APART), NULL, body, user};
    BE_TRY(BE_NEW(loop.scratch, be_times(loop.scratch_stride, be_team_size(team))));
    be_status status = be_parallel_for(team, be_divide_up(rows, ROWS_AT_ONCE), run_rows, &loop);
    free(loop.scratch);
    return status;
}

be_status be_mentions_create(be_mentions *index, const be_ranking *ranking, size_t depth) {
    *index = (be_mentions){0};
    BE_TRY(BE_NEW(index->starts, ranking->items + 2));
    BE_TRY(BE_NEW(index->mentions, ranking->items * depth));
    size_t *next = index->starts + 1;
    for (size_t list = 0; list < ranking->items; list++)
        for (size_t position = 0; position < depth; position++)
            next[be_list_of(ranking, list)[position] + 1]++;
    for (size_t item = 0; item < ranking->items; item++)
        next[item + 1] += next[item];
    for (uint32_t list = 0; list < ranking->items; list++)
        for (uint32_t position = 0; position < depth; position++)
            index->mentions[next[be_list_of(ranking, list)[position]]++] =
                (be_mention){list, position};
    return BE_OK;
}
