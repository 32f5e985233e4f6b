/* The eye detector's three stages.
 *
 * An eye alone looks like many other things, and at 30 pixels between the eyes finding it would
 * take an enlarged image. So a linear screen first goes over every window that could hold a face, a
 * GLVQ classifier scores the few that pass, and only in those does the classifier of eye crops look
 * for the eyes. */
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

/* Scores up to BE_WINDOWS_AT_ONCE vectors, and overwrites them. */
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
    double score;
} be_face_window;

/* Appends the windows that score at least `floor`, best first. Needs no classifier of eyes. */
be_status be_scan_faces(const be_eye_model *model, be_team *team, const be_pyramid *pyramid,
                        const be_detect_options *options, double floor, be_buffer *candidates);

/* Trains the screen and the classifier of faces. */
be_status be_train_face_stages(be_eye_model *model, const be_faces *faces, be_team *team,
                               const be_options *options);

#endif
