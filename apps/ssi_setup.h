/* SSI's options and inputs, as train, study and tune take them. */
#ifndef BE_APPS_SSI_SETUP_H
#define BE_APPS_SSI_SETUP_H

#include "command.h"

/* The knobs are those that a study takes as lists. */
extern const option_spec SSI_OPTIONS[], SSI_KNOBS[];

#define QUERIES_OPTION                                                                             \
    { "queries", "FILE", "BEIR's queries.jsonl, or lines of id, tab and text", INPUT_FILE }
#define QUERY_IDS_OPTION                                                                           \
    { "query-ids", NULL, "Each line of --queries starts with an id, as judgements imply", SETTING }

typedef struct ssi_setup {
    be_ssi_options options;
    be_corpus *corpus;
    be_links *validation;
    be_judgements *judgements, *valid_judgements;
    be_ssi_model *initial;
} ssi_setup;

/* Reads the first operand, and all that SSI_OPTIONS name. Call release_ssi even if this fails. */
be_status load_ssi(const invocation *call, ssi_setup *setup);
void release_ssi(ssi_setup *setup);

#endif
