/* POSIX threads that start all together, or not at all. */
#ifndef BE_THREADS_THREAD_GROUP_H
#define BE_THREADS_THREAD_GROUP_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same as oneTBB gives its own workers. */
enum { BE_STACK_SIZE = 4 << 20 };

typedef struct be_thread_group be_thread_group;
typedef void be_thread_fn(void *argument);

/* Calls `work` on `count` new threads, on any of the allowed CPUs. Gives
 * NULL, having called nothing, unless all of them start. A `stack_size` of 0 is the system's. */
be_thread_group *be_thread_group_start(size_t count, size_t stack_size, be_thread_fn *work,
                                       void *argument);
/* Waits for the calls to return, and releases the group. */
void be_thread_group_join(be_thread_group *group);

/* Whether this many more threads can start now. It finds out by starting them. */
bool be_threads_fit(size_t count, size_t stack_size);

#ifdef __cplusplus
}
#endif

#endif
