/* Dense samples with class labels, as a classifier takes them. */
#ifndef BESTEFFORT_SAMPLES_H
#define BESTEFFORT_SAMPLES_H

#include <besteffort/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* To describe arrays of your own, set `size` to sizeof(be_samples) and leave the rest at zero where
 * it is not needed. Names are UTF-8; a byte that does not belong is read as Windows-1252, and the
 * library's copies have it converted. */
typedef struct be_samples {
    size_t size;
    size_t count, features;
    const float *values;              /* A row for each sample. */
    const char *const *feature_names; /* Or NULL. */
    size_t classes;
    const char *const *class_names;
    const uint32_t *labels; /* Each below `classes`. NULL: unlabelled. */

    /* How the file was laid out, so that others like it are read alike. */
    const char *label_name; /* Of the label's column, or NULL. */
    size_t label_column;    /* From 1; 0 if the labels were not in a column. */
    bool is_sparse;         /* From LIBSVM, whose indices then counted from `first_index`. */
    size_t first_index;
} be_samples;

typedef enum be_choice { BE_AUTO, BE_YES, BE_NO } be_choice;

/* Set `size` to sizeof(be_samples_recipe), and leave what is not needed at zero. */
typedef struct be_samples_recipe {
    size_t size;
    /* CSV or the like, .npy, LIBSVM or IDX, told by content. May be compressed, or "-". */
    const char *path;
    const char *labels; /* A file of them: text, .npy or IDX. NULL: they are in `path`. */
    /* A name, or a number from 1. NULL: `label` or `class`, or else the last column. */
    const char *label_column;
    const char *ignored_columns; /* Names or numbers, with commas between them. */
    be_choice header;            /* Whether the first row names the columns. */
    bool unlabelled;             /* Labels are not needed, and are passed over if present. */
    /* The result gets these features, matched by name where both have names, and these classes.
     * Any other class is an error. */
    const be_samples *like;
} be_samples_recipe;

/* Without `like`, classes are in rising order: as numbers if all are numbers, or else as bytes. */
BE_API be_status be_samples_read(const be_samples_recipe *recipe, be_samples **samples);

/* Finds a class by any spelling that a file could have for it: 1, +1 and 1.0 are the same. */
BE_API be_status be_samples_find_class(const be_samples *samples, const char *name, size_t *label);

/* Copies a random share of each class into `held_out`, and the others into `kept`. */
BE_API be_status be_samples_split(const be_samples *samples, double share, uint64_t seed,
                                  be_samples **kept, be_samples **held_out);

/* Writes CSV with a header, and any labels in a last column. If the path ends in .npy, writes a
 * float32 matrix of the values alone. */
BE_API be_status be_samples_write(const be_samples *samples, const char *path);

/* Only for samples that the library made. */
BE_API void be_samples_destroy(be_samples *samples);

#endif
