/* The CPUs that the process was given, whatever OpenMP has been told to bind its threads to. */
#ifndef BE_THREADS_AFFINITY_H
#define BE_THREADS_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Empty on a machine that has more CPUs than the set can hold. */
void be_allowed_cpus(cpu_set_t *cpus);

bool be_openmp_binds_threads(void);
/* False if OpenMP would start a thread on a CPU that is not ours, as GOMP_CPU_AFFINITY can make it.
 * It exits if the system refuses that. */
bool be_openmp_places_are_usable(void);

#ifdef __cplusplus
}
#endif

#endif
