#include "features/gradient.h"

#include <math.h>
#include <string.h>

enum { TAPS = 4, WINDOW_SPAN = 2 * BE_WINDOW_CELLS - 1 };

static be_status map_patch(be_cell_map *map, const be_grey *patch) {
    const be_kernels *kernels = be_kernels_active();
    size_t halves = (patch->width - 2) / BE_HALF_CELL,
           half_rows = (patch->height - 2) / BE_HALF_CELL;
    size_t stride = (halves - TAPS + 1) * BE_DIRECTIONS, cell_rows = half_rows - TAPS + 1;
    *map = (be_cell_map){halves - TAPS + 2 - WINDOW_SPAN, cell_rows + 1 - WINDOW_SPAN, stride,
                         be_allocate_untouched((cell_rows + TAPS + 2) * stride, sizeof(float))};
    if (!map->cells)
        return BE_ERROR_MEMORY;
    float *ring = map->cells + cell_rows * stride, *sums = ring + TAPS * stride;
    for (size_t row = 0; row < half_rows; row++) {
        const float *across[TAPS], *down[TAPS];
        for (size_t i = 0; i < TAPS; i++) {
            across[i] = sums + i * BE_DIRECTIONS;
            down[i] = ring + (row + 1 + i) % TAPS * stride;
        }
        kernels->sum_gradients(patch->values + row * BE_HALF_CELL * patch->width, patch->width,
                               halves, sums);
        kernels->blend_four(ring + row % TAPS * stride, across, stride, false);
        if (row + 1 >= TAPS)
            kernels->blend_four(map->cells + (row + 1 - TAPS) * stride, down, stride, true);
    }
    return BE_OK;
}

be_status be_cell_map_cut(be_cell_map *map, const be_pyramid *pyramid, const be_frame *frame,
                          size_t columns, size_t rows) {
    *map = (be_cell_map){0};
    be_grey patch = {be_patch_extent(columns), be_patch_extent(rows), NULL};
    patch.values = be_allocate_untouched(patch.width * patch.height, sizeof(float));
    be_status status = patch.values ? be_pyramid_cut(pyramid, frame, &patch) : BE_ERROR_MEMORY;
    if (status == BE_OK)
        status = map_patch(map, &patch);
    free(patch.values);
    return status;
}

void be_normalize_window(float *vector) {
    float square = be_kernels_active()->dot(vector, vector, BE_GRADIENT_FEATURES);
    float scale = square > 0 ? 1 / sqrtf(square) : 0;
    for (size_t i = 0; i < BE_GRADIENT_FEATURES; i++)
        vector[i] *= scale;
}

void be_cell_map_vector(const be_cell_map *map, size_t column, size_t row, float *vector) {
    float *cell = vector;
    for (size_t y = 0; y < BE_WINDOW_CELLS; y++) {
        const float *from = map->cells + (row + 2 * y) * map->stride + column * BE_DIRECTIONS;
        for (size_t x = 0; x < BE_WINDOW_CELLS; x++, cell += BE_DIRECTIONS)
            memcpy(cell, from + 2 * x * BE_DIRECTIONS, BE_DIRECTIONS * sizeof *cell);
    }
    be_normalize_window(vector);
}

void be_mirror_window(const float *vector, float *mirrored) {
    for (size_t cell = 0; cell < BE_GRADIENT_FEATURES / BE_DIRECTIONS; cell++) {
        size_t column = cell % BE_WINDOW_CELLS;
        const float *opposite = vector + (cell + BE_WINDOW_CELLS - 1 - 2 * column) * BE_DIRECTIONS;
        for (size_t d = 0; d < BE_DIRECTIONS; d++)
            *mirrored++ = opposite[(3 * BE_DIRECTIONS / 2 - d) % BE_DIRECTIONS];
    }
}

be_status be_patch_vector(float *patch, float *vector) {
    be_cell_map map;
    be_status status = map_patch(&map, &(be_grey){BE_PATCH, BE_PATCH, patch});
    if (status == BE_OK)
        be_cell_map_vector(&map, 0, 0, vector);
    free(map.cells);
    return status;
}

be_status be_cut_vector(const be_pyramid *pyramid, const be_frame *frame, float noise,
                        be_random *random, float *vector) {
    float values[BE_PATCH * BE_PATCH];
    be_grey patch = {BE_PATCH, BE_PATCH, values};
    BE_TRY(be_pyramid_cut(pyramid, frame, &patch));
    for (size_t i = 0; random && noise > 0 && i < BE_COUNT(values); i++)
        values[i] += noise * (float)(2 * be_random_unit(random) - 1);
    return be_patch_vector(values, vector);
}
