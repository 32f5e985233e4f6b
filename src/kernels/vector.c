/* The public face of the kernels on rows. */
#include "kernels/kernels.h"

#include <besteffort/vector.h>

#include <math.h>

/* The rare cases are kept apart, so that a call which a light loop makes is a bare jump. */
__attribute__((cold, noinline)) static float careful_dot(const float *row, const float *other,
                                                         size_t length) {
    return (row && other) || length == 0 ? be_kernels_active()->dot(row, other, length) : NAN;
}

float be_vector_dot(const float *row, const float *other, size_t length) {
    const be_kernels *kernels = be_chosen_kernels;
    if (!kernels || !row || !other)
        return careful_dot(row, other, length);
    return kernels->dot(row, other, length);
}

float be_vector_squared_distance(const float *row, const float *other, size_t length) {
    return (row && other) || length == 0 ? be_kernels_active()->squared_distance(row, other, length)
                                         : NAN;
}

void be_vector_add(float *row, float scale, const float *other, size_t length) {
    if (row && other)
        be_kernels_active()->add(row, scale, other, length);
}

void be_vector_cross_add(float *row, float *other, float keep, float step, size_t length) {
    if (row && other)
        be_kernels_active()->cross_add(row, other, keep, step, length);
}

void be_vector_sigmoids(const float *row, float *const *others, size_t count, size_t length,
                        float *results) {
    if (row && others && results)
        be_kernels_active()->sigmoids(row, others, count, length, results);
}

void be_vector_cross_add_many(float *row, float *const *others, const float *steps, size_t count,
                              size_t length) {
    if (row && others && steps)
        be_kernels_active()->cross_add_many(row, others, steps, count, length);
}

size_t be_vector_argmin(const float *values, size_t count) {
    return values && count > 0 && count < UINT32_MAX ? be_kernels_active()->argmin(values, count)
                                                     : SIZE_MAX;
}

static bool can_step(const be_view *view, const be_span *span, size_t index) {
    return view && span && span->cells && index < span->count &&
           view->tables[0].columns == view->tables[1].columns;
}

static float product_of(const be_view *view, const be_cell *cell) {
    return be_vector_dot(be_row(view, 0, cell->rows[0]), be_row(view, 1, cell->rows[1]),
                         view->tables[0].stride);
}

float be_span_first_product(const be_view *view, const be_span *span) {
    return can_step(view, span, 0) ? product_of(view, span->cells) : NAN;
}

__attribute__((noinline)) static float careful_step(const be_view *view, const be_span *span,
                                                    size_t index, float keep, float step) {
    if (!can_step(view, span, index))
        return NAN;
    be_cell cell = be_span_cell(view, span, index);
    be_vector_cross_add(be_row(view, 0, cell.rows[0]), be_row(view, 1, cell.rows[1]), keep, step,
                        view->tables[0].stride);
    return product_of(view, span->cells + index + 1);
}

float be_span_step(const be_view *view, const be_span *span, size_t index, float keep, float step) {
    const be_kernels *kernels = be_chosen_kernels;
    if (!kernels || !can_step(view, span, index) || view->tables[0].stride < BE_DENSE_UNIT)
        return careful_step(view, span, index, keep, step);
    return kernels->step_cell(view, span->cells + index, keep, step);
}
