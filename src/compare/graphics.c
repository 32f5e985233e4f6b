/* The histogram of a PDF's vector graphics.
 *
 * A path's style is its kind, its colour and its width. Half of the histogram is of whole styles,
 * which drawings from one program share. The rest is of those three apart, so that a drawing is
 * still like itself in other colours. A style that n paths have counts log(1 + n), or else the
 * markers of a scatter plot would drown its axes.
 *
 * That alone would make a map much like any plot from the same program, since its thousands of
 * coasts, borders and streets have few styles. But they all differ in shape, whereas a plot is made
 * of upright lines, copies of a marker, and curves that never turn back. So free-form detail is
 * counted too, in bins of its own and in proportion to how much of it there is. */
#include "compare/histogram.h"

#include <math.h>

enum { LINE, POLYLINE, CURVE, RECTANGLE, POLYGON, CLOSED_CURVE };
enum { MOST_SEGMENTS_OF_A_SYMBOL = 12, WIDTH_SHIFT = 24, KIND_SHIFT = 32, FACET_SHIFT = 48 };
/* A path's key has its style, then a hash of its shape, and then its detail. */
enum { STYLE_SHIFT = 26, SHAPE_SHIFT = 10, MOST_DETAIL = (1 << SHAPE_SHIFT) - 1 };
/* A plot's arrows and legend have a little detail, which is not counted. */
enum { INCIDENTAL_DETAIL = 32 };
static const uint64_t FREE_FORM = UINT64_C(1) << 56;

static uint64_t kind_of(const be_document_path *path) {
    unsigned shape = path->is_rectangle   ? RECTANGLE
                     : path->is_curved    ? (path->is_closed ? CLOSED_CURVE : CURVE)
                     : path->is_closed    ? POLYGON
                     : path->segments > 1 ? POLYLINE
                                          : LINE;
    return (unsigned)path->paint << 4 | shape << 1 | (path->segments > MOST_SEGMENTS_OF_A_SYMBOL);
}

/* Half octaves from 1/8 to 32 points, centred on the widths that people choose. 0 is for fills. */
static uint64_t width_of(const be_document_path *path) {
    if (path->paint != BE_PAINT_STROKE && path->paint != BE_PAINT_DASHES)
        return 0;
    return 1 + (uint64_t)lround(2 * log2(8 * fmin(fmax(path->width, 0.125), 32)));
}

/* 0 is for patterns. */
static uint64_t color_of(const be_document_path *path, size_t bins) {
    uint64_t bin = 0;
    for (size_t channel = 0; channel < 3; channel++)
        bin = bin * bins + (path->color[channel] * bins >> 8);
    return path->paint == BE_PAINT_PATTERN ? 0 : 1 + bin;
}

static uint64_t detail_of(const be_document_path *path) {
    /* gnuplot draws a circle as many short lines, and goes round it twice. */
    bool is_circle = (path->is_curved || path->segments > MOST_SEGMENTS_OF_A_SYMBOL) &&
                     path->reversals <= 4 && fabs(path->across - path->down) <= path->across / 20;
    if (path->paint == BE_PAINT_PATTERN || path->is_upright || is_circle)
        return 0;
    return be_min(1 + path->reversals, MOST_DETAIL);
}

/* Copies of a shape have the same segments, and the same size to half a point. */
static uint16_t shape_of(const be_document_path *path) {
    return (uint16_t)(path->segments * 7919 + (uint64_t)lround(2 * path->across) * 251 +
                      (uint64_t)lround(2 * path->down));
}

uint64_t be_path_style(const be_document_path *path, size_t bins) {
    uint64_t style =
        kind_of(path) << KIND_SHIFT | width_of(path) << WIDTH_SHIFT | color_of(path, bins);
    return style << STYLE_SHIFT | (uint64_t)shape_of(path) << SHAPE_SHIFT | detail_of(path);
}

static be_status add_style(be_buffer *histogram, uint64_t family, uint64_t style, double amount) {
    const uint64_t facets[] = {style >> KIND_SHIFT, style >> WIDTH_SHIFT & UINT8_MAX,
                               style & ((1U << WIDTH_SHIFT) - 1)};
    for (uint64_t i = 0; i < BE_COUNT(facets); i++)
        BE_TRY(
            be_histogram_add(histogram, family | (i + 1) << FACET_SHIFT | facets[i], amount / 3));
    return be_histogram_add(histogram, family | style, amount);
}

/* `shapes` has the number of paths with each key, in order. */
static be_status add_shapes(be_buffer *histogram, const be_share *shapes, size_t count) {
    double all_detail = 0;
    for (size_t i = 0; i < count; i++)
        all_detail += (double)(shapes[i].bin & MOST_DETAIL);
    double weight = 1 - INCIDENTAL_DETAIL / fmax(all_detail, 1);
    for (size_t i = 0; i < count;) {
        uint64_t style = shapes[i].bin >> STYLE_SHIFT;
        double paths = 0, detail = 0;
        for (; i < count && shapes[i].bin >> STYLE_SHIFT == style; i++) {
            paths += shapes[i].share;
            detail += (double)(shapes[i].bin & MOST_DETAIL);
        }
        BE_TRY(add_style(histogram, 0, style, log1p(paths)));
        if (weight * detail > 0)
            BE_TRY(add_style(histogram, FREE_FORM, style, weight * detail));
    }
    return BE_OK;
}

be_status be_histogram_count_styles(be_buffer *histogram, be_buffer *styles) {
    be_buffer shapes = {0};
    be_status status = be_histogram_count(&shapes, styles);
    if (status == BE_OK)
        status = add_shapes(histogram, shapes.data, shapes.size / sizeof(be_share));
    be_buffer_free(&shapes);
    return status;
}
