/* Finds the eyes in each window that may hold a face, and scores the face again as they align it.
 */
#include "eyes/model.h"

#include <stdalign.h>

enum { REACH = 5, SIDE = 2 * REACH + 1, PLACES = SIDE * SIDE }; /* In windows, around each eye. */

/* What a place loses for each squared window from where the face puts the eye. */
static const double PULL = 0.004;
/* The top of a peak is flat, so the eye is the centre of all within this reach and depth of it. */
static const double PEAK_RADIUS = 3.2, PEAK_DEPTH = 0.3;
static const double EYE_WEIGHT = 0.25;  /* In a pair's score, beside the face's two. */
static const double SURE_EYE = 0.3;     /* More counts for nothing: a dark blot reaches it too. */
static const double FACE_FLOOR = -0.08; /* A window below this seldom makes a pair above 0. */
static const double SAME_HEAD = 1.2;    /* Eye distances within which only one face is reported. */
static const double OUTCLASSED = 0.08;  /* A lead in windows that eyes seldom make up. */

typedef struct detection {
    const be_eye_model *model;
    const be_pyramid *pyramid;
    be_buffer candidates;
    be_eye_pair *pairs;
} detection;

typedef struct eye {
    be_point place;
    double score;
} eye;

static be_point offset_of(size_t place) {
    size_t row = place / SIDE;
    return (be_point){(double)(place % SIDE) - REACH, (double)row - REACH};
}

/* Scores the places that are marked NAN. */
static void score_places(const be_scorer *scorer, const be_cell_map *map, float *scores) {
    alignas(BE_CACHE_LINE) float vectors[BE_WINDOWS_AT_ONCE][BE_GRADIENT_FEATURES];
    size_t places[BE_WINDOWS_AT_ONCE], count = 0;
    for (size_t place = 0; place < PLACES; place++) {
        if (isnan(scores[place])) {
            be_cell_map_vector(map, place % SIDE, place / SIDE, vectors[count]);
            places[count++] = place;
        }
        if (count < BE_WINDOWS_AT_ONCE && place + 1 < PLACES)
            continue;
        float found[BE_WINDOWS_AT_ONCE];
        be_scorer_score(scorer, vectors, count, found);
        for (; count > 0; count--)
            scores[places[count - 1]] = found[count - 1];
    }
}

static size_t best_place(const float *scores) {
    size_t best = 0;
    double best_worth = -INFINITY;
    for (size_t place = 0; place < PLACES; place++) {
        be_point offset = offset_of(place);
        double worth = scores[place] - PULL * (offset.x * offset.x + offset.y * offset.y);
        best = worth > best_worth ? place : best;
        best_worth = fmax(worth, best_worth);
    }
    return best;
}

static bool are_close(size_t a, size_t b, double reach) {
    be_point from = offset_of(a), to = offset_of(b);
    return (from.x - to.x) * (from.x - to.x) + (from.y - to.y) * (from.y - to.y) <= reach * reach;
}

/* Tries every other place, then all around the best; the eye is the centre of that peak. Gives its
 * offset in windows. */
static eye search(const be_scorer *scorer, const be_cell_map *map) {
    float scores[PLACES];
    for (size_t place = 0; place < PLACES; place++)
        scores[place] =
            place % SIDE % 2 == REACH % 2 && place / SIDE % 2 == REACH % 2 ? NAN : -INFINITY;
    score_places(scorer, map, scores);
    size_t best = best_place(scores);
    for (size_t place = 0; place < PLACES; place++)
        if (isinf(scores[place]) && are_close(place, best, PEAK_RADIUS))
            scores[place] = NAN;
    score_places(scorer, map, scores);
    best = best_place(scores);
    eye found = {.score = scores[best]};
    double total = 0;
    for (size_t place = 0; place < PLACES; place++) {
        double weight = are_close(place, best, PEAK_RADIUS)
                            ? fmax(0, scores[place] - found.score + PEAK_DEPTH)
                            : 0;
        found.place.x += weight * offset_of(place).x;
        found.place.y += weight * offset_of(place).y;
        total += weight;
    }
    found.place = (be_point){found.place.x / total, found.place.y / total};
    return found;
}

