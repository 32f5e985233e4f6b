/* With OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY set, libgomp binds the thread that loads it
 * to one place, and every later thread and child inherits that. Nothing tells what the mask was,
 * and libgomp's constructor runs before ours. But the loader calls the resolver of an indirect
 * function before any constructor, so that is where the mask is read. */
#include "threads/affinity.h"

#include "base/cgroup.h"
#include "base/memory.h"

#include <besteffort/team.h>

#include <omp.h>
#include <sys/syscall.h>
#include <unistd.h>

static cpu_set_t mask_at_load, cpus_of_places;
static bool has_places, was_bound_before_load, are_places_usable = true;

/* Some linkers fill the table of procedures only after they have run the resolvers. */
static long (*volatile const call_kernel)(long, ...) = syscall;

typedef const cpu_set_t *mask_fn(void);

static const cpu_set_t *get_mask_at_load(void) {
    return &mask_at_load;
}

/* The sanitizers have not started yet, and they intercept sched_getaffinity. */
__attribute__((used, no_sanitize("address", "thread", "undefined"))) static mask_fn *
read_mask_at_load(void) {
    call_kernel(SYS_sched_getaffinity, 0, sizeof mask_at_load, &mask_at_load);
    return get_mask_at_load;
}

const cpu_set_t *be_mask_at_load(void) __attribute__((ifunc("read_mask_at_load")));

static void add_place(int place) {
    int ids[CPU_SETSIZE], count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE)
        return;
    omp_get_place_proc_ids(place, ids);
    for (int i = 0; i < count; i++)
        CPU_SET((size_t)ids[i], &cpus_of_places);
}

__attribute__((constructor)) static void undo_binding(void) {
    const cpu_set_t *given = be_mask_at_load();
    /* Asking LLVM's OpenMP anything would start it. */
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY"))
        return;
    has_places = omp_get_num_places() > 0;
    if (!has_places || CPU_COUNT(given) == 0)
        return;
    for (int place = 0; place < omp_get_num_places(); place++)
        add_place(place);
    /* A host that loaded OpenMP earlier keeps its binding, and only the places tell of the rest. */
    was_bound_before_load = omp_get_num_procs() > CPU_COUNT(given);
    cpu_set_t shared;
    CPU_AND(&shared, &cpus_of_places, given);
    are_places_usable = was_bound_before_load ? CPU_COUNT(&cpus_of_places) <= omp_get_num_procs()
                                              : CPU_EQUAL(&shared, &cpus_of_places);
    sched_setaffinity(0, sizeof *given, given);
}

void be_allowed_cpus(cpu_set_t *cpus) {
    if (sched_getaffinity(0, sizeof *cpus, cpus) != 0)
        CPU_ZERO(cpus);
    if (was_bound_before_load && CPU_EQUAL(cpus, &mask_at_load))
        CPU_OR(cpus, cpus, &cpus_of_places);
}

bool be_openmp_binds_threads(void) {
    return has_places;
}

bool be_openmp_places_are_usable(void) {
    return are_places_usable;
}

size_t be_available_cpus(void) {
    cpu_set_t allowed;
    be_allowed_cpus(&allowed);
    long cpus = CPU_COUNT(&allowed) > 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    if (was_bound_before_load && cpus > omp_get_num_procs())
        cpus = omp_get_num_procs();
    return be_min(cpus > 0 ? (size_t)cpus : 1, be_own_cgroup_limit(BE_RESOURCE_CPUS));
}
