/* Proposes faces at every position, scale and tilt. The tilts share one coarse map of each scale:
 * the screen's weights are turned, and not the image. */
#include "eyes/coarse_map.h"
#include "eyes/model.h"

#include <stdalign.h>

enum {
    LEVELS_AN_OCTAVE = 4,
    MOST_LEVELS = LEVELS_AN_OCTAVE * BE_MAX_OCTAVES,
    OVERHANG = 6,   /* Pixels by which a window may pass the image's edge. */
    TILE_SIDE = 96, /* In windows. A tile's pixels and cells then stay in cache. */
    OVERLAP = 2,    /* Windows past a tile's own, which its peaks and its turned windows reach. */
    MOST_SIDE = TILE_SIDE + 2 * OVERLAP,
    TILT_SPACING = 20, /* Degrees, at most. Training tilts faces by about that much either way. */
    MOST_TILTS = 2 * BE_EYE_MAX_TILT / TILT_SPACING + 1
};
static const double COARSE_SCALE = BE_FACE_SCALE * BE_COARSE_WINDOW / BE_WINDOW;
/* Vectors are normalised, so mere mottling may look like a face. A face's squared length is
 * typically 4,000; a window under the first of these is doubted, and under the second passed over.
 */
static const float CLEAR_ENERGY = 1600, LEAST_ENERGY = 100;
static const double DOUBT_OF_FAINTNESS = 0.08; /* For each halving of the energy. */
/* The more places an image has for a face of some size, the better the best chance likeness among
 * them. Doubt grows with each doubling of the places, and is below zero for a portrait. */
static const double DOUBT_OF_PLACES = 0.012, USUAL_PLACES = 256, MOST_PLACES = 4096;
/* Few heads lean far, and each tilt is one more chance of a false alarm. */
static const double DOUBT_OF_TILT = 0.03, FAR_TILT = M_PI / 6;
/* What tilted weights may lose on a face, as a share of the length of their uneven part. */
static const float TILTED_SLACK = 0.05F;

/* A tile's windows along one axis. Its own run from `first` up to `end`. */
typedef struct extent {
    double centre;
    size_t count, first, end;
} extent;

typedef struct tile {
    double step;
    extent x, y;
    be_buffer candidates;
} tile;

typedef struct scan {
    alignas(BE_CACHE_LINE) float screens[MOST_TILTS][BE_GRADIENT_FEATURES];
    size_t tilts;
    double first_angle, angle_step;
    const be_eye_model *model;
    const be_pyramid *pyramid;
    float least_tilted, least_upright; /* To pass the screen. */
    double floor;
    be_buffer tiles;
} scan;

/* The screens' results for a tile, a column of windows after another. */
typedef struct screening {
    be_coarse_map map;
    size_t rows, stride;
    float *products; /* `stride` for each window. */
    float *scores;   /* Of each window's best tilt, within a border of -INFINITY. */
} screening;

static float *column_scores(const screening *seen, size_t column) {
    return seen->scores + (column + 1) * (seen->rows + 2) + 1;
}

static inline float greater(float a, float b) {
    return a > b ? a : b;
}

/* The windows of a column overlap in all but one row of cells, so one strip holds them all. */
static void screen_column(const scan *job, const screening *seen, size_t column) {
    alignas(BE_CACHE_LINE) float strip[MOST_SIDE + BE_WINDOW_CELLS][BE_CELL_ROW];
    const float *windows[MOST_SIDE];
    for (size_t row = 0; row < seen->map.rows; row++)
        memcpy(strip[row], be_coarse_cell(&seen->map, column, row), sizeof strip[row]);
    for (size_t row = 0; row < seen->rows; row++)
        windows[row] = strip[row];
    be_matrix screens = {(float *)job->screens, job->tilts, BE_GRADIENT_FEATURES,
                         BE_GRADIENT_FEATURES};
    float *products = seen->products + column * seen->rows * seen->stride;
    be_kernels_active()->products(&screens, windows, seen->rows, products, NULL);
    float energies[MOST_SIDE], *restrict scores = column_scores(seen, column);
    for (size_t row = 0; row < seen->rows; row++, products += seen->stride) {
        float best = products[0];
        for (size_t tilt = 1; tilt < job->tilts; tilt++)
            best = greater(products[tilt], best);
        scores[row] = best;
        energies[row] = seen->map.energies[row * seen->map.columns + column];
    }
    for (size_t row = 0; row < seen->rows; row++)
        scores[row] = energies[row] > LEAST_ENERGY ? scores[row] / sqrtf(energies[row]) : -INFINITY;
}

