/* Writes lists and distances. */
#include "base/number.h"
#include "base/path.h"
#include "rerank/steps.h"
#include "table/array_write.h"

#include <string.h>

enum { WORD = 16, BLOCK_ENTRIES = 1 << 17 };

typedef struct spelling {
    char text[WORD - 1];
    unsigned char length;
} spelling;

typedef struct printer {
    be_lists lists;
    size_t length, rows_a_block, first;
    spelling *numbers; /* Each item's, with the separator. */
    be_buffer *blocks;
} printer;

static be_status print_block(size_t index, size_t worker, void *user) {
    (void)worker;
    const printer *job = user;
    size_t first = job->first + index * job->rows_a_block,
           end = be_min(first + job->rows_a_block, job->lists.queries);
    be_buffer *block = &job->blocks[index];
    block->size = 0;
    BE_TRY(be_buffer_reserve(
        block, job->rows_a_block * job->length * job->numbers[job->lists.items - 1].length + WORD));
    char *at = block->data;
    for (size_t row = first; row < end; row++) {
        const uint32_t *list = job->lists.entries + row * job->lists.length;
        const spelling *numbers = job->numbers;
        for (size_t position = 0, length = job->length; position < length; position++) {
            memcpy(at, &numbers[list[position]], WORD);
            at += numbers[list[position]].length;
        }
        at[-1] = '\n';
    }
    block->size = (size_t)(at - (char *)block->data);
    return BE_OK;
}

static be_status print_lists(printer *job, be_team *team, char separator, be_output *output) {
    size_t items = job->lists.items, workers = be_team_size(team);
    BE_TRY(BE_NEW(job->numbers, items));
    BE_TRY(BE_NEW(job->blocks, workers));
    for (size_t item = 0; item < items; item++)
        job->numbers[item].length =
            (unsigned char)be_format(job->numbers[item].text, WORD - 1, "%zu%c", item, separator);
    for (; job->first < job->lists.queries; job->first += workers * job->rows_a_block) {
        BE_TRY(be_parallel_for(team, workers, print_block, job));
        for (size_t i = 0; i < workers; i++)
            be_output_write(output, job->blocks[i].data, job->blocks[i].size);
    }
    return BE_OK;
}

static be_status write_lists(be_lists lists, be_team *team, size_t length, const char *path) {
    printer job = {.lists = lists,
                   .length = length > 0 ? be_min(length, lists.length) : lists.length};
    job.rows_a_block = be_divide_up(BLOCK_ENTRIES, job.length);
    be_output *output;
    BE_TRY(be_output_open(path, &output));
    if (be_path_has_extension(path, ".npy")) {
        be_npy_write_typed_header(output, "<i4", (size_t[]){lists.queries, job.length}, 2);
        for (size_t row = 0; row < lists.queries; row++)
            be_output_write(output, lists.entries + row * lists.length,
                            job.length * sizeof(uint32_t));
        return be_output_finish(output, BE_OK);
    }
    be_status status =
        print_lists(&job, team, be_path_has_extension(path, ".csv") ? ',' : ' ', output);
    for (size_t i = 0; job.blocks && i < be_team_size(team); i++)
        be_buffer_free(&job.blocks[i]);
    free(job.blocks);
    free(job.numbers);
    return be_output_finish(output, status);
}

be_status be_ranking_write_lists(const be_ranking *ranking, be_team *team, size_t length,
                                 const char *path) {
    BE_REQUIRE(ranking, path);
    return write_lists(be_lists_of(ranking), team, length, path);
}

be_status be_probe_lists_write(const be_probe_lists *result, be_team *team, size_t length,
                               const char *path) {
    BE_REQUIRE(result, path);
    return write_lists((be_lists){result->probes, result->items, result->length, result->lists},
                       team, length, path);
}

/* Gives a row in the order in which it is written, for which it may use `room`. */
typedef const float *row_fn(const void *source, size_t row, float *room);

static be_status write_rows(const void *source, row_fn *row_of, size_t rows, size_t length,
                            const char *path) {
    bool is_npy = be_path_has_extension(path, ".npy");
    char separator = be_path_has_extension(path, ".csv") ? ',' : ' ';
    be_output *output;
    float *room;
    BE_TRY(be_output_open(path, &output));
    be_status status = BE_NEW(room, length);
    if (is_npy)
        be_npy_write_header(output, (size_t[]){rows, length}, 2);
    for (size_t row = 0; status == BE_OK && row < rows; row++) {
        const float *distances = row_of(source, row, room);
        if (is_npy)
            be_output_write(output, distances, length * sizeof *distances);
        for (size_t i = 0; !is_npy && i < length; i++)
            be_output_print(output, "%.9g%c", (double)distances[i],
                            i + 1 < length ? separator : '\n');
    }
    free(room);
    return be_output_finish(output, status);
}

static const float *row_of_ranking(const void *source, size_t row, float *room) {
    const be_ranking *ranking = source;
    const float *distances = ranking->distances + row * ranking->length;
    if (!ranking->members)
        return distances;
    for (size_t position = 0; position < ranking->length; position++)
        room[position] = distances[ranking->slots[row * ranking->length + position]];
    return room;
}

be_status be_ranking_write_distances(const be_ranking *ranking, const char *path) {
    BE_REQUIRE(ranking, path);
    return write_rows(ranking, row_of_ranking, ranking->items, ranking->length, path);
}

static const float *row_of_probe(const void *source, size_t row, float *room) {
    const be_probe_lists *result = source;
    const float *distances = result->distances + row * result->length;
    if (result->length < result->items)
        return distances;
    for (size_t position = 0; position < result->length; position++)
        room[result->lists[row * result->length + position]] = distances[position];
    return room;
}

be_status be_probe_lists_write_distances(const be_probe_lists *result, const char *path) {
    BE_REQUIRE(result, path);
    return write_rows(result, row_of_probe, result->probes, result->length, path);
}
