/* The eye detector's three stages.
 *
 * An eye alone looks like many other things, and at 14 pixels between the eyes finding it would
 * take an enlarged image. So a linear screen first goes over every window that could hold a face,
 * at every tilt. A GLVQ classifier scores the few that pass, roughly and then at full resolution,
 * and only in those does the classifier of eye crops look for the eyes. */
#ifndef BE_EYES_MODEL_H
#define BE_EYES_MODEL_H

#include "eyes/crops.h"
#include "glvq/model.h"

/* A classifier of windows, made ready to score many. */
typedef struct be_scorer {
    be_glvq_model *model;
    float squares[2 * BE_EYE_MAX_PROTOTYPES];
} be_scorer;

/* Takes the model over, and releases the one before. */
void be_scorer_set(be_scorer *scorer, be_glvq_model *model);

enum { BE_WINDOWS_AT_ONCE = 12 };

/* Scores up to BE_WINDOWS_AT_ONCE vectors. */
void be_scorer_score(const be_scorer *scorer, float (*vectors)[BE_GRADIENT_FEATURES], size_t count,
                     float *scores);

struct be_eye_model {
    float screen[BE_GRADIENT_FEATURES];
    float screen_threshold;
    be_scorer faces, eyes;
};

/* A window that may hold a face. */
typedef struct be_face_window {
    be_pose pose;
    double score; /* The classifier's. */
    double doubt; /* What its pair of eyes loses, for being faint, tilted or one of many. */
} be_face_window;

/* A pair has two scores of its face, which share the doubt. */
static inline double be_window_worth(const be_face_window *window) {
    return window->score - window->doubt / 2;
}

typedef struct be_face_search {
    double least_distance, most_distance, most_tilt; /* In pixels and degrees. */
    double floor;                                    /* The least worth of a window. */
} be_face_search;

/* Appends the windows that look like faces at half the resolution, in no order. */
be_status be_propose_faces(const be_eye_model *model, be_team *team, const be_pyramid *pyramid,
                           const be_face_search *search, be_buffer *candidates);

/* Fills an empty buffer with a window for each likely face, best first. Needs no classifier of
 * eyes. */
be_status be_find_faces(const be_eye_model *model, be_team *team, const be_pyramid *pyramid,
                        const be_face_search *search, be_buffer *found);

/* Trains the screen and the classifier of faces. */
be_status be_train_face_stages(be_eye_model *model, const be_faces *faces,
                               const be_eye_options *eye_options, be_team *team,
                               const be_options *options);

#endif