/* Lists the rows of a column's local maxima that reach `least`, and gives their count. */
static size_t find_peaks(const screening *seen, size_t column, const extent *range, float least,
                         size_t *rows) {
    const float *own = column_scores(seen, column);
    const float *left = own - (seen->rows + 2) - 1, *right = own + (seen->rows + 2) - 1;
    float across[MOST_SIDE + 2], bars[MOST_SIDE];
    for (size_t i = 0; i < seen->rows + 2; i++)
        across[i] = greater(greater(left[i], right[i]), greater((own - 1)[i], least));
    for (size_t row = range->first; row < range->end; row++)
        bars[row] = greater(greater(across[row], across[row + 1]), across[row + 2]);
    size_t count = 0;
    for (size_t row = range->first; row < range->end; row++) {
        rows[count] = row;
        count += own[row] >= bars[row];
    }
    return count;
}

/* From a peak to the top of the parabola through it and its neighbours. */
static double peak_offset(const float *peak, size_t stride) {
    double before = *peak - *(peak - stride), after = *peak - peak[stride], sum = before + after;
    return sum > 0 && isfinite(sum) ? (before - after) / (2 * sum) : 0;
}

static double best_angle(const scan *job, const float *products) {
    size_t best = 0;
    for (size_t tilt = 1; tilt < job->tilts; tilt++)
        best = products[tilt] > products[best] ? tilt : best;
    double offset = best > 0 && best + 1 < job->tilts ? peak_offset(products + best, 1) : 0;
    return job->first_angle + job->angle_step * ((double)best + offset);
}

typedef struct queue {
    alignas(BE_CACHE_LINE) float vectors[BE_WINDOWS_AT_ONCE][BE_GRADIENT_FEATURES];
    be_face_window windows[BE_WINDOWS_AT_ONCE];
    size_t count;
} queue;

static double doubt_of(const be_grey *image, float energy, be_pose pose) {
    double places = (double)(image->width * image->height) / (pose.distance * pose.distance);
    return DOUBT_OF_FAINTNESS * fmax(log2f(CLEAR_ENERGY / energy), 0) +
           DOUBT_OF_PLACES * log2(fmin(places, MOST_PLACES) / USUAL_PLACES) +
           DOUBT_OF_TILT * fmin(pose.angle * pose.angle / (FAR_TILT * FAR_TILT), 1);
}

/* Reads a peak's window upright, and queues it if the screen passes it in that form too. */
static void queue_peak(const scan *job, const screening *seen, const tile *piece, size_t column,
                       size_t row, queue *waiting) {
    const float *peak = column_scores(seen, column) + row;
    double angle = best_angle(job, seen->products + (column * seen->rows + row) * seen->stride);
    be_point corner = {(double)column + peak_offset(peak, seen->rows + 2),
                       (double)row + peak_offset(peak, 1)};
    float *vector = waiting->vectors[waiting->count];
    be_coarse_map_read(&seen->map, corner, angle, vector);
    be_normalize_window(vector);
    if (be_kernels_active()->dot(job->model->screen, vector, BE_GRADIENT_FEATURES) <
        job->least_upright)
        return;
    double unit = piece->step * BE_COARSE_CELL;
    be_point centre = {piece->x.centre + unit * (corner.x - (double)(piece->x.count - 1) / 2),
                       piece->y.centre + unit * (corner.y - (double)(piece->y.count - 1) / 2)};
    be_pose pose = be_pose_around(centre, piece->step * COARSE_SCALE, angle);
    float energy = seen->map.energies[row * seen->map.columns + column];
    waiting->windows[waiting->count++] =
        (be_face_window){.pose = pose, .doubt = doubt_of(job->pyramid->octaves, energy, pose)};
}

static be_status score_queue(const scan *job, queue *waiting, tile *piece) {
    float scores[BE_WINDOWS_AT_ONCE];
    be_scorer_score(&job->model->faces, waiting->vectors, waiting->count, scores);
    for (size_t i = 0; i < waiting->count; i++) {
        be_face_window *window = &waiting->windows[i];
        window->score = scores[i];
        if (be_window_worth(window) >= job->floor)
            BE_TRY(be_buffer_append(&piece->candidates, window, sizeof *window));
    }
    waiting->count = 0;
    return BE_OK;
}