static be_status find_eye(const detection *job, be_pose pose, double side, eye *found) {
    be_frame frame =
        be_frame_make(be_pose_point(pose, side / 2, 0), pose.distance / BE_EYE_SCALE, pose.angle);
    be_cell_map map;
    be_status status = be_cell_map_cut(&map, job->pyramid, &frame, SIDE, SIDE);
    if (status == BE_OK) {
        *found = search(&job->model->eyes, &map);
        double unit = BE_HALF_CELL / BE_EYE_SCALE;
        be_point place =
            be_pose_point(pose, side / 2 + unit * found->place.x, unit * found->place.y);
        found->place = (be_point){place.x - 0.5, place.y - 0.5};
    }
    free(map.cells);
    return status;
}

/* A face's mirror image is as much a face; that of a chance likeness is seldom as like one. */
static be_status score_aligned(const detection *job, be_pose pose, double *score) {
    be_frame frame = be_pose_face_frame(pose);
    alignas(BE_CACHE_LINE) float vectors[2][BE_GRADIENT_FEATURES];
    float scores[2];
    BE_TRY(be_cut_vector(job->pyramid, &frame, 0, NULL, vectors[0]));
    be_mirror_window(vectors[0], vectors[1]);
    be_scorer_score(&job->model->faces, vectors, 2, scores);
    *score = (scores[0] + scores[1]) / 2;
    return BE_OK;
}

static be_status examine(size_t index, size_t worker, void *user) {
    (void)worker;
    const detection *job = user;
    be_face_window seen = ((const be_face_window *)job->candidates.data)[index];
    eye left, right;
    BE_TRY(find_eye(job, seen.pose, -1, &left));
    BE_TRY(find_eye(job, seen.pose, 1, &right));
    double aligned;
    BE_TRY(score_aligned(job, be_pose_of(left.place, right.place), &aligned));
    double eyes = fmin(left.score, SURE_EYE) + fmin(right.score, SURE_EYE);
    double score = seen.score + aligned + EYE_WEIGHT * eyes - seen.doubt;
    job->pairs[index] = (be_eye_pair){left.place, right.place, score};
    return BE_OK;
}

static int compare_pairs(const void *left, const void *right) {
    const be_eye_pair *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : memcmp(a, b, sizeof *a);
}

static bool is_inside(const be_grey *image, be_point point) {
    return point.x >= 0 && point.y >= 0 && point.x <= (double)image->width - 1 &&
           point.y <= (double)image->height - 1;
}

/* A window's size and tilt are rough, and the eyes that were found in it give better ones. */
static be_status refine(size_t index, size_t worker, void *user) {
    (void)worker;
    const detection *job = user;
    be_eye_pair *pair = &job->pairs[index];
    be_pose pose = be_pose_of(pair->left, pair->right);
    eye left, right;
    BE_TRY(find_eye(job, pose, -1, &left));
    BE_TRY(find_eye(job, pose, 1, &right));
    const be_grey *image = &job->pyramid->octaves[0];
    if (is_inside(image, left.place) && is_inside(image, right.place))
        *pair = (be_eye_pair){left.place, right.place, pair->score};
    return BE_OK;
}

/* Drops the windows whose pairs would only lose to that of a far better one. They come best first.
 */
static size_t drop_outclassed(be_face_window *windows, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double bar = be_window_worth(&windows[i]) + OUTCLASSED;
        bool is_needed = true;
        for (size_t k = 0; is_needed && k < kept && be_window_worth(&windows[k]) > bar; k++)
            is_needed = !be_poses_overlap(windows[i].pose, windows[k].pose, SAME_HEAD);
        if (is_needed)
            windows[kept++] = windows[i];
    }
    return kept;
}

static size_t choose_pairs(const detection *job, size_t count, double threshold) {
    be_eye_pair *pairs = job->pairs;
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    size_t kept = 0;
    for (size_t i = 0; i < count && pairs[i].score >= threshold; i++) {
        const be_grey *image = &job->pyramid->octaves[0];
        bool is_new = is_inside(image, pairs[i].left) && is_inside(image, pairs[i].right);
        for (size_t k = 0; is_new && k < kept; k++)
            is_new = !be_poses_overlap(be_pose_of(pairs[i].left, pairs[i].right),
                                       be_pose_of(pairs[k].left, pairs[k].right), SAME_HEAD);
        if (is_new)
            pairs[kept++] = pairs[i];
    }
    return kept;
}

