/* Samples that the library owns, and the pieces that read them. */
#ifndef BE_TABLE_SAMPLES_H
#define BE_TABLE_SAMPLES_H

#include "table/classes.h"
#include "table/schema.h"
#include "table/sheet.h"

#include <besteffort/samples.h>

typedef struct be_owned_samples {
    be_samples shown;
    be_buffer values;
    be_strings feature_names;
    be_labels labels;
    be_buffer label_name;
    be_buffer filled;
    be_strings kept; /* The names, and then the rows. */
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

/* Makes room for all the values at once, or says why they will not fit. `features` must be set. */
be_status be_samples_allocate(be_owned_samples *samples, const char *name, size_t rows);

/* Reads a matrix or vectors from a stream that is decoded already, and takes that over. Every value
 * must be a number. A first column that is left out, as row names are, is kept as text. With
 * `may_lack_columns`, the recipe may name columns that are not there. */
be_status be_samples_read_stream(const be_samples_recipe *recipe, be_stream *stream,
                                 bool may_lack_columns, be_samples **samples);

/* Copies a caller's struct, and checks it. */
be_status be_samples_adopt(be_samples *ours, const be_samples *theirs);

/* Copies `count` of the samples, always the same ones, spread at random over all. */
be_status be_samples_pick(const be_samples *samples, size_t count, be_samples **picked);

/* Copies the samples that `rows` lists. */
be_status be_samples_take(const be_samples *samples, const uint32_t *rows, size_t count,
                          be_samples **taken);
/* Fills the missing values of both anew, from what `kept` has. The library must have made both. */
be_status be_samples_refill(be_samples *kept, be_samples *held_out);

/* Reads LIBSVM's format from lines that are open. */
be_status be_read_sparse_samples(const be_samples_recipe *recipe, be_lines *lines,
                                 be_owned_samples *samples);

#endif
