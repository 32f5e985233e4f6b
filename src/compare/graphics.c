/* The histogram of a PDF's vector graphics.
 *
 * A path's style is its kind, its colour and its width. Half of the histogram is of whole styles,
 * which drawings from one program share. The rest is of those three apart, so that a drawing is
 * still like itself in other colours. A style that n paths have counts log(1 + n), or else the
 * markers of a scatter plot would drown its axes. */
#include "compare/histogram.h"

#include <math.h>

enum { LINE, POLYLINE, CURVE, RECTANGLE, POLYGON, CLOSED_CURVE };
enum { MOST_SEGMENTS_OF_A_SYMBOL = 12, WIDTH_SHIFT = 24, KIND_SHIFT = 32, FACET_SHIFT = 48 };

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

uint64_t be_path_style(const be_document_path *path, size_t bins) {
    return kind_of(path) << KIND_SHIFT | width_of(path) << WIDTH_SHIFT | color_of(path, bins);
}

static be_status add_style(be_buffer *histogram, be_share style) {
    const uint64_t facets[] = {style.bin >> KIND_SHIFT, style.bin >> WIDTH_SHIFT & UINT8_MAX,
                               style.bin & ((1U << WIDTH_SHIFT) - 1)};
    double amount = log1p(style.share);
    for (uint64_t i = 0; i < BE_COUNT(facets); i++)
        BE_TRY(be_histogram_add(histogram, (i + 1) << FACET_SHIFT | facets[i], amount / 3));
    return be_histogram_add(histogram, style.bin, amount);
}

be_status be_histogram_count_styles(be_buffer *histogram, be_buffer *styles) {
    be_buffer counts = {0};
    be_status status = be_histogram_count(&counts, styles);
    for (size_t i = 0; status == BE_OK && i < counts.size / sizeof(be_share); i++)
        status = add_style(histogram, ((const be_share *)counts.data)[i]);
    be_buffer_free(&counts);
    return status;
}
