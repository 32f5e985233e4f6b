/* OpenMP exits if it cannot start a thread, so any that it is about to need are first tried. */
#include "base/memory.h"
#include "threads/affinity.h"
#include "threads/backend.h"
#include "threads/thread_group.h"

#include <ctype.h>
#include <omp.h>
#include <string.h>

typedef struct openmp_pool {
    size_t threads;
    cpu_set_t cpus;
} openmp_pool;

/* OpenMP keeps the threads of each caller's latest region, and no more. */
static _Thread_local size_t latest_threads = 1;

/* A number of KiB, or of the unit that follows it. 0 if it is not set. */
static size_t read_stack_size(const char *variable) {
    static const char UNITS[] = "bkmg";
    char *end = getenv(variable);
    if (!end)
        return 0;
    size_t number = strtoull(end, &end, 10);
    end += strspn(end, " \t");
    const char *unit = strchr(UNITS, *end ? tolower((unsigned char)*end) : 'k');
    return unit ? be_times(number, (size_t)1 << 10 * (unit - UNITS)) : 0;
}

static bool has_room_for(size_t threads) {
    if (omp_get_active_level() >= omp_get_max_active_levels())
        return true; /* The region will run on this thread alone. */
    bool is_nested = omp_get_level() > 0;
    if (!is_nested && threads == latest_threads)
        return true;
    /* A nested region reuses no threads, and a bound one only those at the right places. */
    size_t reused = is_nested || be_openmp_binds_threads() ? 1 : latest_threads;
    size_t stack_size = read_stack_size("OMP_STACKSIZE");
    if (threads > reused &&
        !be_threads_fit(threads - reused,
                        stack_size ? stack_size : read_stack_size("GOMP_STACKSIZE")))
        return false;
    if (!is_nested && threads > 1)
        latest_threads = threads;
    return true;
}

static void unbind_thread(const openmp_pool *pool) {
    static _Thread_local bool is_unbound;
    if (!is_unbound && be_openmp_binds_threads())
        sched_setaffinity(0, sizeof pool->cpus, &pool->cpus);
    is_unbound = true;
}

static bool open_pool(size_t workers, void **pool) {
    openmp_pool *made = malloc(sizeof *made);
    if (!made)
        return false;
    made->threads = be_min(workers, (size_t)omp_get_thread_limit());
    be_allowed_cpus(&made->cpus);
    *pool = made;
    return true;
}

/* Uninstrumented, as ThreadSanitizer cannot see how OpenMP hands the arguments to its threads.
 * Every region has all the pool's threads, since a smaller one would end the others. */
__attribute__((no_sanitize("thread"))) static bool run(void *pool, size_t workers, be_work_fn *work,
                                                       void *argument) {
    const openmp_pool *self = pool;
    if (!has_room_for(self->threads))
        return false;
#pragma omp parallel for num_threads((int)self->threads) schedule(static, 1)
    for (size_t worker = 0; worker < workers; worker++) {
        unbind_thread(self);
        work(worker, argument);
    }
    return true;
}

const be_backend_table be_backend_openmp = {open_pool, run, free};
