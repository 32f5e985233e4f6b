#include "threads/backend.h"

static bool open_pool(size_t workers, void **pool) {
    (void)workers;
    *pool = NULL;
    return true;
}

/* Uninstrumented, as ThreadSanitizer cannot see how OpenMP hands the arguments to its threads. */
__attribute__((no_sanitize("thread"))) static bool run(void *pool, size_t workers, be_work_fn *work,
                                                       void *argument) {
    (void)pool;
#pragma omp parallel for num_threads((int)workers) schedule(static, 1)
    for (size_t worker = 0; worker < workers; worker++)
        work(worker, argument);
    return true;
}

static void close_pool(void *pool) {
    (void)pool;
}

const be_backend_table be_backend_openmp = {open_pool, run, close_pool};
