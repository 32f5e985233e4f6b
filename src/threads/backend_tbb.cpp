// oneTBB has no C interface. No exception may leave this file.
#include "threads/backend.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <memory>

namespace {

struct Pool {
    explicit Pool(size_t workers) : arena(static_cast<int>(workers)) {
        // An arena exceeds the core count only under this control. It is not set otherwise, as it
        // would also cap the program's own use of TBB.
        if (static_cast<int>(workers) > tbb::info::default_concurrency())
            allowance = std::make_unique<tbb::global_control>(
                tbb::global_control::max_allowed_parallelism, workers);
        arena.initialize();
    }
    std::unique_ptr<tbb::global_control> allowance;
    tbb::task_arena arena;
};

bool open_pool(size_t workers, void **pool) {
    try {
        *pool = new Pool(workers);
        return true;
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
    delete static_cast<Pool *>(pool);
}

} // namespace

const be_backend_table be_backend_tbb = {open_pool, run, close_pool};
