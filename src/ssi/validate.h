/* Accuracy on held-out triples while training, read from the parts where they lie. */
#ifndef BE_SSI_VALIDATE_H
#define BE_SSI_VALIDATE_H

#include "ssi/full.h"
#include "ssi/triples.h"

/* Triples share documents, so they are cut into groups, within which each is embedded once. */
typedef struct be_triple_group {
    size_t first_triple, first_document;
} be_triple_group;

typedef struct be_validator {
    be_embed_fn *embed;
    size_t parts, count;
    float *exact_margins;    /* For each triple: what the signals of `full` add. */
    be_triple *triples;      /* Of places among their group's documents. */
    uint32_t *documents;     /* Of each group in turn. */
    be_triple_group *groups; /* And one more, which marks the ends. */
    size_t group_count, most_documents;
    float *vectors; /* most_documents of them, laid out by range of parts. */
    float *margins; /* For each part, for each triple. */
} be_validator;

/* Start from zero, and destroy whatever the status. `full` is NULL for the basic variant. */
be_status be_validator_create(be_validator *validator, const be_ssi_task *task, const be_full *full,
                              const be_links *held_out);
void be_validator_destroy(be_validator *validator);

be_status be_validate(be_validator *validator, be_run *run, double *accuracy);

#endif
