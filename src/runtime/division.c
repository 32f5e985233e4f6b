#include "runtime/division.h"

#include "runtime/spans.h"
#include "threads/team.h"

/* Up to this many owners, a shard for each is fastest: a batch then costs one join, and no written
 * row passes between cores. Beyond, what every shard repeats outweighs that. */
enum { FEW_OWNERS = 4, FEWEST_ITERATIONS_A_SHARE = 2 };
/* A row's stamp is one more line that racing threads share. From this width on, that hardly shows.
 */
enum { COLUMNS_WORTH_A_STAMP = 128 };

static size_t offered_owners(const be_run *run) {
    const be_options *options = &run->options;
    return options->owners ? options->owners : be_min(options->threads, be_team_cpus(run->team));
}

static size_t most_owners_a_shard(const be_run *run) {
    size_t batch = be_min(run->options.batch, run->algorithm.epoch_length);
    switch (run->algorithm.sharing) {
    case BE_SHARE_STEPS:
        return BE_MAX_THREADS;
    case BE_SHARE_ITERATIONS:
        return be_max(1, batch / FEWEST_ITERATIONS_A_SHARE);
    default:
        return 1;
    }
}

size_t be_wanted_shards(const be_run *run) {
    size_t owners = offered_owners(run);
    if (run->algorithm.loop || run->options.mode == BE_MODE_RELAXED ||
        run->algorithm.sharing == BE_SHARE_STEPS)
        return 1;
    if (owners <= FEW_OWNERS)
        return owners;
    size_t shards = be_divide_up(owners, most_owners_a_shard(run));
    return shards == 1 && owners % 2 == 0 ? 2 : shards;
}

static bool counts_conflicts(const be_run *run) {
    const be_options *options = &run->options;
    if (options->mode != BE_MODE_RELAXED)
        return !run->algorithm.loop || be_has_strata(&run->algorithm);
    bool is_asked = options->count_conflicts || options->mitigation != BE_MITIGATE_NONE;
    if (run->algorithm.loop)
        return is_asked && be_has_strata(&run->algorithm);
    return is_asked || options->batch == 1 || run->model.tables[0].columns >= COLUMNS_WORTH_A_STAMP;
}

/* Sets the engine, and returns how many threads it could use at most, and what would let it use
 * more. */
static size_t choose_engine(be_run *run, const char **remedy) {
    const be_options *options = &run->options;
    if (options->mode == BE_MODE_RELAXED) {
        run->engine = run->algorithm.loop ? &be_engine_hogwild : &be_engine_relaxed;
        *remedy = "only --batch iterations may overlap";
        return options->batch;
    }
    if (run->algorithm.loop && be_has_strata(&run->algorithm)) {
        run->engine = &be_engine_strata;
        *remedy = "the grid is small; a larger --batch or --grid would use more";
        return be_divide_up(options->grid + 1, 2);
    }
    if (run->algorithm.loop) {
        run->engine = &be_engine_lanes;
        *remedy = "each runs a lane; more --lanes would use more";
        return be_divide_up(options->lanes, be_cluster_size(run->cluster));
    }
    run->engine = &be_engine_lockstep;
    size_t shards = run->model.shard_count;
    *remedy = run->algorithm.sharing == BE_SHARE_NOTHING
                  ? "the model has no more parts"
                  : "the model's parts and the --batch do not divide among more";
    return shards * be_min(most_owners_a_shard(run), offered_owners(run) / shards);
}

be_status be_divide_work(be_run *run) {
    const be_options *options = &run->options;
    bool races = options->mode == BE_MODE_RELAXED;
    size_t cpus = be_team_cpus(run->team), offered = races ? options->threads : offered_owners(run);
    const char *remedy;
    run->owners = be_min(offered, choose_engine(run, &remedy));
    /* A shard's helpers only spin if there is no CPU for them, so its leader takes their shares. */
    run->workers = races ? run->owners : be_min(run->owners, be_max(cpus, run->model.shard_count));
    run->progress.workers = run->owners;
    run->progress.counts_conflicts = counts_conflicts(run);
    if (options->count_conflicts && !run->progress.counts_conflicts)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--count-conflicts does not apply to lanes, whose loop "
                                          "does not name its rows");
    if (run->owners < be_min(offered, cpus) && !options->quiet && be_run_writes_files(run))
        be_note("only %zu of the %zu threads can work: %s", run->owners, offered, remedy);
    return BE_OK;
}
