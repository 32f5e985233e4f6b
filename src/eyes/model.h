/* The eye detector's three stages.
 *
 * An eye alone looks like many other things, and at 30 pixels between the eyes finding it would
 * take an enlarged image. So a linear screen first goes over every window that could hold a face, a
 * GLVQ classifier judges the few that pass, and only in those does the classifier of eye crops look
 * for the eyes. */
#ifndef BE_EYES_MODEL_H
#define BE_EYES_MODEL_H

#include "eyes/crops.h"
#include "glvq/model.h"

/* A classifier of windows, made ready to score many. */
typedef struct be_judge {
    be_glvq_model *model;
    float squares[2 * BE_EYE_MAX_PROTOTYPES];
} be_judge;

/* Takes the model over, and releases the one before. */
void be_judge_set(be_judge *judge, be_glvq_model *model);

enum { BE_JUDGED_AT_ONCE = 12 };

/* Scores up to BE_JUDGED_AT_ONCE vectors, and overwrites them. */
void be_judge_score(const be_judge *judge, float (*vectors)[BE_GRADIENT_FEATURES], size_t count,
                    float *scores);

struct be_eye_model {
    float screen[BE_GRADIENT_FEATURES];
    float screen_threshold;
    be_judge faces, eyes;
};

/* A window that may hold a face. */
typedef struct be_sighting {
    be_pose pose;
    double score;
} be_sighting;

/* Appends the windows that score at least `floor`, best first. Needs no classifier of eyes. */
be_status be_scan_faces(const be_eye_model *model, be_team *team, const be_pyramid *pyramid,
                        const be_detect_options *options, double floor, be_buffer *sightings);

/* Trains the screen and the classifier of faces. */
be_status be_train_face_stages(be_eye_model *model, const be_faces *faces, be_team *team,
                               const be_options *options);

#endif
