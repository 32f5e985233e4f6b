/* Plain POSIX threads, for where oneTBB or OpenMP cannot be used. They sleep between runs. */
#include "threads/backend.h"
#include "threads/thread_group.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct posix_pool {
    be_thread_group *helpers;
    size_t helper_count;
    sem_t to_do, done;
    be_work_fn *work; /* NULL tells the helpers to end. */
    void *argument;
    atomic_size_t next_worker;
} posix_pool;

static void take(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void help(void *pool) {
    posix_pool *self = pool;
    for (take(&self->to_do); self->work; take(&self->to_do)) {
        self->work(self->next_worker++, self->argument);
        sem_post(&self->done);
    }
}

static void hand_out(posix_pool *self, size_t count, be_work_fn *work, void *argument) {
    self->work = work;
    self->argument = argument;
    self->next_worker = 1;
    for (size_t i = 0; i < count; i++)
        sem_post(&self->to_do);
}

static void close_pool(void *pool) {
    posix_pool *self = pool;
    if (self->helpers) {
        hand_out(self, self->helper_count, NULL, NULL);
        be_thread_group_join(self->helpers);
    }
    sem_destroy(&self->to_do);
    sem_destroy(&self->done);
    free(self);
}

static bool open_pool(size_t workers, void **pool) {
    posix_pool *made = calloc(1, sizeof *made);
    if (!made)
        return false;
    sem_init(&made->to_do, 0, 0);
    sem_init(&made->done, 0, 0);
    made->helper_count = workers - 1;
    made->helpers = be_thread_group_start(made->helper_count, BE_STACK_SIZE, help, made);
    if (!made->helpers) {
        close_pool(made);
        return false;
    }
    *pool = made;
    return true;
}

static bool run(void *pool, size_t workers, be_work_fn *work, void *argument) {
    posix_pool *self = pool;
    hand_out(self, workers - 1, work, argument);
    work(0, argument);
    for (size_t i = 1; i < workers; i++)
        take(&self->done);
    return true;
}

const be_backend_table be_backend_posix = {open_pool, run, close_pool};
