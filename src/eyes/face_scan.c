/* Looks for faces at every position and scale. */
#include "eyes/model.h"

#include <stdalign.h>

enum {
    LEVELS_AN_OCTAVE = 4,
    MOST_LEVELS = LEVELS_AN_OCTAVE * BE_MAX_OCTAVES,
    OVERHANG = 10,  /* Pixels by which a window may pass the image's edge. */
    TILE_SIDE = 160 /* In windows. A tile's pixels and cells then stay in cache. */
};
static const double DEFAULT_LEAST_DISTANCE = 28;
/* Below this squared length, a window is too flat to be told from rounding and noise. */
static const float LEAST_ENERGY = 30;

typedef struct tile {
    double step;
    be_point centre;
    size_t columns, rows;
    /* A tile overlaps its neighbours by one window, which only serves to find local maxima. */
    bool has_left, has_right, has_above, has_below;
    be_buffer candidates;
} tile;

typedef struct scan {
    const be_eye_model *model;
    const be_pyramid *pyramid;
    double floor;
    be_buffer tiles;
} scan;

/* The windows of a column, two rows apart, overlap in all but one row of cells. So they are the
 * rows of one matrix, whose stride is that row of cells. */
static void screen_column(const be_eye_model *model, const be_cell_map *map, size_t column,
                          size_t first_row, float *scores) {
    enum { MOST = TILE_SIDE / 2 + 2 * BE_TILE_ROWS };
    alignas(BE_CACHE_LINE) float strip[(MOST + BE_WINDOW_CELLS) * BE_CELL_ROW];
    float products[MOST], squares[MOST];
    size_t count = be_divide_up(map->rows - first_row, 2);
    be_cell_map_copy(map, column, first_row, count + BE_WINDOW_CELLS - 1, strip);
    be_kernels_active()->products(&(be_matrix){strip, count, BE_GRADIENT_FEATURES, BE_CELL_ROW},
                                  (const float *[]){model->screen}, 1, products, squares);
    for (size_t i = 0; i < count; i++)
        scores[(first_row + 2 * i) * map->columns + column] =
            squares[i] > LEAST_ENERGY ? products[i] / sqrtf(squares[i]) : -INFINITY;
}

static bool is_peak(const be_cell_map *map, const float *scores, size_t column, size_t row) {
    float own = scores[row * map->columns + column];
    for (size_t y = row - (row > 0); y < be_min(row + 2, map->rows); y++)
        for (size_t x = column - (column > 0); x < be_min(column + 2, map->columns); x++)
            if (scores[y * map->columns + x] > own)
                return false;
    return true;
}

typedef struct queue {
    alignas(BE_CACHE_LINE) float vectors[BE_WINDOWS_AT_ONCE][BE_GRADIENT_FEATURES];
    be_pose poses[BE_WINDOWS_AT_ONCE];
    size_t count;
} queue;

static be_status score_queue(const scan *job, queue *waiting, tile *piece) {
    float scores[BE_WINDOWS_AT_ONCE];
    be_scorer_score(&job->model->faces, waiting->vectors, waiting->count, scores);
    for (size_t i = 0; i < waiting->count; i++)
        if (scores[i] >= job->floor)
            BE_TRY(be_buffer_append(&piece->candidates,
                                    &(be_face_window){waiting->poses[i], scores[i]},
                                    sizeof(be_face_window)));
    waiting->count = 0;
    return BE_OK;
}

static be_pose pose_at(const tile *piece, size_t column, size_t row) {
    double unit = piece->step * BE_HALF_CELL, distance = piece->step * BE_FACE_SCALE;
    return (be_pose){{piece->centre.x + unit * ((double)column - (double)(piece->columns - 1) / 2),
                      piece->centre.y + unit * ((double)row - (double)(piece->rows - 1) / 2) -
                          BE_FACE_DROP * distance},
                     distance,
                     0};
}

