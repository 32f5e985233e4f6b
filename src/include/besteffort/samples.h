/* Dense samples with class labels, as a classifier takes them. */
#ifndef BESTEFFORT_SAMPLES_H
#define BESTEFFORT_SAMPLES_H

#include <besteffort/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a table's columns became features: which were left out, the categories, and what fills a
 * missing value. It travels with the samples into a model, and from there to `like`. */
typedef struct be_schema be_schema;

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

    /* The library sets the rest. Where none of it is set, `size` may end before it. */
    const be_schema *schema; /* Or NULL. */
    /* The places in `values`, rising, of all that stand for a missing number or category. */
    size_t filled_count;
    const size_t *filled;
    /* The recipe's kept columns: their names, which may be empty, and a row for each sample. */
    size_t kept_columns;
    const char *const *kept_names, *const *kept;
} be_samples;

typedef enum be_choice { BE_AUTO, BE_YES, BE_NO } be_choice;

/* A table in memory, by columns, such as a data frame. Set `size` to sizeof(be_data_frame). */
typedef struct be_data_frame {
    size_t size;
    size_t rows, columns;
    const char *const *names; /* Or NULL. */
    /* Each column is in one of these, and NULL in the other; a list that has none may be NULL. A
     * missing value is NAN or NULL. Texts are read as a file's cells are. */
    const double *const *numbers;
    const char *const *const *texts;
} be_data_frame;

/* Set `size` to sizeof(be_samples_recipe), and leave what is not needed at zero. */
typedef struct be_samples_recipe {
    size_t size;
    /* CSV or the like, ARFF, .npy, LIBSVM or IDX, told by content. May be compressed, or "-". */
    const char *path;
    const char *labels; /* A file of them: text, .npy or IDX. NULL: they are in `path`. */
    /* A name, or a number from 1. NULL: `label` or `class`, or else the last column. */
    const char *label_column;
    /* A list of columns has names, numbers and ranges such as 2-5, with commas between them. */
    const char *ignored_columns;
    be_choice header; /* Whether the first row names the columns. */
    bool unlabelled;  /* Labels are not needed, and are passed over if present. */
    /* The result gets these features, matched by name where both have names, and these classes.
     * Any other class is an error. */
    const be_samples *like;

    const be_data_frame
        *frame; /* Read in place of a file. `path` is then its name in messages, or NULL. */
    const char *categorical_columns; /* A list. Columns of text are categories in any case. */
    const char *kept_columns;        /* A list, whose cells are also handed over as text. */
    /* More marks of a missing value, with commas between them. Once it is set, only these and an
     * empty cell are missing among labels, whose rows are then left out, and categorical columns.
     */
    const char *missing;
    char decimal_mark; /* Whether '.' or ',' is one in 1.277 and 1,277. 0: as in the other numbers.
                        */
    be_choice indices_from_zero; /* Of LIBSVM. */
    bool
        quiet; /* Note what was understood only if a column was left out or made into categories. */
} be_samples_recipe;

/* A column of text gives a feature of 0 or 1 for each category, and a missing value is filled with
 * the mean or the commonest category. With `like`, its own categories and fillings are used.
 * Without `like`, classes are in rising order: as numbers if all are numbers, or else as bytes. */
BE_API be_status be_samples_read(const be_samples_recipe *recipe, be_samples **samples);

/* Finds a class by any spelling that a file could have for it: 1, +1 and 1.0 are the same. */
BE_API be_status be_samples_find_class(const be_samples *samples, const char *name, size_t *label);

/* Copies a random share of each class into `held_out`, and the others into `kept`. Missing
 * values are filled anew, from `kept` alone. */
BE_API be_status be_samples_split(const be_samples *samples, double share, uint64_t seed,
                                  be_samples **kept, be_samples **held_out);

/* Writes CSV with a header, and any labels in a last column. If the path ends in .npy, writes a
 * float32 matrix of the values alone. */
BE_API be_status be_samples_write(const be_samples *samples, const char *path);

/* Only for samples that the library made. */
BE_API void be_samples_destroy(be_samples *samples);

#endif
