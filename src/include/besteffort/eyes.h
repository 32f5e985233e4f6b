/* An eye detector for whole photographs, made of GLVQ classifiers on histograms of gradients. */
#ifndef BESTEFFORT_EYES_H
#define BESTEFFORT_EYES_H

#include <besteffort/glvq.h>
#include <besteffort/image.h>

#define BE_EYE_MAX_PROTOTYPES 512
/* For be_detect_options, in pixels and degrees. */
#define BE_EYE_LEAST_DISTANCE 8
#define BE_EYE_DEFAULT_DISTANCE 14
#define BE_EYE_UPRIGHT (-1)
#define BE_EYE_DEFAULT_TILT 30
#define BE_EYE_MAX_TILT 180

typedef struct be_eye_model be_eye_model;

/* In pixels; (0, 0) is the centre of the top left one. */
typedef struct be_point {
    double x, y;
} be_point;

/* Left means the left of the image. */
typedef struct be_face {
    size_t image;
    be_point left, right;
} be_face;

/* To describe faces of your own, set `size` to sizeof(be_faces). */
typedef struct be_faces {
    size_t size;
    size_t count, image_count;
    const be_face *faces; /* In order of image. */
    /* The images, or if that is NULL their files, which are read as they are needed. */
    const be_image *const *images;
    const char *const *paths;
} be_faces;

/* Reads a list of `file left_x left_y right_x right_y`, whose files are in `folder`. */
BE_API be_status be_faces_read(const char *folder, const char *list, be_faces **faces);
/* Only for faces that be_faces_read made. */
BE_API void be_faces_destroy(be_faces *faces);

/* Draws crops of eyes, class "1", and of what lies around them, class "0", and gives their
 * histograms of gradients. A count of 0 means 2,400 eyes, or 3,000 others. */
BE_API be_status be_eyes_crop(const be_faces *faces, be_team *team, uint64_t seed, size_t eyes,
                              size_t others, be_samples **crops);

/* Set `size` to sizeof(be_eye_options), and leave what is not needed at zero. */
typedef struct be_eye_options {
    size_t size;
    size_t prototypes; /* For each class of crops. 0: 64. */
    size_t eye_crops, other_crops;
    const be_faces *validation;  /* NULL: accuracy is measured on training crops. */
    const be_eye_model *initial; /* Its classifier of crops is where training starts. */
    /* Photographs without faces. What the detector mistakes for a face in them is learned from.
     * Give the images, or if that is NULL their files, which are read as they are needed. */
    size_t negative_count;
    const be_image *const *negative_images;
    const char *const *negative_paths;
} be_eye_options;

/* Trains the stages that find faces, which take only the seed and the threads from `options`, and
 * then the classifier of crops, as be_glvq_train does. */
BE_API be_status be_eyes_train(const be_faces *faces, const be_eye_options *eye_options,
                               const be_options *options, be_eye_model **model);

BE_API be_status be_eye_model_save(const be_eye_model *model, const char *path);
BE_API be_status be_eye_model_open(const char *path, be_eye_model **model);
/* The same with the file's bytes in memory. Release `bytes` with be_free. */
BE_API be_status be_eye_model_to_bytes(const be_eye_model *model, void **bytes, size_t *size);
BE_API be_status be_eye_model_from_bytes(const void *bytes, size_t size, be_eye_model **model);
BE_API void be_eye_model_destroy(be_eye_model *model);
/* The classifier of crops, which stays the model's. NULL for NULL. */
BE_API const be_glvq_model *be_eye_model_classifier(const be_eye_model *model);

/* Set `size` to sizeof(be_detect_options), and leave what is not needed at zero. */
typedef struct be_detect_options {
    size_t size;
    double threshold; /* The lowest score to report. Most faces score above 0, and little else. */
    double least_distance, most_distance; /* Between the eyes. 0: 14 pixels, and no limit. */
    double most_tilt; /* Of a head, either way. 0: 30 degrees. For none, give BE_EYE_UPRIGHT. */
} be_detect_options;

typedef struct be_eye_pair {
    be_point left, right;
    double score;
} be_eye_pair;

/* Finds the faces, the most plausible first. */
BE_API be_status be_eyes_detect(const be_eye_model *model, be_team *team, const be_image *image,
                                const be_detect_options *options, be_eye_pair **pairs,
                                size_t *count);
BE_API void be_eye_pairs_destroy(be_eye_pair *pairs);

/* Makes a colour copy of the image, with the eyes marked. */
BE_API be_status be_eyes_draw(const be_image *image, const be_eye_pair *pairs, size_t count,
                              be_image **drawn);

/* Gives each face's error of detection: the larger of the two eyes' distances from their labels,
 * over the distance between the labels; INFINITY if nothing was found. In an image with n labelled
 * faces, each is matched with the nearest of the n best pairs. */
BE_API be_status be_eyes_measure(const be_eye_model *model, be_team *team, const be_faces *faces,
                                 const be_detect_options *options, double *errors);

#endif
