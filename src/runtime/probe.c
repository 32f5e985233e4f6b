#include "runtime/probe.h"

be_status be_probe_create(be_probe *probe, const be_algorithm *algorithm,
                          const be_options *options) {
    *probe = (be_probe){0};
    be_options plain;
    be_options_init(&plain, sizeof plain);
    plain.mode = BE_MODE_SEQUENTIAL;
    plain.seed = options->seed;
    plain.rate = options->rate;
    plain.epochs = options->epochs;
    BE_TRY(be_run_create(algorithm, &plain, &probe->run));
    probe->view = probe->run->model.shards[0].view;
    probe->view.scratch = be_run_scratch(probe->run, 0);
    BE_TRY(be_workspace_create(&probe->workspace, probe->run, 1));
    probe->iteration = probe->workspace.storage;
    return BE_OK;
}

void be_probe_destroy(be_probe *probe) {
    be_workspace_destroy(&probe->workspace);
    be_run_destroy(probe->run);
}

be_status be_probe_peek(be_probe *probe, be_turn turn) {
    BE_TRY(be_step_draw(probe->run, &probe->view, turn, probe->iteration));
    BE_TRY(be_step_read(probe->run, &probe->view, probe->workspace.iterations, 1));
    BE_TRY(be_step_decide(probe->run, &probe->view, probe->iteration));
    if (probe->iteration->settled)
        probe->iteration->row_list_count = 0;
    for (size_t l = 0; l < probe->iteration->row_list_count; l++)
        for (size_t i = 0; i < probe->iteration->row_lists[l].count; i++)
            if (probe->iteration->row_lists[l].rows[i] >= probe->run->model.most_rows)
                return be_fail_bad_row(probe->iteration->row_lists[l].rows[i]);
    return BE_OK;
}

be_status be_probe_decide(be_probe *probe) {
    be_schedule_plan(&probe->run->schedule, 1);
    return be_probe_peek(probe, probe->run->schedule.plan.turns[0]);
}

be_status be_probe_write(be_probe *probe) {
    be_run *run = probe->run;
    be_schedule_record(&run->schedule, probe->iteration);
    if (!probe->iteration->settled)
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
