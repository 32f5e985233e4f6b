/* Strata (Gemulla et al.'s DSGD): the result is that of running a batch's blocks row after row.
 *
 * A block waits only for the one before it in its row and the one above it in its column, so the
 * threads cross the grid as a wavefront. Each keeps to one row while it can, whose group of the
 * model then stays in its cache. A thread with no block to run sorts a piece of the next batch. */
#include "runtime/strata_ranks.h"

typedef struct row_state {
    /* Twice the column of the row's next block, plus one while a thread holds the row. */
    alignas(BE_APART) atomic_size_t cursor;
} row_state;

typedef struct strata {
    be_spans spans;
    be_grid grid;
    be_strata_mail mail;
    be_sorted_batch batches[2], *current, *next;
    be_groups rows, columns; /* The part of the grid that is being run. */
    row_state row_states[BE_MAX_GRID];
    alignas(BE_APART) atomic_size_t pieces_taken; /* Of the next batch. */
    atomic_bool has_failed;
} strata;

static be_status create(be_run *run) {
    strata *self;
    BE_TRY(BE_NEW(self, 1));
    run->engine_state = self;
    self->current = &self->batches[0];
    self->next = &self->batches[1];
    BE_TRY(be_spans_create(&self->spans, run));
    BE_TRY(be_sorted_batch_create(self->current, run));
    BE_TRY(be_sorted_batch_create(self->next, run));
    return run->cluster ? be_strata_mail_create(&self->mail, run) : BE_OK;
}

static void destroy(be_run *run) {
    strata *self = run->engine_state;
    be_spans_destroy(&self->spans);
    be_sorted_batch_destroy(self->current);
    be_sorted_batch_destroy(self->next);
    be_strata_mail_destroy(&self->mail);
    free(self);
}

static be_status run_block(strata *self, size_t row, size_t column, const be_member *member) {
    be_looper *looper = &self->spans.loopers[member->worker];
    const be_sorted_batch *batch = self->current;
    size_t block = row * self->grid.side + column;
    be_span span;
    be_meter_next_task(member->meter);
    BE_TRY(be_collect_block(batch, block, &self->spans, looper));
    BE_TRY(be_span_open(&self->spans, looper, batch->first + (batch->end - batch->first) / 2, block,
                        &span));
    return be_span_run(&self->spans, &looper->view, &span, member);
}

static bool is_ready(const strata *self, size_t row, size_t column) {
    return column < self->columns.end &&
           (row == self->rows.first || self->row_states[row - 1].cursor / 2 > column);
}

static bool try_to_hold(strata *self, size_t row) {
    size_t cursor = self->row_states[row].cursor;
    return cursor % 2 == 0 && is_ready(self, row, cursor / 2) &&
           atomic_compare_exchange_strong(&self->row_states[row].cursor, &cursor, cursor + 1);
}

/* Runs a held row's blocks for as long as they are ready, and then lets it go. */
static be_status run_row(strata *self, size_t row, const be_member *member) {
    atomic_size_t *cursor = &self->row_states[row].cursor;
    for (bool goes_on = true; goes_on;) {
        size_t column = *cursor / 2;
        BE_TRY(run_block(self, row, column, member));
        goes_on = is_ready(self, row, column + 1);
        *cursor = 2 * (column + 1) + goes_on;
    }
    return BE_OK;
}

static be_status sort_a_piece(strata *self, const be_member *member, bool *has_sorted) {
    size_t count = self->next->piece_count;
    size_t piece = self->pieces_taken < count ? self->pieces_taken++ : count;
    if (!(*has_sorted = piece < count))
        return BE_OK;
    be_meter_next_task(member->meter);
    return be_sort_piece(self->next, piece, &self->grid, &self->spans,
                         &self->spans.loopers[member->worker]);
}

static bool is_finished(const strata *self) {
    return self->has_failed || self->rows.first == self->rows.end ||
           self->row_states[self->rows.end - 1].cursor == 2 * self->columns.end;
}

/* Its own latest row comes first, since that is the one in its cache. */
static bool find_row(strata *self, size_t *row) {
    if (*row < self->rows.end && try_to_hold(self, *row))
        return true;
    for (size_t other = self->rows.first; other < self->rows.end; other++) {
        if (try_to_hold(self, other)) {
            *row = other;
            return true;
        }
    }
    return false;
}

static be_status take_blocks(strata *self, const be_member *member) {
    size_t row = SIZE_MAX;
    for (size_t tries = 0; !is_finished(self); tries++) {
        bool has_worked = find_row(self, &row);
        BE_TRY(has_worked ? run_row(self, row, member) : sort_a_piece(self, member, &has_worked));
        if (has_worked) {
            tries = 0;
        } else {
            be_wait_begin();
            be_back_off(tries);
            be_wait_end();
        }
    }
    return BE_OK;
}

