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
    const be_ranking *ranking;
    size_t length, rows_a_block, first;
    spelling *numbers; /* Each item's, with the separator. */
    be_buffer *blocks;
} printer;

static be_status print_block(size_t index, size_t worker, void *user) {
    (void)worker;
    const printer *job = user;
    size_t first = job->first + index * job->rows_a_block,
           end = be_min(first + job->rows_a_block, job->ranking->items);
    be_buffer *block = &job->blocks[index];
    block->size = 0;
    BE_TRY(be_buffer_reserve(
        block,
        job->rows_a_block * job->length * job->numbers[job->ranking->items - 1].length + WORD));
    char *at = block->data;
    for (size_t row = first; row < end; row++) {
        const uint32_t *list = be_list_of(job->ranking, row);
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
    size_t items = job->ranking->items, workers = be_team_size(team);
    BE_TRY(BE_NEW(job->numbers, items));
    BE_TRY(BE_NEW(job->blocks, workers));
    for (size_t item = 0; item < items; item++)
        job->numbers[item].length =
            (unsigned char)be_format(job->numbers[item].text, WORD - 1, "%zu%c", item, separator);
    for (; job->first < items; job->first += workers * job->rows_a_block) {
        BE_TRY(be_parallel_for(team, workers, print_block, job));
        for (size_t i = 0; i < workers; i++)
            be_output_write(output, job->blocks[i].data, job->blocks[i].size);
    }
    return BE_OK;
}

be_status be_ranking_write_lists(const be_ranking *ranking, be_team *team, size_t length,
                                 const char *path) {
    BE_REQUIRE(ranking, path);
    printer job = {.ranking = ranking,
                   .length = length > 0 ? be_min(length, ranking->length) : ranking->length};
    job.rows_a_block = be_divide_up(BLOCK_ENTRIES, job.length);
    be_output *output;
    BE_TRY(be_output_open(path, &output));
    if (be_path_has_extension(path, ".npy")) {
        be_npy_write_typed_header(output, "<i4", (size_t[]){ranking->items, job.length}, 2);
        for (size_t row = 0; row < ranking->items; row++)
            be_output_write(output, be_list_of(ranking, row), job.length * sizeof(uint32_t));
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

be_status be_ranking_write_distances(const be_ranking *ranking, const char *path) {
    BE_REQUIRE(ranking, path);
    bool is_npy = be_path_has_extension(path, ".npy");
    char separator = be_path_has_extension(path, ".csv") ? ',' : ' ';
    be_output *output;
    BE_TRY(be_output_open(path, &output));
    if (is_npy)
        be_npy_write_header(output, (size_t[]){ranking->items, ranking->length}, 2);
    for (size_t row = 0; row < ranking->items * ranking->length; row += ranking->length) {
        for (size_t i = 0; i < ranking->length; i++) {
            float distance =
                ranking->distances[row + (ranking->members ? ranking->slots[row + i] : i)];
            if (is_npy)
                be_output_write(output, &distance, sizeof distance);
            else
                be_output_print(output, "%.9g%c", (double)distance,
                                i + 1 < ranking->length ? separator : '\n');
        }
    }
    return be_output_finish(output, BE_OK);
}
