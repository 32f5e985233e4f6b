/* Histograms of gradients: 8 x 8 cells of 8 signed directions over a window of 48 x 48 pixels.
 *
 * Each gradient is split between the two directions on either side of it, and summed over half
 * cells of 3 x 3 pixels. A cell blends 4 x 4 of those with weights 1 3 3 1, and takes the root. A
 * map holds a cell at every half cell, so all windows that lie 3 pixels apart share its work. */
#ifndef BE_FEATURES_GRADIENT_H
#define BE_FEATURES_GRADIENT_H

#include "features/pyramid.h"
#include "kernels/kernels.h"

#include <besteffort/features.h>

enum {
    BE_WINDOW = 48,
    BE_WINDOW_CELLS = 8,
    BE_CELL_ROW = BE_WINDOW_CELLS * BE_DIRECTIONS,
    BE_PATCH = 56 /* A window, with the margin that its outer cells and gradients reach into. */
};

/* The windows of a patch: the first is centred BE_PATCH / 2 from its top left. */
typedef struct be_cell_map {
    size_t columns, rows; /* Of windows. */
    size_t stride;        /* Floats from one row of cells to the next. */
    float *cells;
} be_cell_map;

static inline size_t be_patch_extent(size_t windows) {
    return BE_PATCH + (windows - 1) * BE_HALF_CELL;
}

/* Cuts a patch that holds this many windows, and maps it. Free the cells whatever the status. */
be_status be_cell_map_cut(be_cell_map *map, const be_pyramid *pyramid, const be_frame *frame,
                          size_t columns, size_t rows);

/* Scales a window's vector to length 1, unless it is flat. */
void be_normalize_window(float *vector);

/* The vector of the same window with left and right exchanged. */
void be_mirror_window(const float *vector, float *mirrored);

/* A window's vector, normalised. */
void be_cell_map_vector(const be_cell_map *map, size_t column, size_t row, float *vector);

/* The same, for a patch of one window. */
be_status be_patch_vector(float *patch, float *vector);

/* The vector of one window. `noise` is added to its pixels at most, if `random` is not NULL. */
be_status be_cut_vector(const be_pyramid *pyramid, const be_frame *frame, float noise,
                        be_random *random, float *vector);

#endif
