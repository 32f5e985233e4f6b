#include "runtime/strata_ranks.h"

#include <string.h>

be_status be_strata_mail_create(be_strata_mail *mail, be_run *run) {
    mail->run = run;
    for (size_t side = 0; side < 2; side++)
        BE_TRY(BE_NEW(mail->rows[side], run->model.tables[side].rows));
    BE_TRY(BE_NEW(mail->held, be_cluster_size(run->cluster)));
    return BE_NEW(mail->rank_starts, be_cluster_size(run->cluster) + 1);
}

void be_strata_mail_destroy(be_strata_mail *mail) {
    free(mail->rows[0]);
    free(mail->rows[1]);
    free(mail->held);
    free(mail->rank_starts);
    be_buffer_free(&mail->values);
}

void be_strata_mail_list_rows(be_strata_mail *mail, const be_grid *grid) {
    memset(mail->starts, 0, sizeof mail->starts);
    for (size_t side = 0; side < 2; side++) {
        size_t *starts = mail->starts[side], rows = mail->run->model.tables[side].rows;
        for (uint32_t row = 0; row < rows; row++)
            starts[be_grid_group(grid, side, row) + 2]++;
        for (size_t group = 2; group < grid->side + 2; group++)
            starts[group] += starts[group - 1];
        for (uint32_t row = 0; row < rows; row++)
            mail->rows[side][starts[be_grid_group(grid, side, row) + 1]++] = row;
    }
}

static void copy_rows(const be_strata_mail *mail, size_t table, size_t rank, bool packs) {
    const be_view *view = &mail->run->model.shards[0].view;
    const size_t *starts = mail->starts[table % 2];
    size_t columns = view->tables[table].columns;
    float *packed = (float *)mail->values.data + mail->rank_starts[rank] * columns;
    for (size_t i = starts[mail->held[rank].first]; i < starts[mail->held[rank].end];
         i++, packed += columns) {
        float *row = be_row(view, table, mail->rows[table % 2][i]);
        memcpy(packs ? packed : row, packs ? row : packed, columns * sizeof *row);
    }
}

be_status be_strata_mail_swap(be_strata_mail *mail, size_t side) {
    be_run *run = mail->run;
    size_t ranks = be_cluster_size(run->cluster), own = be_cluster_rank(run->cluster);
    for (size_t rank = 0; rank < ranks; rank++)
        mail->rank_starts[rank + 1] = mail->rank_starts[rank] +
                                      mail->starts[side][mail->held[rank].end] -
                                      mail->starts[side][mail->held[rank].first];
    for (size_t table = side; table < run->model.table_count; table += 2) {
        size_t row_bytes = run->model.tables[table].columns * sizeof(float);
        BE_TRY(be_buffer_reserve(&mail->values, mail->rank_starts[ranks] * row_bytes));
        copy_rows(mail, table, own, true);
        BE_TRY(be_run_exchange(run, mail->values.data, mail->rank_starts, row_bytes));
        for (size_t rank = 0; rank < ranks; rank++)
            if (rank != own)
                copy_rows(mail, table, rank, false);
    }
    return BE_OK;
}
