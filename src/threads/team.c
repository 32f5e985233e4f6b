#include "threads/team.h"

#include "base/memory.h"
#include "base/number.h"
#include "threads/affinity.h"
#include "threads/backend.h"
#include "threads/cluster.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/single_threaded.h>

enum { MIN_REDUCE_RANGE = 64, MAX_REDUCE_RANGES = 1024 };

struct be_team {
    const be_backend_table *backend;
    void *pool;          /* NULL until a loop needs it. */
    unsigned generation; /* Of the process that opened the pool. */
    size_t size, cpus;
    const volatile sig_atomic_t *interrupt;
};

struct be_job {
    be_worker_fn *work;
    void *argument;
    /* Orders the fork and the join for ThreadSanitizer, which cannot see into the back ends. */
    atomic_size_t handovers;
    atomic_int status;
    char message[BE_MESSAGE_SIZE];
};

/* A child keeps the books of oneTBB and OpenMP, with any locks that were held, but none of their
 * threads. That goes for the host's own use of them too, so any thread in the parent counts. */
static atomic_bool had_threads_at_fork;
static unsigned generation; /* How many such forks this process descends from. */

static void before_fork(void) {
    had_threads_at_fork = !__libc_single_threaded;
}

static void after_fork_in_child(void) {
    generation += had_threads_at_fork;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(before_fork, NULL, after_fork_in_child);
}

static const be_backend_table *choose_backend(be_backend backend) {
    if (backend != BE_BACKEND_OPENMP)
        return &be_backend_tbb;
    return be_openmp_places_are_usable() ? &be_backend_openmp : &be_backend_posix;
}

/* An inherited pool is left as it is, since closing it would wait for threads that are not here. */
static bool has_own_pool(const be_team *team) {
    return team->pool && team->generation == generation;
}

be_status be_team_create(be_backend backend, size_t threads, be_team **team) {
    BE_REQUIRE(team);
    *team = NULL;
    if (backend != BE_BACKEND_TBB && backend != BE_BACKEND_OPENMP && backend != BE_BACKEND_MPI)
        return BE_FAIL(BE_ERROR_ARGUMENT, "there is no back end %d", (int)backend);
    if (threads > BE_MAX_THREADS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--threads must be at most %d", BE_MAX_THREADS);
    be_cluster *cluster = NULL;
    if (backend == BE_BACKEND_MPI)
        BE_TRY(be_cluster_join(&cluster));
    be_team *made;
    BE_TRY(BE_NEW(made, 1));
    made->backend = choose_backend(backend);
    made->cpus = be_cluster_cpus(cluster);
    made->size = threads ? threads : be_min(made->cpus, BE_MAX_THREADS);
    *team = made;
    return BE_OK;
}

void be_team_destroy(be_team *team) {
    if (team && has_own_pool(team))
        team->backend->close(team->pool);
    free(team);
}

size_t be_team_size(const be_team *team) {
    return team ? team->size : 1;
}

void be_team_watch(be_team *team, const volatile sig_atomic_t *interrupt) {
    if (team)
        team->interrupt = interrupt;
}

size_t be_team_cpus(const be_team *team) {
    return team ? team->cpus : 1;
}

bool be_job_failed(const be_job *job) {
    return atomic_load_explicit(&job->status, memory_order_relaxed) != BE_OK;
}

static void run_worker(size_t worker, void *argument) {
    be_job *job = argument;
    atomic_load(&job->handovers);
    be_clear_error();
    be_status status = job->work(job, worker, job->argument);
    int none = BE_OK;
    if (status != BE_OK && atomic_compare_exchange_strong(&job->status, &none, (int)status))
        be_format(job->message, sizeof job->message, "%s",
                  be_last_error()[0] ? be_last_error() : "a callback failed");
    atomic_fetch_add(&job->handovers, 1);
}

static bool run_workers(be_team *team, size_t workers, be_job *job) {
    if (!has_own_pool(team)) {
        if (generation > 0)
            team->backend = &be_backend_posix;
        team->pool = NULL;
        team->generation = generation;
        if (!team->backend->open(team->size, &team->pool))
            return false;
    }
    return team->backend->run(team->pool, workers, run_worker, job);
}

be_status be_team_run(be_team *team, size_t workers, be_worker_fn *work, void *argument) {
    be_job job = {.work = work, .argument = argument};
    atomic_fetch_add(&job.handovers, 1);
    if (workers <= 1)
        run_worker(0, &job);
    else if (!run_workers(team, workers, &job))
        return BE_FAIL(BE_ERROR_SYSTEM,
                       "cannot start the threads: the limits on memory or processes leave no room "
                       "for %zu; use fewer --threads",
                       team->size);
    atomic_load(&job.handovers);
    return be_job_failed(&job) ? be_fail((be_status)job.status, "%s", job.message) : BE_OK;
}

typedef struct loop {
    atomic_size_t next;
    size_t count;
    be_for_fn *body;
    void *user;
    const volatile sig_atomic_t *interrupt;
} loop;

static be_status work_on_loop(be_job *job, size_t worker, void *argument) {
    loop *shared = argument;
    while (!be_job_failed(job)) {
        /* An index that is claimed is always run, since other bodies may wait for it. */
        if (shared->interrupt && __atomic_load_n(shared->interrupt, __ATOMIC_RELAXED))
            return BE_FAIL(BE_ERROR_SYSTEM, "interrupted");
        size_t index = atomic_fetch_add_explicit(&shared->next, 1, memory_order_relaxed);
        if (index >= shared->count)
            break;
        BE_TRY(shared->body(index, worker, shared->user));
    }
    return BE_OK;
}

be_status be_parallel_for(be_team *team, size_t count, be_for_fn *body, void *user) {
    BE_REQUIRE(body);
    loop shared = {
        .count = count, .body = body, .user = user, .interrupt = team ? team->interrupt : NULL};
    return be_team_run(team, be_min(be_team_size(team), count), work_on_loop, &shared);
}

typedef struct reduction {
    size_t count, range, stride;
    be_reduce_fn *body;
    void *user;
    double *partials;
} reduction;

static be_status reduce_range(size_t index, size_t worker, void *user) {
    (void)worker;
    const reduction *shared = user;
    size_t first = index * shared->range;
    return shared->body(first, first + be_min(shared->range, shared->count - first),
                        shared->partials + index * shared->stride, shared->user);
}

be_status be_parallel_reduce(be_team *team, size_t count, size_t width, be_reduce_fn *body,
                             void *user, double *sums) {
    BE_REQUIRE(body);
    if (width > 0)
        BE_REQUIRE(sums);
    reduction shared = {
        .count = count,
        .range = be_max(MIN_REDUCE_RANGE, be_divide_up(count, MAX_REDUCE_RANGES)),
        .stride = be_round_up(width, BE_CACHE_LINE / sizeof(double)),
        .body = body,
        .user = user,
    };
    size_t ranges = be_divide_up(count, shared.range);
    BE_TRY(BE_NEW(shared.partials, be_times(ranges, shared.stride)));
    be_status status = be_parallel_for(team, ranges, reduce_range, &shared);
    for (size_t column = 0; column < width && status == BE_OK; column++) {
        sums[column] = 0;
        for (size_t index = 0; index < ranges; index++)
            sums[column] += shared.partials[index * shared.stride + column];
    }
    free(shared.partials);
    return status;
}
