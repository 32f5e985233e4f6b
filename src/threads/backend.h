/* All that a threading library supplies: run this function on n workers.
 *
 * The calls need not be concurrent, so one must never wait for another to start. */
#ifndef BE_THREADS_BACKEND_H
#define BE_THREADS_BACKEND_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void be_work_fn(size_t worker, void *argument);

/* A pool is opened for two workers or more, and a run uses some or all of them. Both return false,
 * and neither aborts nor exits, if the threads cannot be started. */
typedef struct be_backend_table {
    bool (*open)(size_t workers, void **pool);
    bool (*run)(void *pool, size_t workers, be_work_fn *work, void *argument);
    void (*close)(void *pool);
} be_backend_table;

extern const be_backend_table be_backend_tbb, be_backend_openmp, be_backend_posix;

#ifdef __cplusplus
}
#endif

#endif
