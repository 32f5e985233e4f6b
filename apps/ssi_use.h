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

/* Opens both, computes the document vectors, and calls `use`. The call then has a team. */
be_status use_ssi_model(invocation *call, ssi_use_fn *use, void *user);

#endif
