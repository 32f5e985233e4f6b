/* Labelled crops for training: where they are cut, and how they are collected. */
#ifndef BE_EYES_CROPS_H
#define BE_EYES_CROPS_H

#include "eyes/faces.h"
#include "features/gradient.h"
#include "table/samples.h"

enum { BE_OTHER, BE_WANTED };

/* The distance between the eyes, in pixels of an eye's window and of a face's. */
#define BE_EYE_SCALE 55.0
#define BE_FACE_SCALE (BE_WINDOW / 1.8)
/* How far below the eyes a face's window is centred, in eye distances. */
#define BE_FACE_DROP 0.4

static inline double be_random_within(be_random *random, double limit) {
    return limit * (2 * be_random_unit(random) - 1);
}

/* A face's own coordinates: from the midpoint of its eyes, in eye distances. */
typedef struct be_pose {
    be_point middle; /* Continuous. */
    double distance, angle;
} be_pose;

be_pose be_pose_of(be_point left, be_point right);
/* The pose of the face whose window has this centre. */
be_pose be_pose_around(be_point centre, double distance, double angle);
be_point be_pose_point(be_pose pose, double across, double down);
/* An eye's position as users count it. `side` is -1 for the left and 1 for the right. */
be_point be_pose_eye(be_pose pose, double side);
be_frame be_pose_face_frame(be_pose pose);
/* Whether two faces' centres are within `reach` eye distances, of the larger. */
bool be_poses_overlap(be_pose a, be_pose b, double reach);

/* How many of `total` crops go to face `index`, when `count` faces share them. */
static inline size_t be_share(size_t total, size_t index, size_t count) {
    return total * (index + 1) / count - total * index / count;
}

/* Each source fills a batch of its own, so the order of the crops does not depend on the threads.
 */
typedef struct be_crop_batch {
    be_buffer vectors, labels;
} be_crop_batch;

be_status be_crop_batch_add(be_crop_batch *batch, uint32_t label, const be_pyramid *pyramid,
                            const be_frame *frame, float noise, be_random *random);

/* Appends the batches' crops to the samples, which are made if they are NULL, and empties the
 * batches, even after a failure. Passes on a failure in `status`. */
be_status be_crop_batches_append(be_crop_batch *batches, size_t count, be_status status,
                                 be_owned_samples **samples);

/* Works as be_eyes_crop does. For training, the crops are augmented. */
be_status be_draw_eye_crops(const be_faces *given, be_team *team, uint64_t seed,
                            const size_t counts[2], bool augments, be_samples **crops);

/* Makes a crop look as if from a smaller or poorer photograph, at random. Gives the noise to add.
 */
float be_degrade(be_frame *frame, be_random *random);

#endif
