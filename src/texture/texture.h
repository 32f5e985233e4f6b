/* What matrices and maps share: the settings, the levels of a source, and the features.
 *
 * Every feature follows from a few *statistics*, which are sums over the pairs (i, j) or over the
 * cells of a histogram of them. A cell's weight w is its share of the pairs' count, so a pair puts
 * a half in each of its two cells of a symmetric matrix. */
#ifndef BE_TEXTURE_TEXTURE_H
#define BE_TEXTURE_TEXTURE_H

#include "base/string_list.h"
#include "image/raster.h"
#include "texture/windows.h"

#include <besteffort/texture.h>

/* In order of the code that they are of: i + j, |i - j|, i, j, or the pair. */
typedef enum be_statistic {
    BE_PAIRS,
    BE_SUM,
    BE_SUM_2,
    BE_SUM_3,
    BE_SUM_4,
    BE_SUM_LOG, /* A _LOG is the sum of w log2(2w). */
    BE_GAP,
    BE_GAP_2,
    BE_IDM,
    BE_IDMN,
    BE_ID,
    BE_IDN,
    BE_INVERSE_VARIANCE,
    BE_GAP_LOG,
    BE_FIRST,
    BE_FIRST_2,
    BE_FIRST_LOG,
    BE_SECOND_2,
    BE_SECOND_LOG,
    BE_JOINT_LOG,
    BE_JOINT_2,    /* The sum of 2 w^2. */
    BE_JOINT_MOST, /* The greatest 2w. */
    BE_STATISTICS
} be_statistic;

/* For a statistic that is a sum over the pairs: what a pair of this code adds. */
double be_statistic_term(be_statistic statistic, size_t code, size_t levels);

typedef struct be_texture_plan {
    be_texture_options options;
    be_offset offsets[BE_MAX_OFFSETS];
    size_t features[BE_MAX_TEXTURE_FEATURES], feature_count;
    uint32_t needs; /* A bit for each statistic. */
    size_t groups;  /* Of offsets that share a matrix. */
    size_t channels;
} be_texture_plan;

be_status be_texture_plan_create(be_texture_plan *plan, const be_texture_options *given);
/* In texture_features.c: fills in the features and what they need. */
be_status be_choose_features(be_texture_plan *plan);

/* Some windows' statistics; each is its array times its unit. */
typedef struct be_statistics {
    const double *values[BE_STATISTICS];
    double units[BE_STATISTICS];
    size_t count;
} be_statistics;

enum { BE_WINDOWS_AT_ONCE = 256 };

/* For up to BE_WINDOWS_AT_ONCE windows: a row of that many for each feature. NaN where there is no
 * pair. */
void be_compute_features(const be_texture_plan *plan, const be_statistics *statistics,
                         float *features);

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
