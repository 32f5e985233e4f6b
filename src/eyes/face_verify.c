/* Judges the proposed faces at full resolution, each in a patch that is turned as it is. */
#include "eyes/model.h"

#include <stdalign.h>

enum { SIDE = 3, PLACES = SIDE * SIDE }; /* Windows around a proposal. */
static const double SAME_SIZE = 1.5;     /* Windows within this ratio may be of one face. */
static const double COARSE_SLACK = 0.08; /* A face scores about this much less in a coarse map. */

typedef struct verification {
    const be_eye_model *model;
    const be_pyramid *pyramid;
    be_face_window *windows;
} verification;

static int compare_windows(const void *left, const void *right) {
    double a = be_window_worth(left), b = be_window_worth(right);
    return a != b ? (a < b) - (a > b) : memcmp(left, right, sizeof(be_face_window));
}

/* A face is seen at neighbouring scales; the best window stands for those. */
static size_t suppress_non_maxima(be_face_window *windows, size_t count) {
    qsort(windows, count, sizeof *windows, compare_windows);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        be_pose pose = windows[i].pose;
        bool is_new = true;
        for (const be_face_window *better = windows; is_new && better < windows + kept; better++)
            is_new = !(be_poses_overlap(pose, better->pose, 0.25) &&
                       pose.distance < SAME_SIZE * better->pose.distance &&
                       better->pose.distance < SAME_SIZE * pose.distance);
        if (is_new)
            windows[kept++] = windows[i];
    }
    return kept;
}

static void move_to_best(const be_scorer *scorer, const be_cell_map *map, be_face_window *window) {
    alignas(BE_CACHE_LINE) float vectors[PLACES][BE_GRADIENT_FEATURES];
    float scores[PLACES];
    for (size_t place = 0; place < PLACES; place++)
        be_cell_map_vector(map, place % SIDE, place / SIDE, vectors[place]);
    be_scorer_score(scorer, vectors, PLACES, scores);
    size_t best = 0;
    for (size_t place = 1; place < PLACES; place++)
        best = scores[place] > scores[best] ? place : best;
    size_t row = best / SIDE;
    double unit = BE_HALF_CELL / BE_FACE_SCALE;
    window->pose.middle =
        be_pose_point(window->pose, unit * ((double)(best % SIDE) - 1), unit * ((double)row - 1));
    window->score = scores[best];
}

static be_status verify(size_t index, size_t worker, void *user) {
    (void)worker;
    const verification *job = user;
    be_frame frame = be_pose_face_frame(job->windows[index].pose);
    be_cell_map map;
    be_status status = be_cell_map_cut(&map, job->pyramid, &frame, SIDE, SIDE);
    if (status == BE_OK)
        move_to_best(&job->model->faces, &map, &job->windows[index]);
    free(map.cells);
    return status;
}

be_status be_find_faces(const be_eye_model *model, be_team *team, const be_pyramid *pyramid,
                        const be_face_search *search, be_buffer *found) {
    be_face_search rough = *search;
    rough.floor -= COARSE_SLACK;
    BE_TRY(be_propose_faces(model, team, pyramid, &rough, found));
    if (found->size == 0)
        return BE_OK;
    be_face_window *windows = found->data;
    size_t count = suppress_non_maxima(windows, found->size / sizeof *windows);
    BE_TRY(be_parallel_for(team, count, verify, &(verification){model, pyramid, windows}));
    count = suppress_non_maxima(windows, count);
    while (count > 0 && be_window_worth(&windows[count - 1]) < search->floor)
        count--;
    found->size = count * sizeof *windows;
    return BE_OK;
}