static be_status score_peaks(const scan *job, const be_cell_map *map, float *scores, tile *piece) {
    for (size_t column = 0; column < map->columns; column++)
        for (size_t first_row = 0; first_row < be_min(2, map->rows); first_row++)
            screen_column(job->model, map, column, first_row, scores);
    queue waiting;
    waiting.count = 0;
    for (size_t row = piece->has_above; row + piece->has_below < map->rows; row++) {
        for (size_t column = piece->has_left; column + piece->has_right < map->columns; column++) {
            if (scores[row * map->columns + column] < job->model->screen_threshold ||
                !is_peak(map, scores, column, row))
                continue;
            be_cell_map_vector(map, column, row, waiting.vectors[waiting.count]);
            waiting.poses[waiting.count++] = pose_at(piece, column, row);
            if (waiting.count == BE_WINDOWS_AT_ONCE)
                BE_TRY(score_queue(job, &waiting, piece));
        }
    }
    return score_queue(job, &waiting, piece);
}

static be_status scan_tile(size_t index, size_t worker, void *user) {
    (void)worker;
    const scan *job = user;
    tile *piece = (tile *)job->tiles.data + index;
    be_frame frame = be_frame_make(piece->centre, piece->step, 0);
    float *scores = be_allocate_untouched(piece->columns * piece->rows, sizeof *scores);
    if (!scores)
        return BE_ERROR_MEMORY;
    be_cell_map map;
    be_status status = be_cell_map_cut(&map, job->pyramid, &frame, piece->columns, piece->rows);
    if (status == BE_OK)
        status = score_peaks(job, &map, scores, piece);
    free(map.cells);
    free(scores);
    return status;
}

static size_t count_windows(double pixels, double step) {
    double room = pixels / step + 2 * OVERHANG - BE_WINDOW;
    return room < 0 ? 0 : 1 + (size_t)(room / BE_HALF_CELL);
}

static be_status add_level(scan *job, double step) {
    double width = (double)job->pyramid->octaves[0].width;
    double height = (double)job->pyramid->octaves[0].height, half = step * BE_HALF_CELL / 2;
    size_t columns = count_windows(width, step), rows = count_windows(height, step);
    for (size_t y = 0; y < rows; y += TILE_SIDE) {
        for (size_t x = 0; x < columns; x += TILE_SIDE) {
            size_t left = x - (x > 0), right = be_min(x + TILE_SIDE + 1, columns);
            size_t top = y - (y > 0), bottom = be_min(y + TILE_SIDE + 1, rows);
            tile piece = {.step = step,
                          .centre = {width / 2 + half * ((double)(left + right) - (double)columns),
                                     height / 2 + half * ((double)(top + bottom) - (double)rows)},
                          .columns = right - left,
                          .rows = bottom - top,
                          .has_left = x > 0,
                          .has_right = x + TILE_SIDE<columns, .has_above = y> 0,
                          .has_below = y + TILE_SIDE < rows};
            BE_TRY(be_buffer_append(&job->tiles, &piece, sizeof piece));
        }
    }
    return BE_OK;
}

static int compare_candidates(const void *left, const void *right) {
    const be_face_window *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : memcmp(a, b, sizeof *a);
}

be_status be_scan_faces(const be_eye_model *model, be_team *team, const be_pyramid *pyramid,
                        const be_detect_options *options, double floor, be_buffer *candidates) {
    scan job = {model, pyramid, floor, {0}};
    double least = options->least_distance > 0 ? options->least_distance : DEFAULT_LEAST_DISTANCE;
    be_status status = BE_OK;
    /* A level serves the distances within half a level of its own. */
    for (int level = 0; status == BE_OK && level < MOST_LEVELS; level++) {
        double smallest = least * exp2((double)level / LEVELS_AN_OCTAVE);
        if (level > 0 && options->most_distance > 0 && smallest > options->most_distance)
            break;
        status = add_level(&job, smallest * exp2(0.5 / LEVELS_AN_OCTAVE) / BE_FACE_SCALE);
    }
    tile *tiles = job.tiles.data;
    size_t count = job.tiles.size / sizeof *tiles;
    if (status == BE_OK)
        status = be_parallel_for(team, count, scan_tile, &job);
    for (size_t i = 0; i < count; i++) {
        if (status == BE_OK)
            status =
                be_buffer_append(candidates, tiles[i].candidates.data, tiles[i].candidates.size);
        be_buffer_free(&tiles[i].candidates);
    }
    free(tiles);
    if (candidates->size > 0)
        qsort(candidates->data, candidates->size / sizeof(be_face_window), sizeof(be_face_window),
              compare_candidates);
    return status;
}
