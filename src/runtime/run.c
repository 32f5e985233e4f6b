/* A run's life, and access to its model. */
#include "base/clock.h"
#include "base/path.h"
#include "runtime/division.h"
#include "runtime/meter.h"
#include "runtime/settings.h"
#include "runtime/spans.h"
#include "store/output.h"
#include "threads/team.h"

#include <math.h>

enum { DEFAULT_BATCH = 16, DEFAULT_EPOCHS = 10 };

void be_fill_defaults(be_algorithm *algorithm, be_options *options) {
    if (algorithm->epoch_length == 0)
        algorithm->epoch_length = algorithm->items;
    if (!algorithm->name)
        algorithm->name = "unnamed";
    if (!algorithm->quality_name)
        algorithm->quality_name = "quality";
    if (algorithm->loop)
        be_fill_loop_defaults(algorithm, options);
    bool in_order = options->mode == BE_MODE_SEQUENTIAL || options->mode == BE_MODE_CONVENTIONAL;
    if (options->batch == 0 && in_order)
        options->batch = 1;
    if (options->batch == 0)
        options->batch = algorithm->default_batch ? algorithm->default_batch : DEFAULT_BATCH;
    if (options->epochs == 0)
        options->epochs = algorithm->default_epochs ? algorithm->default_epochs : DEFAULT_EPOCHS;
    if (options->patience == 0)
        options->patience = algorithm->default_patience;
    if (options->rate == 0)
        options->rate = algorithm->default_rate;
    if (options->precision == 0)
        options->precision =
            algorithm->default_precision ? algorithm->default_precision : BE_FULL_PRECISION;
}

static be_status adopt(be_run *run, const be_algorithm *given_algorithm, const be_options *given) {
    be_algorithm *algorithm = &run->algorithm;
    be_options *options = &run->options;
    BE_TRY(be_adopt_struct(algorithm, sizeof *algorithm, given_algorithm, "be_algorithm"));
    if (algorithm->items == 0 || !(algorithm->write || algorithm->loop))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "an algorithm needs at least one item, and a write step or a loop");
    if (algorithm->loop)
        BE_TRY(be_check_loop(algorithm));
    be_options_init(options, sizeof *options);
    BE_TRY(be_adopt_struct(options, sizeof *options, given, "be_options"));
    bool has_strata = algorithm->loop && be_has_strata(algorithm);
    if (options->grid > 0 && !has_strata)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--grid applies only to an algorithm with strata");
    if (options->lanes > 0 && (has_strata || !algorithm->loop))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--lanes applies only to an algorithm with lanes");
    if (options->resume && options->checkpoint)
        be_checkpoint_adopt_defaults(options->checkpoint, algorithm);
    be_fill_defaults(algorithm, options);
    if (options->mode == BE_MODE_SEQUENTIAL)
        options->threads = 1;
    if (options->threads == 0 && options->owners > 0)
        options->threads = options->owners;
    if (!algorithm->evaluate && (options->patience > 0 || !isnan(options->target)))
        return BE_FAIL(BE_ERROR_ARGUMENT, "a target or patience needs a measure of quality");
    if (algorithm->loop && algorithm->anneals && options->patience > 0 && !options->quiet)
        be_note("the rate falls over all %zu epochs, so --patience may stop while it is still high",
                options->epochs);
    BE_TRY(be_check_options(options, algorithm->loop != NULL));
    return be_check_precision(algorithm, options);
}

static be_status check_outputs(const be_options *options) {
    if (options->checkpoint && options->log && be_path_same(options->checkpoint, options->log))
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s: is both the checkpoint and the log", options->log);
    if (options->checkpoint)
        BE_TRY(be_output_check(options->checkpoint));
    return options->log ? be_output_check(options->log) : BE_OK;
}

