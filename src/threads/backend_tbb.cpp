// oneTBB has no C interface. No exception may leave this file.
//
// oneTBB's workers start one another, and abort the process if they cannot. So every slot of the
// arena is reserved for threads of our own, which take tasks while they wait on a task group.
#include "threads/affinity.h"
#include "threads/backend.h"
#include "threads/thread_group.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <memory>

namespace {

struct Pool {
    Pool(size_t count, const cpu_set_t &allowed)
        : workers(count), cpus(allowed),
          arena(static_cast<int>(count), static_cast<unsigned>(count)) {
        arena.execute([this] { unfinished = lifetime.defer([] {}); });
    }
    ~Pool() {
        unfinished = {};
        if (helpers)
            be_thread_group_join(helpers);
    }
    size_t workers;
    cpu_set_t cpus;
    tbb::task_arena arena;
    tbb::task_group lifetime;
    tbb::task_handle unfinished; // It never runs; dropping it ends the helpers' wait.
    be_thread_group *helpers = nullptr;
};

// The pool that was closed last, so that a series of teams starts its threads once.
std::atomic<Pool *> spare;

void help(void *pool) {
    auto *self = static_cast<Pool *>(pool);
    try {
        self->arena.execute([self] { self->lifetime.wait(); });
    } catch (...) {
        return; // It had no memory to join with, and the others will take its share.
    }
}

bool open_pool(size_t workers, void **pool) {
    cpu_set_t cpus;
    be_allowed_cpus(&cpus);
    try {
        std::unique_ptr<Pool> made(spare.exchange(nullptr));
        if (!made || made->workers != workers || !CPU_EQUAL(&made->cpus, &cpus)) {
            made = std::make_unique<Pool>(workers, cpus);
            made->helpers = be_thread_group_start(workers - 1, BE_STACK_SIZE, help, made.get());
        }
        *pool = made->helpers ? made.release() : nullptr;
        return *pool != nullptr;
    } catch (...) {
        return false;
    }
}

bool run(void *pool, size_t workers, be_work_fn *work, void *argument) {
    try {
        static_cast<Pool *>(pool)->arena.execute([=] {
            tbb::parallel_for(
                size_t{0}, workers, [=](size_t worker) { work(worker, argument); },
                tbb::simple_partitioner());
        });
        return true;
    } catch (...) {
        return false;
    }
}

void close_pool(void *pool) {
    auto *self = static_cast<Pool *>(pool);
    bool is_worth_keeping = self->workers <= static_cast<size_t>(CPU_COUNT(&self->cpus));
    delete (is_worth_keeping ? spare.exchange(self) : self);
}

} // namespace

const be_backend_table be_backend_tbb = {open_pool, run, close_pool};
