/* Grey-level co-occurrence matrices, and their features (Haralick et al.), of regions and of a
 * window around every pixel. docs/texture.md has the formulas and conventions. */
#ifndef BESTEFFORT_TEXTURE_H
#define BESTEFFORT_TEXTURE_H

#include <besteffort/device.h>
#include <besteffort/image.h>
#include <besteffort/team.h>

#include <stdint.h>

#define BE_MAX_LEVELS 256
#define BE_MAX_WINDOW 256
#define BE_MAX_OFFSETS 64
#define BE_MAX_TEXTURE_FEATURES 64

typedef struct be_offset {
    int dx, dy; /* Rightwards and downwards. */
} be_offset;

typedef enum be_offset_rule {
    BE_OFFSETS_AVERAGED, /* The mean of each offset's features. */
    BE_OFFSETS_MERGED,   /* The features of the sum of the matrices. */
    BE_OFFSETS_EACH      /* All the features for one offset, and then for the next. */
} be_offset_rule;

/* Set up with be_texture_options_init. */
typedef struct be_texture_options {
    size_t size;
    const char *features; /* Names with commas between them. NULL: haralick. */
    size_t levels, window;
    const be_offset *offsets; /* NULL: the four directions, one step apart. */
    size_t offset_count;
    be_offset_rule rule;

    size_t band;      /* From 1. 0: the luma of a colour image, or else the first. */
    double no_data;   /* NAN: a TIFF's own. NaN, alpha 0 and a TIFF's mask are always no data. */
    double low, high; /* NAN: 0 and 255 for 8 bits, or else the least and greatest valid value. */
    bool equal_probability; /* Levels that are equally common, and not equally wide. */

    bool directed;
    bool natural_log;
    bool levels_from_one;
    bool nan_at_edges;       /* Or else a window is cropped to the image. */
    double flat_correlation; /* 1 by default. */

    be_device *device;
    /* Called on the caller's thread after each strip of a map. */
    void (*on_progress)(double share_done, void *user);
    void *progress_user;
} be_texture_options;

/* Pass sizeof(be_texture_options). */
BE_API void be_texture_options_init(be_texture_options *options, size_t size);

/* Every feature's name, from 0; NULL past the last. */
BE_API const char *be_texture_feature_name(size_t index);

/* A source of pixels, and their mask, in which 0 is no data: each an image, or else a file (an
 * image or a .npy matrix). A TIFF is read a strip at a time. Set `size` to
 * sizeof(be_texture_source). */
typedef struct be_texture_source {
    size_t size;
    const be_image *image, *mask;
    const char *path, *mask_path;
} be_texture_source;

/* Owned by the library; later versions may add fields. */
typedef struct be_texture_result {
    size_t width, height, channels;
    const char *const *names; /* Of each channel. */
    const float *values; /* Each channel's rows, unless they went to a file. NaN: no valid pair. */
    double low, high;
    uint64_t clipped; /* Values outside those. */
    double compute_seconds, transfer_seconds, startup_seconds;
    const char *description; /* A JSON object of all the settings. */
} be_texture_result;

/* A map of each feature, of the source's size. With an `output`, a .npy or TIFF file by its
 * extension, memory holds only a strip. `preview` names a PNG file to write. Either may be NULL. */
BE_API be_status be_texture_maps(const be_texture_source *source, const be_texture_options *options,
                                 be_team *team, const char *output, const char *preview,
                                 be_texture_result **result);
BE_API void be_texture_result_destroy(be_texture_result *result);

/* A matrix for each of the options' offsets. */
typedef struct be_cooccurrence be_cooccurrence;

typedef struct be_region {
    size_t left, top, width, height;
} be_region;

typedef struct be_matrix_entry {
    uint32_t row, column;
    uint64_t count;
} be_matrix_entry;

/* Copies the options, of which the window is not used. */
BE_API be_status be_cooccurrence_create(const be_texture_options *options,
                                        be_cooccurrence **matrices);
BE_API void be_cooccurrence_destroy(be_cooccurrence *matrices);

/* Adds the pairs that have both ends in a region, or in the whole source if that is NULL. */
BE_API be_status be_cooccurrence_add(be_cooccurrence *matrices, const be_texture_source *source,
                                     const be_region *region, be_team *team);

/* Fills levels x levels counts, or none if there is no such offset. */
BE_API void be_cooccurrence_dense(const be_cooccurrence *matrices, size_t offset, uint64_t *counts);
/* Gives how many counts are not 0, and fills in up to `room` of them, row by row. `entries` may be
 * NULL, to count them only. */
BE_API size_t be_cooccurrence_sparse(const be_cooccurrence *matrices, size_t offset,
                                     be_matrix_entry *entries, size_t room);

/* The features, as maps of one pixel, with the range of the latest source. */
BE_API be_status be_cooccurrence_features(const be_cooccurrence *matrices,
                                          be_texture_result **result);

#endif
