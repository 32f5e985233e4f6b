/* Goes through labelled faces, an image at a time. */
#ifndef BE_EYES_FACES_H
#define BE_EYES_FACES_H

#include "features/pyramid.h"

#include <math.h>

static inline double be_distance(be_point a, be_point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

/* The larger of the two eyes' errors, over the distance between the true eyes. */
static inline double be_pair_error(const be_face *truth, be_point left, be_point right) {
    return fmax(be_distance(truth->left, left), be_distance(truth->right, right)) /
           be_distance(truth->left, truth->right);
}

/* Copies a caller's struct, and checks it. */
be_status be_faces_adopt(be_faces *ours, const be_faces *theirs);

/* What is wrong with a face's eyes, or NULL. */
const char *be_face_fault(const be_face *face);

/* Makes the pyramid of one of the images, or if that is NULL of one of the files. */
be_status be_pyramid_load(be_pyramid *pyramid, const be_image *const *images,
                          const char *const *paths, size_t index);

typedef struct be_visit {
    size_t image;
    const be_pyramid *pyramid;
    const be_face *faces; /* Those in the image. */
    size_t first_face, count;
} be_visit;

/* Calls `body` in parallel on each image that has a face; on an even sample of `most` of them, if
 * there are more. */
typedef be_status be_visit_fn(const be_visit *visit, void *user);
be_status be_faces_visit(const be_faces *faces, be_team *team, size_t most, be_visit_fn *body,
                         void *user);

#endif
