/* A team of threads, and exact parallel loops on it. */
#ifndef BESTEFFORT_TEAM_H
#define BESTEFFORT_TEAM_H

#include <besteffort/status.h>

#include <signal.h>
#include <stddef.h>

#define BE_MAX_THREADS 1024

typedef enum be_backend {
    BE_BACKEND_TBB,
    BE_BACKEND_OPENMP,
    /* A run's model is shared among the ranks of an MPI job, each with a team of oneTBB's threads.
     * Every rank must make the same calls on the run, in the same order. */
    BE_BACKEND_MPI
} be_backend;

/* This process's rank, once BE_BACKEND_MPI has been used; otherwise 0. Only rank 0 writes a run's
 * log and checkpoint, and only it should save or print the result. */
BE_API size_t be_rank(void);

/* Wherever a team is asked for, NULL means the calling thread alone. */
typedef struct be_team be_team;

/* The CPUs that this process's affinity and control groups allow. OMP_PROC_BIND, OMP_PLACES and
 * GOMP_CPU_AFFINITY have no say: the library undoes the binding that OpenMP makes as the two are
 * loaded, and a team's threads may run on any of these CPUs. */
BE_API size_t be_available_cpus(void);

/* `threads` 0 means be_available_cpus(), or under MPI this rank's share of them. The threads start
 * with the first loop that needs them, which fails, with no work done, if they cannot. */
BE_API be_status be_team_create(be_backend backend, size_t threads, be_team **team);
BE_API void be_team_destroy(be_team *team);
BE_API size_t be_team_size(const be_team *team);
/* Once `interrupt` is non-zero, the team's loops fail with BE_ERROR_SYSTEM before their next index,
 * and so does the call that runs them. It may be NULL. A NULL team is ignored. */
BE_API void be_team_watch(be_team *team, const volatile sig_atomic_t *interrupt);

/* Calls `body` once for each index below `count`, in any order. `worker` is below the team's size,
 * and no two calls with the same one overlap. The first failure stops the loop and is returned,
 * with its message. A body must not use the same team. */
typedef be_status be_for_fn(size_t index, size_t worker, void *user);
BE_API be_status be_parallel_for(be_team *team, size_t count, be_for_fn *body, void *user);

/* Sums `width` numbers over `count` items. `body` adds the items from `first` up to `end` into its
 * `sums`, which start at zero. The ranges and the order in which they are combined depend on
 * `count` alone, so the result has the same bits on any team. Fails as be_parallel_for does. */
typedef be_status be_reduce_fn(size_t first, size_t end, double *sums, void *user);
BE_API be_status be_parallel_reduce(be_team *team, size_t count, size_t width, be_reduce_fn *body,
                                    void *user, double *sums);

#endif
