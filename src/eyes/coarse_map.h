/* A rough form of the histograms of gradients, for searching whole images.
 *
 * It is taken at half the resolution, so a window has 24 x 24 pixels and windows lie a whole cell
 * apart. A window of any tilt is read from the one map, by turning its cells and directions. */
#ifndef BE_EYES_COARSE_MAP_H
#define BE_EYES_COARSE_MAP_H

#include "features/gradient.h"

enum { BE_COARSE_CELL = BE_HALF_CELL, BE_COARSE_WINDOW = BE_WINDOW_CELLS * BE_COARSE_CELL };

typedef struct be_coarse_map {
    size_t columns, rows; /* Of cells. */
    float *cells;
    float *energies; /* The squared length of the window that starts at each cell. */
} be_coarse_map;

/* Cuts and maps an upright patch that holds this many windows. Free the cells whatever the status.
 */
be_status be_coarse_map_cut(be_coarse_map *map, const be_pyramid *pyramid, const be_frame *frame,
                            size_t columns, size_t rows);

static inline float *be_coarse_cell(const be_coarse_map *map, size_t column, size_t row) {
    return map->cells + (row * map->columns + column) * BE_DIRECTIONS;
}

/* Reads the window whose first cell is at `corner`, turned about its centre. Beyond the map, its
 * edge goes on. */
void be_coarse_map_read(const be_coarse_map *map, be_point corner, double angle, float *vector);

float be_mean_weight(const float *weights);

/* Gives weights that do for an upright window of a tilted face what `weights` do for an upright
 * face. */
void be_tilt_weights(const float *weights, double angle, float *tilted);

#endif