static be_status work_on_blocks(size_t task, const be_member *member, void *user) {
    (void)task;
    strata *self = user;
    be_status status = take_blocks(self, member);
    if (status != BE_OK)
        self->has_failed = true;
    return status;
}

static be_status work_on_pieces(size_t task, const be_member *member, void *user) {
    (void)task;
    for (bool has_sorted = true; has_sorted;)
        BE_TRY(sort_a_piece(user, member, &has_sorted));
    return BE_OK;
}

static be_status run_rectangle(strata *self, be_crew *crew, be_groups rows, be_groups columns) {
    self->rows = rows;
    self->columns = columns;
    for (size_t row = rows.first; row < rows.end; row++)
        self->row_states[row].cursor = 2 * columns.first;
    return be_crew_for(crew, self->spans.run->workers, work_on_blocks, self);
}

static be_groups band_of(const strata *self, size_t rank) {
    size_t ranks = be_cluster_size(self->spans.run->cluster), side = self->grid.side;
    return (be_groups){be_divide_up(rank * side, ranks), be_divide_up((rank + 1) * side, ranks)};
}

/* The ranks form a pipeline, each a step behind the one before it. */
static be_status run_pipeline(strata *self, be_crew *crew) {
    be_run *run = self->spans.run;
    size_t ranks = be_cluster_size(run->cluster), own = be_cluster_rank(run->cluster);
    size_t side = self->grid.side, width = be_divide_up(side, 4 * ranks);
    for (size_t step = 0; step < be_divide_up(side, width) + ranks - 1; step++) {
        for (size_t rank = 0; rank < ranks; rank++) {
            size_t first = step < rank ? side : be_min((step - rank) * width, side);
            self->mail.held[rank] = (be_groups){first, be_min(first + width, side)};
        }
        BE_TRY(run_rectangle(self, crew, band_of(self, own), self->mail.held[own]));
        BE_TRY(be_strata_mail_swap(&self->mail, 1));
    }
    run->progress.exchanges++;
    return BE_OK;
}

/* Makes the batch that starts at `first` the next one, unless the epoch ends there. */
static void open_next_batch(strata *self, uint64_t first) {
    const be_run *run = self->spans.run;
    self->next->first = first;
    self->next->end =
        be_min(first + run->options.batch, self->spans.epoch_start + run->schedule.items);
    self->pieces_taken = first < self->next->end ? 0 : self->next->piece_count;
}

static void count_batch(const strata *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->current->piece_count; i++)
        kept += self->current->pieces[i].kept;
    be_tally *tally = &self->spans.loopers[0].tally;
    tally->iterations += kept;
    tally->dropped += self->current->end - self->current->first - kept;
}

static be_status run_batch(strata *self, be_crew *crew) {
    be_run *run = self->spans.run;
    if (self->pieces_taken < self->next->piece_count)
        BE_TRY(be_crew_for(crew, run->workers, work_on_pieces, self));
    be_sorted_batch *sorted = self->next;
    self->next = self->current;
    self->current = sorted;
    open_next_batch(self, sorted->end);
    be_groups all = {0, self->grid.side};
    BE_TRY(run->cluster ? run_pipeline(self, crew) : run_rectangle(self, crew, all, all));
    if (be_cluster_rank(run->cluster) == 0)
        count_batch(self);
    run->schedule.position = sorted->end;
    return BE_OK;
}

static be_status lead(be_crew *crew, void *user) {
    strata *self = user;
    be_run *run = self->spans.run;
    uint64_t end = be_schedule_stretch_end(&run->schedule, run->stretch);
    while (run->schedule.position < end)
        BE_TRY(run_batch(self, crew));
    if (!run->cluster)
        return BE_OK;
    for (size_t rank = 0; rank < be_cluster_size(run->cluster); rank++)
        self->mail.held[rank] = band_of(self, rank);
    return be_strata_mail_swap(&self->mail, 0);
}

static be_status execute(be_run *run) {
    strata *self = run->engine_state;
    uint64_t first = run->schedule.position, epoch = self->spans.epoch;
    be_spans_begin(&self->spans);
    if (self->spans.epoch != epoch) {
        self->grid = be_grid_make(run->options.grid, run->schedule.order_seed, self->spans.epoch);
        if (run->cluster)
            be_strata_mail_list_rows(&self->mail, &self->grid);
        open_next_batch(self, first);
    }
    return be_spans_end(&self->spans, be_run_with_crew(run, run->workers, lead, self), run->cluster,
                        first);
}

const be_engine be_engine_strata = {.create = create, .execute = execute, .destroy = destroy};
