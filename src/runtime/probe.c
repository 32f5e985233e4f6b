#include "runtime/probe.h"

#include "base/clock.h"
#include "runtime/steps.h"

struct be_probe {
    be_run *run;
    be_view view;
    be_workspace workspace; /* It holds one iteration. */
};

static be_status set_up(be_probe *probe, const be_algorithm *algorithm, const be_options *options) {
    be_options sequential;
    be_options_init(&sequential, sizeof sequential);
    sequential.mode = BE_MODE_SEQUENTIAL;
    sequential.precision = BE_FULL_PRECISION;
    sequential.seed = options->seed;
    sequential.rate = options->rate;
    sequential.epochs = options->epochs;
    BE_TRY(be_run_create(algorithm, &sequential, &probe->run));
    probe->view = probe->run->model.shards[0].view;
    probe->view.scratch = be_run_scratch(probe->run, 0);
    return be_workspace_create(&probe->workspace, probe->run, 1);
}

be_status be_probe_create(const be_algorithm *algorithm, const be_options *options,
                          be_probe **probe) {
    BE_TRY(BE_NEW(*probe, 1));
    be_status status = set_up(*probe, algorithm, options);
    if (status != BE_OK) {
        be_probe_destroy(*probe);
        *probe = NULL;
    }
    return status;
}

void be_probe_destroy(be_probe *probe) {
    if (!probe)
        return;
    be_workspace_destroy(&probe->workspace);
    be_run_destroy(probe->run);
    free(probe);
}

const be_view *be_probe_view(const be_probe *probe) {
    return &probe->view;
}

const be_iteration *be_probe_iteration(const be_probe *probe) {
    return probe->workspace.storage;
}

uint64_t be_probe_iterations_left(const be_probe *probe) {
    return probe->run->progress.planned_iterations - probe->run->schedule.position;
}

static be_status decide_turn(be_probe *probe, be_turn turn) {
    be_iteration *iteration = probe->workspace.storage;
    BE_TRY(be_step_draw(probe->run, &probe->view, turn, iteration));
    BE_TRY(be_step_read(probe->run, &probe->view, probe->workspace.iterations, 1));
    BE_TRY(be_step_decide(probe->run, &probe->view, iteration));
    if (iteration->settled)
        iteration->row_list_count = 0;
    for (size_t l = 0; l < iteration->row_list_count; l++)
        for (size_t i = 0; i < iteration->row_lists[l].count; i++)
            if (iteration->row_lists[l].rows[i] >= probe->run->model.most_rows)
                return be_fail_bad_row(iteration->row_lists[l].rows[i]);
    return BE_OK;
}

be_status be_probe_peek(be_probe *probe, uint64_t ahead, size_t item) {
    return decide_turn(probe, (be_turn){probe->run->schedule.position + ahead, item});
}

be_status be_probe_decide(be_probe *probe) {
    be_schedule_plan(&probe->run->schedule, 1);
    return decide_turn(probe, probe->run->schedule.plan.turns[0]);
}

be_status be_probe_write(be_probe *probe) {
    be_run *run = probe->run;
    be_schedule_record(&run->schedule, probe->workspace.storage);
    if (!probe->workspace.storage->settled)
        BE_TRY(run->algorithm.write(&probe->view, probe->workspace.iterations, 1));
    return be_schedule_between_epochs(&run->schedule) ? be_run_end_epoch(run) : BE_OK;
}

be_status be_probe_advance(be_probe *probe, size_t iterations) {
    for (size_t i = 0; i < iterations; i++) {
        BE_TRY(be_probe_decide(probe));
        BE_TRY(be_probe_write(probe));
    }
    return BE_OK;
}

be_status be_probe_evaluate(be_probe *probe, double *quality) {
    return probe->run->algorithm.evaluate(probe->run, probe->run->algorithm.user, quality);
}

be_status be_probe_check_finite(be_probe *probe) {
    return be_run_check_finite(probe->run);
}

be_status be_preview_defaults(be_algorithm *algorithm, be_options *options) {
    be_fill_defaults(algorithm, options);
    return be_check_precision(algorithm, options);
}

be_status be_iterate_in_cycle(be_run *run, size_t cycle) {
    run->schedule.cycle = cycle;
    run->started = be_now();
    while (run->progress.stop == BE_STOP_NONE)
        BE_TRY(be_parallel_iterate(run));
    return BE_OK;
}
