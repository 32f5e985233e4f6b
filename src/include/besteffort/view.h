/* What a callback sees of the model: a range of its parts. */
#ifndef BESTEFFORT_VIEW_H
#define BESTEFFORT_VIEW_H

#include <besteffort/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BE_MAX_TABLES 8

/* The rectangle of one table that a range of parts covers. */
typedef struct be_slice {
    size_t first_row, end_row;
    size_t first_column, columns;
    size_t stride;        /* Values from one row to the next. */
    float *values;        /* The value at (first_row, first_column). */
    unsigned char *locks; /* For the accessors below. */
} be_slice;

typedef struct be_view {
    void *user; /* be_algorithm.user */
    size_t first_part, end_part;
    size_t parts; /* Of the whole model. */
    be_slice tables[BE_MAX_TABLES];
    void *scratch;      /* be_algorithm.scratch_size bytes that no concurrent callback shares. */
    const void *global; /* See be_run_global. */
    uint64_t seed;
    double rate;
    uint64_t planned_iterations; /* Over all epochs allowed, for a falling rate. */
    /* Whether the accessors lock. If not, a kernel may walk `values` directly. */
    bool locks_reads, locks_writes;
    bool wants_rows; /* If not, nothing looks at the rows that be_will_write names. */
    size_t threads;  /* How many would run the tasks of be_share_out. */
    /* For be_share_out. */
    struct be_crew *crew;
    size_t task_scratch_offset;

    size_t precision;                 /* 32, or one of be_algorithm.precisions. */
    int fraction_bits[BE_MAX_TABLES]; /* Of a table in fixed point. 0: it holds floats. */
    bool *saturated;                  /* For be_report_saturation. */
} be_view;

/* For a step of an algorithm that shares its work (see be_sharing). Calls `task` once for each
 * index below `count`, on the threads that own this view together, and waits for all. A task's view
 * has task_scratch_size bytes of scratch of its own, so the step's scratch can hold what the tasks
 * share. The result must not depend on view->threads. The first failure is returned. */
typedef be_status be_task_fn(const be_view *view, size_t index, void *user);
BE_API be_status be_share_out(const be_view *view, size_t count, be_task_fn *task, void *user);

/* The slice's first column of a row, with no lock. */
static inline float *be_row(const be_view *view, size_t table, size_t row) {
    const be_slice *slice = &view->tables[table];
    return slice->values + (row - slice->first_row) * slice->stride;
}

/* The same for a table in fixed point, on which be_row, vector.h and batch.h do not work. A value
 * stands for itself over 2 to the power of fraction_bits. Rows are whole cache lines apart. */
static inline int16_t *be_fixed_row(const be_view *view, size_t table, size_t row) {
    const be_slice *slice = &view->tables[table];
    return (int16_t *)(void *)slice->values + (row - slice->first_row) * slice->stride;
}

/* Says that a value did not fit the run's precision, and was clipped. Any callback may. The run
 * goes on, gives a note that names --precision 32, and sets be_progress.saturated. */
static inline void be_report_saturation(const be_view *view) {
    if (!__atomic_load_n(view->saturated, __ATOMIC_RELAXED))
        __atomic_store_n(view->saturated, true, __ATOMIC_RELAXED);
}

static inline bool be_owns_row(const be_view *view, size_t table, size_t row) {
    return row >= view->tables[table].first_row && row < view->tables[table].end_row;
}

/* The accessors' slow path. */
BE_API void be_row_lock_wait(unsigned char *lock);

static inline void be_row_lock(const be_view *view, size_t table, size_t row) {
    unsigned char *lock = &view->tables[table].locks[row];
    if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
        be_row_lock_wait(lock);
}

static inline void be_row_unlock(const be_view *view, size_t table, size_t row) {
    __atomic_store_n(&view->tables[table].locks[row], 0, __ATOMIC_RELEASE);
}

/* Bracket each use of a row with these, one row at a time: they lock when the mitigation asks. A
 * callback that fails may return between the two. */
static inline const float *be_read_begin(const be_view *view, size_t table, size_t row) {
    if (view->locks_reads)
        be_row_lock(view, table, row);
    return be_row(view, table, row);
}

static inline void be_read_end(const be_view *view, size_t table, size_t row) {
    if (view->locks_reads)
        be_row_unlock(view, table, row);
}

static inline float *be_write_begin(const be_view *view, size_t table, size_t row) {
    if (view->locks_writes)
        be_row_lock(view, table, row);
    return be_row(view, table, row);
}

static inline void be_write_end(const be_view *view, size_t table, size_t row) {
    if (view->locks_writes)
        be_row_unlock(view, table, row);
}

/* In the relaxed mode another thread may be writing the same value. These two, and the functions of
 * vector.h, make that race well defined: a value may be stale or overwritten, but never garbage. */
static inline float be_load(const float *place) {
    float value;
    __atomic_load(place, &value, __ATOMIC_RELAXED);
    return value;
}

static inline void be_store(float *place, float value) {
    __atomic_store(place, &value, __ATOMIC_RELAXED);
}

#endif