static be_status score_peaks(const scan *job, const screening *seen, tile *piece) {
    for (size_t column = 0; column < piece->x.count; column++)
        screen_column(job, seen, column);
    queue waiting;
    waiting.count = 0;
    size_t rows[MOST_SIDE] = {0};
    for (size_t column = piece->x.first; column < piece->x.end; column++) {
        size_t peaks = find_peaks(seen, column, &piece->y, job->least_tilted, rows);
        for (size_t i = 0; i < peaks; i++) {
            queue_peak(job, seen, piece, column, rows[i], &waiting);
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
    size_t windows = piece->x.count * piece->y.count;
    size_t bordered = (piece->x.count + 2) * (piece->y.count + 2);
    screening seen = {.rows = piece->y.count, .stride = be_tile_stride(job->tilts)};
    seen.products = be_allocate_untouched(windows * seen.stride + bordered, sizeof(float));
    if (!seen.products)
        return BE_ERROR_MEMORY;
    seen.scores = seen.products + windows * seen.stride;
    for (size_t i = 0; i < bordered; i++)
        seen.scores[i] = -INFINITY;
    be_frame frame = be_frame_make((be_point){piece->x.centre, piece->y.centre}, piece->step, 0);
    be_status status =
        be_coarse_map_cut(&seen.map, job->pyramid, &frame, piece->x.count, piece->y.count);
    if (status == BE_OK)
        status = score_peaks(job, &seen, piece);
    free(seen.map.cells);
    free(seen.products);
    return status;
}

static size_t count_windows(size_t pixels, double step) {
    double room = (double)pixels / step + 2 * OVERHANG - BE_COARSE_WINDOW;
    return room < 0 ? 0 : 1 + (size_t)(room / BE_COARSE_CELL);
}

/* The extent of the tile whose own windows start at `first`. */
static extent place_tile(size_t pixels, double step, size_t first) {
    size_t all = count_windows(pixels, step), end = be_min(first + TILE_SIDE, all);
    size_t from = first - be_min(first, OVERLAP), to = be_min(end + OVERLAP, all);
    double offset = step * BE_COARSE_CELL * ((double)(from + to) - (double)all);
    return (extent){((double)pixels + offset) / 2, to - from, first - from, end - from};
}

static be_status add_level(scan *job, double step) {
    size_t width = job->pyramid->octaves[0].width, height = job->pyramid->octaves[0].height;
    for (size_t y = 0; y < count_windows(height, step); y += TILE_SIDE) {
        for (size_t x = 0; x < count_windows(width, step); x += TILE_SIDE) {
            tile piece = {step, place_tile(width, step, x), place_tile(height, step, y), {0}};
            BE_TRY(be_buffer_append(&job->tiles, &piece, sizeof piece));
        }
    }
    return BE_OK;
}

static void tilt_screens(scan *job, double degrees) {
    job->tilts = 1 + (size_t)ceil(2 * degrees / TILT_SPACING);
    job->first_angle = -degrees * M_PI / 180;
    job->angle_step = -2 * job->first_angle / (double)be_max(job->tilts - 1, 1);
    for (size_t i = 0; i < job->tilts; i++)
        be_tilt_weights(job->model->screen, job->first_angle + (double)i * job->angle_step,
                        job->screens[i]);
}

/* The model's threshold is for sharp, upright windows. A coarse one scores nearer to what even
 * texture does, and one read through tilted weights scores lower still. */
static void set_screen_thresholds(scan *job) {
    const float *screen = job->model->screen;
    float threshold = job->model->screen_threshold;
    float even = be_mean_weight(screen) * sqrtf(BE_GRADIENT_FEATURES);
    float square = be_kernels_active()->dot(screen, screen, BE_GRADIENT_FEATURES);
    job->least_upright = fminf(threshold, (threshold + even) / 2);
    job->least_tilted = job->least_upright - TILTED_SLACK * sqrtf(fmaxf(square - even * even, 0));
}

be_status be_propose_faces(const be_eye_model *model, be_team *team, const be_pyramid *pyramid,
                           const be_face_search *search, be_buffer *candidates) {
    scan job = {.model = model, .pyramid = pyramid, .floor = search->floor};
    tilt_screens(&job, search->most_tilt);
    set_screen_thresholds(&job);
    be_status status = BE_OK;
    /* A level serves the distances within half a level of its own. */
    for (int level = 0; status == BE_OK && level < MOST_LEVELS; level++) {
        double distance = search->least_distance * exp2((double)level / LEVELS_AN_OCTAVE);
        if (level > 0 && distance > search->most_distance * exp2(0.5 / LEVELS_AN_OCTAVE))
            break;
        status = add_level(&job, distance / COARSE_SCALE);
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
    return status;
}
