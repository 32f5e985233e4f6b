#include "eyes/coarse_map.h"

#include <math.h>
#include <string.h>

enum { TAPS = 3, CELLS = BE_WINDOW_CELLS * BE_WINDOW_CELLS, LAST_CELL = BE_WINDOW_CELLS - 1 };

/* Weights of 1 6 1 over whole cells stand for the fine map's 1 3 3 1 over half cells. */
static void blend_three(float *blend, const float *before, const float *middle, const float *after,
                        size_t length, bool takes_root) {
    be_kernels_active()->blend_four(blend, (const float *[]){before, middle, middle, after}, length,
                                    takes_root);
}

static void sum_cells(const be_coarse_map *map, const be_grey *patch, float *ring) {
    size_t stride = map->columns * BE_DIRECTIONS;
    float *sums = ring + TAPS * stride;
    for (size_t row = 0; row < map->rows + TAPS - 1; row++) {
        be_kernels_active()->sum_gradients(patch->values + row * BE_COARSE_CELL * patch->width,
                                           patch->width, map->columns + TAPS - 1, sums);
        float *newest = ring + row % TAPS * stride;
        blend_three(newest, sums, sums + BE_DIRECTIONS, sums + 2UL * BE_DIRECTIONS, stride, false);
        if (row + 1 >= TAPS)
            blend_three(be_coarse_cell(map, 0, row + 1 - TAPS), ring + (row + 1) % TAPS * stride,
                        ring + (row + 2) % TAPS * stride, newest, stride, true);
    }
}

/* Replaces each value by the sum of a window's side of them, `step` apart. */
static void sum_runs(float *values, size_t count, size_t step) {
    for (size_t span = step; span < step * BE_WINDOW_CELLS; span *= 2)
        for (size_t i = 0; i + span < count; i++)
            values[i] += values[i + span];
}

static void sum_energies(const be_coarse_map *map) {
    size_t count = map->columns * map->rows;
    float *restrict energies = map->energies;
    for (size_t i = 0; i < count; i++) {
        const float *cell = map->cells + i * BE_DIRECTIONS;
        float sum = 0;
        for (size_t d = 0; d < BE_DIRECTIONS; d++)
            sum += cell[d] * cell[d];
        energies[i] = sum;
    }
    sum_runs(energies, count, 1);
    sum_runs(energies, count, map->columns);
}

be_status be_coarse_map_cut(be_coarse_map *map, const be_pyramid *pyramid, const be_frame *frame,
                            size_t columns, size_t rows) {
    *map = (be_coarse_map){.columns = columns + LAST_CELL, .rows = rows + LAST_CELL};
    be_grey patch = {(map->columns + TAPS - 1) * BE_COARSE_CELL + 2,
                     (map->rows + TAPS - 1) * BE_COARSE_CELL + 2, NULL};
    size_t cells = map->columns * map->rows, ring = (TAPS + 2) * map->columns * BE_DIRECTIONS;
    map->cells = be_allocate_untouched(
        cells * (BE_DIRECTIONS + 1) + ring + patch.width * patch.height, sizeof(float));
    if (!map->cells)
        return BE_ERROR_MEMORY;
    map->energies = map->cells + cells * BE_DIRECTIONS;
    patch.values = map->energies + cells + ring;
    BE_TRY(be_pyramid_cut(pyramid, frame, &patch));
    sum_cells(map, &patch, map->energies + cells);
    sum_energies(map);
    return BE_OK;
}

/* Where a window's cells fall along one axis of the map: past which cell, and how far. */
typedef struct cell_taps {
    int32_t firsts[CELLS];
    float shares[CELLS];
} cell_taps;

static void find_taps(double corner, float across, float down, size_t extent, cell_taps *taps) {
    const float middle = LAST_CELL / 2.0F, centre = (float)corner + middle;
    const float last = (float)(extent - 1);
    for (int i = 0; i < CELLS; i++) {
        int row = i / BE_WINDOW_CELLS, column = i % BE_WINDOW_CELLS;
        float place = centre + ((float)column - middle) * across + ((float)row - middle) * down;
        place = place > 0 ? place : 0;
        taps->firsts[i] = (int32_t)(place < last - 1 ? place : last - 1);
        taps->shares[i] = (place < last ? place : last) - (float)taps->firsts[i];
    }
}

void be_coarse_map_read(const be_coarse_map *map, be_point corner, double angle,
                        float *restrict vector) {
    float cosine = cosf((float)angle), sine = sinf((float)angle);
    cell_taps x, y;
    find_taps(corner.x, cosine, -sine, map->columns, &x);
    find_taps(corner.y, sine, cosine, map->rows, &y);
    float circles[CELLS][2 * BE_DIRECTIONS]; /* Twice round, so that any turn is one run. */
    for (size_t i = 0; i < CELLS; i++) {
        const float *upper = be_coarse_cell(map, (size_t)x.firsts[i], (size_t)y.firsts[i]);
        const float *lower = upper + map->columns * BE_DIRECTIONS;
#pragma GCC unroll 2 /* If it is unrolled whole, it is not vectorised. */
        for (size_t d = 0; d < BE_DIRECTIONS; d++)
            circles[i][d] = circles[i][d + BE_DIRECTIONS] =
                be_mix(be_mix(upper[d], upper[d + BE_DIRECTIONS], x.shares[i]),
                       be_mix(lower[d], lower[d + BE_DIRECTIONS], x.shares[i]), y.shares[i]);
    }
    double turn = angle / (2 * M_PI / BE_DIRECTIONS), whole = floor(turn);
    size_t shift = (size_t)(whole + BE_DIRECTIONS) % BE_DIRECTIONS;
    for (size_t i = 0; i < CELLS; i++)
#pragma GCC unroll 2
        for (size_t d = 0; d < BE_DIRECTIONS; d++)
            vector[i * BE_DIRECTIONS + d] =
                be_mix(circles[i][shift + d], circles[i][shift + d + 1], (float)(turn - whole));
}

float be_mean_weight(const float *weights) {
    float sum = 0;
    for (size_t i = 0; i < BE_GRADIENT_FEATURES; i++)
        sum += weights[i];
    return sum / BE_GRADIENT_FEATURES;
}

void be_tilt_weights(const float *weights, double angle, float *tilted) {
    enum { SIDE = BE_WINDOW_CELLS + 2 }; /* With a border of zeros. */
    float cells[SIDE * SIDE * BE_DIRECTIONS] = {0};
    be_coarse_map map = {SIDE, SIDE, cells, NULL};
    for (size_t row = 0; row < BE_WINDOW_CELLS; row++)
        memcpy(be_coarse_cell(&map, 1, row + 1), weights + row * BE_CELL_ROW,
               BE_CELL_ROW * sizeof *weights);
    be_coarse_map_read(&map, (be_point){1, 1}, -angle, tilted);
    /* The corners are lost. Even texture must score the same at every tilt all the same. */
    float lost = be_mean_weight(weights) - be_mean_weight(tilted);
    for (size_t i = 0; i < BE_GRADIENT_FEATURES; i++)
        tilted[i] += lost;
}
