/* What a model remembers of its training table: how each column became features. */
#ifndef BE_TABLE_SCHEMA_H
#define BE_TABLE_SCHEMA_H

#include "base/string_list.h"
#include "store/container.h"

#include <besteffort/samples.h>

#include <stdatomic.h>

enum { BE_MAX_FEATURES = 1 << 20, BE_MAX_CATEGORIES = 256 };

/* These numbers are stored. */
typedef enum be_role { BE_LEFT_OUT, BE_LABELS, BE_NUMBERS, BE_CATEGORIES } be_role;

typedef struct be_schema_column {
    uint32_t role;
    uint32_t categories; /* Each is a feature of 0 or 1. */
    /* What stands in for a missing value: the mean, or the number of the commonest category. NAN if
     * that is not known. */
    float fill;
} be_schema_column;

/* It does not change once it is shared. */
struct be_schema {
    atomic_size_t users;
    size_t width, features;
    be_schema_column *columns;
    be_strings names;      /* One for each column, or none. */
    be_strings categories; /* Of one column after another. */
    be_strings missing;    /* The marks that the user named. */
};

/* Every column starts as left out. Release it even if this fails. */
be_status be_schema_create(size_t width, be_schema **schema);
/* Samples' own features as the columns. Release it even if this fails. */
be_status be_schema_of_features(const be_samples *samples, be_schema **schema);
/* Both accept NULL. */
const be_schema *be_schema_share(const be_schema *schema);
void be_schema_release(const be_schema *schema);

static inline bool be_is_used(uint32_t role) {
    return role == BE_NUMBERS || role == BE_CATEGORIES;
}

/* Storing NULL writes nothing, and loading then gives NULL. Release it even if loading fails. */
void be_schema_store(const be_schema *schema, be_writer *writer, const char *prefix);
be_status be_schema_load(const be_container *file, const char *prefix, size_t features,
                         const be_schema **schema);

#endif
