/* A host of the library, in the situations that the scripts set up for it.
 *
 *     guest cpus BACKEND        the available CPUs, and the fewest that a worker may run on
 *     guest memory BACKEND      teams of growing size, until one cannot start
 *     guest processes BACKEND   the same, with few processes allowed
 *     guest fork-mpi | fork-opencl */
#include <besteffort/besteffort.h>

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3, UNUSED_USER = 54321 };

static atomic_size_t arrived;

/* Each waits for the others, so that every thread of the team has a turn. */
static be_status count_own_cpus(size_t index, size_t worker, void *counts) {
    (void)worker;
    cpu_set_t own;
    sched_getaffinity(0, sizeof own, &own);
    ((int *)counts)[index] = CPU_COUNT(&own);
    arrived++;
    for (int naps = 0; arrived < WORKERS && naps < 10000; naps++)
        usleep(1000);
    return arrived == WORKERS ? BE_OK : be_fail(BE_ERROR_CALLBACK, "not all workers came");
}

static be_status print_cpus(be_backend backend) {
    be_team *team;
    int counts[WORKERS], fewest = CPU_SETSIZE;
    BE_TRY(be_team_create(backend, WORKERS, &team));
    be_status status = be_parallel_for(team, WORKERS, count_own_cpus, counts);
    be_team_destroy(team);
    BE_TRY(status);
    for (int i = 0; i < WORKERS; i++)
        fewest = counts[i] < fewest ? counts[i] : fewest;
    printf("%zu %d\n", be_available_cpus(), fewest);
    return BE_OK;
}

static be_status count_call(size_t index, size_t worker, void *user) {
    (void)index, (void)worker, (void)user;
    arrived++;
    return BE_OK;
}

static be_status use_team(be_backend backend, size_t threads) {
    be_team *team;
    arrived = 0;
    BE_TRY(be_team_create(backend, threads, &team));
    be_status status = be_parallel_for(team, threads, count_call, NULL);
    be_team_destroy(team);
    return arrived == (status == BE_OK ? threads : 0)
               ? status
               : be_fail(BE_ERROR_CALLBACK, "%zu of %zu calls were made", arrived, threads);
}

/* The sizes next to the limit are where a check made in advance could be wrong. */
static be_status pass_the_limit(be_backend backend) {
    size_t threads = 2;
    while (threads < BE_MAX_THREADS && use_team(backend, threads) == BE_OK)
        threads++;
    printf("%s\n", be_last_error());
    return use_team(backend, 1 + threads / 4);
}

static be_status limit_processes(void) {
    /* The limit does not bind root. */
    bool is_limited = (geteuid() != 0 || setuid(UNUSED_USER) == 0) &&
                      setrlimit(RLIMIT_NPROC, &(struct rlimit){20, 20}) == 0;
    return is_limited ? BE_OK : be_fail(BE_ERROR_SYSTEM, "cannot limit the processes");
}

static be_status in_child(be_status (*work)(be_device *), be_device *device) {
    pid_t child = fork();
    if (child == 0) {
        printf("child: %s\n", work(device) == BE_OK ? "no error" : be_last_error());
        exit(EXIT_SUCCESS);
    }
    int outcome;
    return waitpid(child, &outcome, 0) == child && outcome == 0
               ? BE_OK
               : be_fail(BE_ERROR_SYSTEM, "the child died");
}

static be_status use_mpi(be_device *unused) {
    (void)unused;
    return use_team(BE_BACKEND_MPI, 2);
}

static be_status count_black(be_device *device, uint64_t counts[8]) {
    be_image image = {sizeof image, 1, 1, 1, BE_DEPTH_8, (unsigned char[]){0}};
    be_color_options options = {.size = sizeof options, .bins = 2, .device = device};
    return be_color_histograms((const be_image *[]){&image}, 1, &options, NULL, counts);
}

static be_status use_opencl(be_device *device) {
    uint64_t counts[8];
    BE_TRY(count_black(device, counts));
    printf("child: the inherited device counts %d on %s\n", (int)counts[0], be_device_name(device));
    be_device_close(device);
    return be_device_open("opencl", &device);
}

static void print_device(const char *name, void *prefix) {
    printf("%s%s\n", (const char *)prefix, name);
    fflush(stdout);
}

static be_status fork_after_opencl(void) {
    be_device *device;
    BE_TRY(be_devices_list(print_device, "parent finds: "));
    BE_TRY(be_device_open("opencl", &device));
    be_status status = count_black(device, (uint64_t[8]){0});
    if (status == BE_OK)
        status = in_child(use_opencl, device);
    be_device_close(device);
    return status;
}

static be_status act(const char *situation, be_backend backend) {
    if (strcmp(situation, "cpus") == 0)
        return print_cpus(backend);
    if (strcmp(situation, "fork-opencl") == 0)
        return fork_after_opencl();
    if (strcmp(situation, "fork-mpi") == 0) {
        BE_TRY(use_mpi(NULL));
        return in_child(use_mpi, NULL);
    }
    if (strcmp(situation, "processes") == 0)
        BE_TRY(limit_processes());
    return pass_the_limit(backend);
}

int main(int argc, char **argv) {
    bool is_openmp = argc > 2 && strcmp(argv[2], "openmp") == 0;
    if (argc > 1 && act(argv[1], is_openmp ? BE_BACKEND_OPENMP : BE_BACKEND_TBB) == BE_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "guest: %s\n", be_last_error());
    return EXIT_FAILURE;
}
