#include "threads/thread_group.h"

#include "threads/affinity.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The threading libraries allocate a little as threads come to them, and OpenMP exits if it cannot.
 * So this much address space must be left over once the stacks have theirs. */
enum { HEADROOM = 4 << 20, HEADROOM_A_THREAD = 64 << 10 };

enum { MOST_NAPS = 1000, NAP_MICROSECONDS = 20 };

typedef struct member {
    be_thread_group *group;
    pthread_t thread;
    pid_t id;
} member;

struct be_thread_group {
    be_thread_fn *work; /* NULL if the threads are to end at once. */
    void *argument;
    cpu_set_t cpus;
    sem_t gate;
    atomic_size_t started; /* Shows ThreadSanitizer that another thread may join the group. */
    member members[];
};

static void *run_member(void *argument) {
    member *self = argument;
    be_thread_group *group = self->group;
    self->id = gettid();
    sched_setaffinity(0, sizeof group->cpus, &group->cpus);
    while (sem_wait(&group->gate) != 0 && errno == EINTR)
        continue;
    if (group->work)
        group->work(group->argument);
    return NULL;
}

static void start_members(be_thread_group *group, size_t count, size_t stack_size) {
    size_t headroom_size = HEADROOM + count * HEADROOM_A_THREAD;
    void *headroom = mmap(NULL, headroom_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (headroom == MAP_FAILED)
        return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_size > 0)
        pthread_attr_setstacksize(&attributes, stack_size);
    for (; group->started < count; group->started++) {
        member *next = &group->members[group->started];
        next->group = group;
        if (pthread_create(&next->thread, &attributes, run_member, next) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    munmap(headroom, headroom_size);
}

/* The kernel counts a thread against the limits on processes for a moment after it is joined. */
static void await_release(pid_t id) {
    for (int naps = 0; naps < MOST_NAPS && tgkill(getpid(), id, 0) == 0; naps++)
        usleep(NAP_MICROSECONDS);
}

static void join(be_thread_group *group, bool makes_room) {
    for (size_t i = 0; i < group->started; i++)
        pthread_join(group->members[i].thread, NULL);
    for (size_t i = 0; makes_room && i < group->started; i++)
        await_release(group->members[i].id);
    sem_destroy(&group->gate);
    free(group);
}

be_thread_group *be_thread_group_start(size_t count, size_t stack_size, be_thread_fn *work,
                                       void *argument) {
    be_thread_group *group = calloc(1, sizeof *group + count * sizeof *group->members);
    if (!group)
        return NULL;
    be_allowed_cpus(&group->cpus);
    sem_init(&group->gate, 0, 0);
    start_members(group, count, stack_size);
    group->work = group->started == count ? work : NULL;
    group->argument = argument;
    for (size_t i = 0; i < group->started; i++)
        sem_post(&group->gate);
    if (group->started == count)
        return group;
    join(group, true);
    return NULL;
}

void be_thread_group_join(be_thread_group *group) {
    join(group, false);
}

bool be_threads_fit(size_t count, size_t stack_size) {
    be_thread_group *group = be_thread_group_start(count, stack_size, NULL, NULL);
    if (!group)
        return false;
    join(group, true);
    return true;
}