static be_status plan_search(const be_detect_options *given, be_face_search *search,
                             double *threshold) {
    be_detect_options options = {0};
    BE_TRY(be_adopt_struct(&options, sizeof options, given, "be_detect_options"));
    if (isnan(options.threshold) || !(options.most_distance >= 0) ||
        !(options.least_distance == 0 || options.least_distance >= BE_EYE_LEAST_DISTANCE) ||
        (options.most_distance > 0 && options.most_distance < options.least_distance))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the least eye distance must be from %d up to the most",
                       BE_EYE_LEAST_DISTANCE);
    if (!(options.most_tilt == BE_EYE_UPRIGHT ||
          (options.most_tilt >= 0 && options.most_tilt <= BE_EYE_MAX_TILT)))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the most tilt must be from 0 to %d degrees",
                       BE_EYE_MAX_TILT);
    *threshold = options.threshold;
    *search = (be_face_search){
        options.least_distance > 0 ? options.least_distance : BE_EYE_DEFAULT_DISTANCE,
        options.most_distance > 0 ? options.most_distance : INFINITY,
        options.most_tilt != 0 ? fmax(options.most_tilt, 0) : BE_EYE_DEFAULT_TILT,
        FACE_FLOOR + fmin(options.threshold, 0) / 3};
    return BE_OK;
}

static be_status detect(detection *job, be_team *team, const be_detect_options *options,
                        size_t *count) {
    be_face_search search;
    double threshold;
    BE_TRY(plan_search(options, &search, &threshold));
    BE_TRY(be_find_faces(job->model, team, job->pyramid, &search, &job->candidates));
    size_t seen =
        drop_outclassed(job->candidates.data, job->candidates.size / sizeof(be_face_window));
    BE_TRY(BE_NEW(job->pairs, seen));
    BE_TRY(be_parallel_for(team, seen, examine, job));
    *count = choose_pairs(job, seen, threshold);
    return be_parallel_for(team, *count, refine, job);
}

be_status be_eyes_detect(const be_eye_model *model, be_team *team, const be_image *image,
                         const be_detect_options *options, be_eye_pair **pairs, size_t *count) {
    be_image own;
    be_pyramid pyramid = {0};
    detection job = {.model = model, .pyramid = &pyramid};
    BE_REQUIRE(pairs, count);
    *pairs = NULL;
    *count = 0;
    BE_REQUIRE(model, image, options);
    BE_TRY(be_image_adopt(&own, image));
    be_status status = be_pyramid_create(&pyramid, &own);
    if (status == BE_OK)
        status = detect(&job, team, options, count);
    be_pyramid_free(&pyramid);
    be_buffer_free(&job.candidates);
    if (status == BE_OK)
        *pairs = job.pairs;
    else
        free(job.pairs);
    return status;
}

void be_eye_pairs_destroy(be_eye_pair *pairs) {
    free(pairs);
}

typedef struct measuring {
    const be_eye_model *model;
    const be_detect_options *options;
    double *errors;
} measuring;

static be_status measure_image(const be_visit *visit, void *user) {
    const measuring *all = user;
    detection job = {.model = all->model, .pyramid = visit->pyramid};
    size_t count = 0;
    be_status status = detect(&job, NULL, all->options, &count);
    for (size_t face = 0; face < visit->count; face++) {
        double *error = &all->errors[visit->first_face + face];
        *error = INFINITY;
        for (size_t i = 0; i < be_min(count, visit->count); i++)
            *error = fmin(
                *error, be_pair_error(&visit->faces[face], job.pairs[i].left, job.pairs[i].right));
    }
    be_buffer_free(&job.candidates);
    free(job.pairs);
    return status;
}

be_status be_eyes_measure(const be_eye_model *model, be_team *team, const be_faces *faces,
                          const be_detect_options *options, double *errors) {
    BE_REQUIRE(model, faces, options, errors);
    be_faces own;
    BE_TRY(be_faces_adopt(&own, faces));
    return be_faces_visit(&own, team, SIZE_MAX, measure_image,
                          &(measuring){model, options, errors});
}
