/* For the commands whose first two operands are a model and a corpus. */
#ifndef BE_APPS_SSI_USE_H
#define BE_APPS_SSI_USE_H

#include "command.h"

typedef struct ssi_files {
    be_ssi_model *model;
    be_corpus *corpus;
    be_ssi_index *index;
} ssi_files;

typedef be_status ssi_use_fn(invocation *call, const ssi_files *files, void *user);

#define INDEX_OPTION                                                                               \
    { "index", "FILE", "Use what 'ssi index' stored for this model and corpus", INPUT_FILE }

#define NO_SPELLING_OPTION                                                                         \
    { "no-spelling", NULL, "Search for the words as they are typed, with no correction", SETTING }

typedef struct ssi_needs {
    bool documents;         /* Otherwise the corpus may be only an outline. */
    be_ssi_variant variant; /* The one that is used, of a model with two. BE_SSI_DEFAULT: both. */
} ssi_needs;

#define NEEDS_LINK_MODEL ((ssi_needs){true, BE_SSI_FULL})

/* Opens both and their index, or computes it, and calls `use`. The call then has a team. */
be_status use_ssi_model(invocation *call, ssi_needs needs, ssi_use_fn *use, void *user);

/* The id stands in for a title that is empty. */
const char *title_or_id(const be_corpus *corpus, size_t document);

#endif