static be_status allocate_state(be_run *run) {
    const be_algorithm *algorithm = &run->algorithm;
    const be_options *options = &run->options;
    size_t step_scratch = be_round_up(algorithm->scratch_size, BE_APART);
    run->scratch_stride =
        be_plus(step_scratch, be_round_up(algorithm->task_scratch_size, BE_APART));
    /* Of the threads that share steps, only one uses a step's scratch. */
    run->scratch = (algorithm->sharing == BE_SHARE_NOTHING ? be_allocate : be_allocate_untouched)(
        options->threads, run->scratch_stride);
    run->global = be_allocate(1, algorithm->global_size);
    if (!run->scratch || !run->global)
        return BE_ERROR_MEMORY;
    /* With strata the runtime holds the rows itself. */
    bool loop_locks = !(algorithm->loop && be_has_strata(algorithm));
    be_view common = {
        .user = algorithm->user,
        .global = run->global,
        .seed = options->seed,
        .rate = options->rate,
        .planned_iterations = run->progress.planned_iterations,
        .locks_reads = loop_locks && options->mitigation == BE_MITIGATE_ATOMIC,
        .locks_writes = loop_locks && options->mitigation != BE_MITIGATE_NONE,
        .wants_rows = true,
        .threads = 1,
        .task_scratch_offset = step_scratch,
        .precision = options->precision,
        .saturated = &run->saturated,
    };
    for (size_t t = 0; options->precision == 16 && t < BE_MAX_TABLES; t++)
        common.fraction_bits[t] = algorithm->fraction_bits[t];
    BE_TRY(be_model_create(&run->model, algorithm->tables, algorithm->loop ? NULL : run->cluster,
                           be_wanted_shards(run), &common, options->patience > 0));
    BE_TRY(be_schedule_create(&run->schedule, algorithm, options, run->team));
    BE_TRY(be_divide_work(run));
    BE_TRY(be_profile_reset(options->profile, run->workers));
    return run->engine->create(run);
}

static be_status clear_shard(size_t shard, size_t worker, void *user) {
    (void)worker;
    const be_model *model = user;
    be_shard_clear(model, &model->shards[shard]);
    return BE_OK;
}

static be_status set_up(be_run *run, const be_algorithm *algorithm, const be_options *options) {
    BE_TRY(adopt(run, algorithm, options));
    if (run->options.backend == BE_BACKEND_MPI)
        BE_TRY(be_cluster_join(&run->cluster));
    if (be_run_writes_files(run))
        BE_TRY(check_outputs(&run->options));
    BE_TRY(be_team_create(run->options.backend, run->options.threads, &run->team));
    run->options.threads = be_team_size(run->team);
    run->progress = (be_progress){
        .planned_iterations = be_times(run->options.epochs, run->algorithm.epoch_length),
        .quality_name = run->algorithm.quality_name,
        .quality = NAN,
        .best_quality = NAN,
        .keeps_best = run->options.patience > 0,
        .ranks = be_cluster_size(run->cluster),
        .precision = run->options.precision,
    };
    for (size_t i = 0; i < BE_MAX_COUNTERS; i++)
        run->progress.counter_names[i] = run->algorithm.counter_names[i];
    run->stretch = run->options.batch;
    BE_TRY(allocate_state(run));
    BE_TRY(be_parallel_for(run->team, run->model.shard_count, clear_shard, &run->model));
    BE_TRY(run->options.resume ? be_checkpoint_load(run)
                               : be_run_on_shards(run, run->algorithm.initialize));
    BE_TRY(be_run_on_shards(run, run->algorithm.refresh));
    BE_TRY(be_run_check_ranks_alike(run));
    BE_TRY(be_run_poll_saturation(run));
    run->started = be_now();
    return BE_OK;
}

be_status be_run_create(const be_algorithm *algorithm, const be_options *options, be_run **run) {
    BE_REQUIRE(run);
    *run = NULL;
    BE_REQUIRE(algorithm, options);
    BE_TRY(BE_NEW(*run, 1));
    be_status status = set_up(*run, algorithm, options);
    if (status != BE_OK) {
        status = be_cluster_share((*run)->cluster, status);
        be_run_destroy(*run);
        *run = NULL;
    }
    return status;
}

