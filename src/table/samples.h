/* Samples that the library owns, and the pieces that read them. */
#ifndef BE_TABLE_SAMPLES_H
#define BE_TABLE_SAMPLES_H

#include "table/classes.h"
#include "table/sheet.h"

#include <besteffort/samples.h>

enum { BE_MAX_FEATURES = 1 << 20 };

typedef struct be_owned_samples {
    be_samples shown;
    be_buffer values;
    be_strings feature_names;
    be_labels labels;
    be_buffer label_name;
    const char **pointers;
} be_owned_samples;

/* No samples yet, but the features, classes and layout of `like`, which may be NULL. */
be_status be_samples_create(const be_samples *like, be_owned_samples **samples);
/* Points `shown` at all that has been added. Its `features` must be set. */
be_status be_samples_seal(be_owned_samples *samples);
/* Seals `made` and hands it over if `status` is BE_OK, and otherwise destroys it. */
be_status be_samples_finish(be_owned_samples *made, be_status status, be_samples **samples);

/* The features, classes and layout of `like`, with no samples. */
be_status be_samples_copy_layout(const be_samples *like, be_samples **layout);

/* be_samples_read, from a stream that is open already unless it is NULL. Takes it over. */
be_status be_samples_read_stream(const be_samples_recipe *recipe, be_stream *stream,
                                 be_samples **samples);

/* Copies a caller's struct, and checks it. */
be_status be_samples_adopt(be_samples *ours, const be_samples *theirs);

/* Copies `count` of the samples, always the same ones, spread at random over all. */
be_status be_samples_pick(const be_samples *samples, size_t count, be_samples **picked);

/* Where a table's columns go. */
typedef struct be_columns {
    size_t width;
    size_t label;     /* `width` if there is none. */
    size_t *features; /* The column of each. */
} be_columns;

/* `names` is the header, or NULL. Sets the samples' features and layout. A failure's message has no
 * place. Free `features` even if this fails. */
be_status be_columns_assign(const be_samples_recipe *recipe, const be_text *names, size_t width,
                            be_owned_samples *samples, be_columns *columns);

/* Reads delimited text from a sheet whose lines are open. */
be_status be_samples_read_sheet(const be_samples_recipe *recipe, be_sheet *sheet,
                                be_owned_samples *samples);

#endif
