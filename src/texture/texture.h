/* What matrices and maps share: the settings, the levels of a source, and the features. */
#ifndef BE_TEXTURE_TEXTURE_H
#define BE_TEXTURE_TEXTURE_H

#include "base/string_list.h"
#include "image/raster.h"
#include "texture/statistics.h"
#include "texture/windows.h"

#include <besteffort/texture.h>

/* For a statistic that is a sum over the pairs: what a pair of this code adds. */
double be_statistic_term(be_statistic statistic, size_t code, size_t levels);

typedef struct be_texture_plan {
    be_texture_options options;
    be_offset offsets[BE_MAX_OFFSETS];
    uint32_t features[BE_MAX_TEXTURE_FEATURES];
    size_t feature_count;
    uint32_t needs; /* A bit for each statistic. */
    size_t groups;  /* Of offsets that share a matrix. */
    size_t channels;
} be_texture_plan;

be_status be_texture_plan_create(be_texture_plan *plan, const be_texture_options *given);
/* In texture_features.c: fills in the features and what they need. */
be_status be_choose_features(be_texture_plan *plan);

/* For up to BE_WINDOWS_AT_ONCE windows: a row of that many for each feature. NaN where there is no
 * pair. */
void be_compute_features(const be_texture_plan *plan, const be_statistics *statistics,
                         float *features);

/* The device for maps of so many pixels, or NULL for the CPU. */
be_device *be_device_for_maps(const be_texture_plan *plan, size_t pixels, be_team *team);

/* A source's rows as levels, with BE_NO_LEVEL for no data. */
typedef struct be_levels {
    const be_texture_options *options;
    be_raster raster, mask;
    double low, high;
    float *values;
    uint16_t *table;                   /* From a byte, or from a fine bin for equal probability. */
    uint64_t pixels, missing, clipped; /* Counted by be_levels_read. */
    double reading_seconds;
} be_levels;

/* Start from zero, and close whatever the status. */
be_status be_levels_open(be_levels *levels, const be_texture_source *given,
                         const be_texture_options *options);
void be_levels_close(be_levels *levels);
be_status be_levels_read(be_levels *levels, size_t row, uint16_t *found);
void be_levels_note_counts(const be_levels *levels);

typedef struct be_owned_texture {
    be_texture_result shown;
    be_strings names;
    const char **pointers;
    char *description;
    float *values;
} be_owned_texture;

/* With its names and description. Destroy whatever the status. */
be_status be_texture_result_create(const be_texture_plan *plan, double low, double high,
                                   bool has_window, be_owned_texture **result);

#endif
