#include "runtime/steps.h"

#include "base/sort.h"

/* More ticks than can pass during one iteration, and few enough for the clock to wrap safely. */
enum { RECENT_TICKS = 4 * BE_MAX_BATCH };

be_status be_workspace_create(be_workspace *workspace, const be_run *run, size_t count) {
    const be_algorithm *algorithm = &run->algorithm;
    size_t data = be_round_up(algorithm->data_size, BE_CACHE_LINE);
    size_t partials =
        be_round_up(be_times(algorithm->partial_size, run->model.parts), BE_CACHE_LINE);
    size_t item_state = be_round_up(algorithm->item_state_size, BE_CACHE_LINE);
    size_t stride = be_plus(be_plus(data, partials), item_state);
    BE_TRY(BE_NEW(workspace->storage, count));
    BE_TRY(BE_NEW(workspace->buffers, be_times(count, stride)));
    workspace->iterations = be_allocate(count, sizeof(be_iteration *));
    if (!workspace->iterations)
        return BE_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        unsigned char *buffers = workspace->buffers + i * stride;
        workspace->storage[i] = (be_iteration){
            .data = buffers, .partials = buffers + data, .item_state = buffers + data + partials};
        workspace->iterations[i] = &workspace->storage[i];
    }
    return BE_OK;
}

void be_workspace_destroy(be_workspace *workspace) {
    free(workspace->storage);
    free(workspace->iterations);
    free(workspace->buffers);
}

void be_tally_iteration(be_tally *tally, const be_iteration *iteration) {
    tally->iterations++;
    tally->settled += iteration->settled;
    tally->writes += !iteration->settled;
    for (size_t i = 0; i < BE_MAX_COUNTERS; i++)
        tally->counters[i] += iteration->counters[i];
}

void be_tally_move(be_tally *tally, be_tally *total) {
    total->iterations += tally->iterations;
    total->dropped += tally->dropped;
    total->settled += tally->settled;
    total->writes += tally->writes;
    total->conflicts += tally->conflicts;
    total->rescheduled += tally->rescheduled;
    for (size_t i = 0; i < BE_MAX_COUNTERS; i++)
        total->counters[i] += tally->counters[i];
    *tally = (be_tally){0};
}

void be_tally_hand_in(be_tally *tally, be_run *run) {
    be_progress *progress = &run->progress;
    progress->iterations += tally->iterations;
    progress->dropped += tally->dropped;
    progress->settled += tally->settled;
    progress->conflicts += tally->conflicts;
    progress->rescheduled += tally->rescheduled;
    for (size_t i = 0; i < BE_MAX_COUNTERS; i++)
        progress->counters[i] += tally->counters[i];
    run->writes_this_epoch += tally->writes;
    *tally = (be_tally){0};
}

be_status be_step_draw(const be_run *run, const be_view *view, be_turn turn,
                       be_iteration *iteration) {
    be_schedule_begin(&run->schedule, turn, iteration);
    return run->algorithm.draw ? run->algorithm.draw(view, iteration) : BE_OK;
}

be_status be_step_read(const be_run *run, const be_view *view, be_iteration *const *iterations,
                       size_t count) {
    return run->algorithm.read ? run->algorithm.read(view, iterations, count) : BE_OK;
}

be_status be_step_decide(const be_run *run, const be_view *view, be_iteration *iteration) {
    if (run->algorithm.decide)
        BE_TRY(run->algorithm.decide(view, iteration));
    if (iteration->row_list_count > BE_MAX_ROW_LISTS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "be_will_write was called more than %d times",
                       BE_MAX_ROW_LISTS);
    return BE_OK;
}

be_status be_fail_bad_row(uint32_t row) {
    return BE_FAIL(BE_ERROR_ARGUMENT, "be_will_write named row %u, which no table has", row);
}

be_status be_stamp_rows(const be_run *run, be_stamping job, const be_iteration *iteration,
                        be_tally *tally) {
    size_t row_count = run->model.most_rows, conflicts = 0;
    for (size_t l = 0; l < iteration->row_list_count; l++) {
        be_row_list list = iteration->row_lists[l];
        size_t first = 0, end = list.count;
        if (job.first_row > 0)
            first = be_lower_bound(list.rows, list.count, job.first_row);
        if (job.end_row < row_count)
            end = be_lower_bound(list.rows, list.count, job.end_row);
        for (size_t i = first; i < end; i++) {
            uint32_t row = list.rows[i];
            if (row >= row_count)
                return be_fail_bad_row(row);
            uint32_t stamp = __atomic_load_n(&job.stamps[row], __ATOMIC_RELAXED);
            conflicts +=
                (size_t)(stamp != job.now) & (size_t)(stamp - job.began - 1 < RECENT_TICKS);
            __atomic_store_n(&job.stamps[row], job.now, __ATOMIC_RELAXED);
        }
    }
    tally->conflicts += conflicts;
    return BE_OK;
}