void be_run_destroy(be_run *run) {
    if (!run)
        return;
    if (run->engine_state)
        run->engine->destroy(run);
    be_schedule_destroy(&run->schedule);
    be_model_destroy(&run->model);
    be_team_destroy(run->team);
    be_buffer_free(&run->history);
    free(run->scratch);
    free(run->global);
    free(run);
}

typedef struct gathering {
    be_run *run;
    size_t ranges; /* Of each shard. */
    be_gather_fn *body;
    void *user;
    char *results;
    size_t result_size;
} gathering;

static be_status gather_range(size_t range, size_t worker, void *user) {
    const gathering *job = user;
    const be_model *model = &job->run->model;
    be_view view = model->shards[range / job->ranges].view;
    size_t first = view.first_part, parts = view.end_part - first, piece = range % job->ranges;
    size_t start = first + piece * parts / job->ranges,
           end = first + (piece + 1) * parts / job->ranges;
    if (start == end)
        return BE_OK;
    view = be_model_narrow(model, &view, start, end);
    view.scratch = be_run_scratch(job->run, worker);
    view.locks_reads = view.locks_writes = false; /* The ranges do not overlap. */
    return job->body(&view, job->results ? job->results + view.first_part * job->result_size : NULL,
                     job->user);
}

static be_status gather_here(gathering job) {
    be_run *run = job.run;
    const be_view *first = &run->model.shards[0].view;
    size_t shards = run->model.shard_count;
    size_t threads = be_min(run->options.threads, be_team_cpus(run->team));
    job.ranges = be_max(1, be_min(threads / shards, first->end_part - first->first_part));
    return be_parallel_for(run->team, shards * job.ranges, gather_range, &job);
}

be_status be_parallel_gather(be_run *run, be_gather_fn *body, void *user, void *results,
                             size_t result_size) {
    BE_REQUIRE(run);
    if (!body)
        return BE_FAIL(BE_ERROR_ARGUMENT, "be_parallel_gather: the body may not be NULL");
    be_status status = gather_here((gathering){run, 0, body, user, results, result_size});
    if (status == BE_OK)
        status = be_cluster_gather(run->model.cluster, results, run->model.rank_parts, result_size);
    return be_cluster_share(run->cluster, status);
}

static be_status call_hook(const be_view *view, void *results, void *user) {
    (void)results;
    be_parts_fn **hook = user;
    return (*hook)(view);
}

be_status be_run_on_shards(be_run *run, be_parts_fn *hook) {
    return hook ? gather_here((gathering){.run = run, .body = call_hook, .user = &hook}) : BE_OK;
}

static be_status check_finite(const be_view *view, void *results, void *user) {
    (void)results;
    return be_view_is_finite(user, view)
               ? BE_OK
               : BE_FAIL(BE_ERROR_DIVERGED, "the model holds values that are not finite");
}

be_status be_run_check_finite(be_run *run) {
    return be_parallel_gather(run, check_finite, &run->model, NULL, 0);
}

typedef struct copying {
    const be_model *model;
    be_copy from;
} copying;

static be_status copy_shard(size_t shard, size_t worker, void *user) {
    (void)worker;
    const copying *job = user;
    be_shard_copy(job->model, &job->model->shards[shard], job->from);
    return BE_OK;
}

be_status be_run_copy_model(be_run *run, be_copy from) {
    copying job = {.model = &run->model, .from = from};
    return be_parallel_for(run->team, run->model.shard_count, copy_shard, &job);
}

const be_progress *be_run_progress(const be_run *run) {
    return run ? &run->progress : NULL;
}

const be_options *be_run_options(const be_run *run) {
    return run ? &run->options : NULL;
}

be_team *be_run_team(be_run *run) {
    return run ? run->team : NULL;
}

const void *be_run_item_states(const be_run *run) {
    return run ? run->schedule.states.current : NULL;
}

void *be_run_global(be_run *run) {
    return run ? run->global : NULL;
}

const be_view *be_run_view(const be_run *run) {
    return run && run->algorithm.loop ? &run->model.shards[0].view : NULL;
}
