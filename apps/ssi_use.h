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

/* Opens both and their index, or computes it, and calls `use`. The call then has a team. Without
 * `needs_documents`, the corpus may be only an outline. */
be_status use_ssi_model(invocation *call, bool needs_documents, ssi_use_fn *use, void *user);

#endif
