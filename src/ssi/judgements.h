/* Queries, each with the documents that are relevant to it. */
#ifndef BE_SSI_JUDGEMENTS_H
#define BE_SSI_JUDGEMENTS_H

#include "corpus/corpus.h"

#include <besteffort/queries.h>

struct be_judgements {
    size_t documents; /* Of the corpus. */
    be_strings texts;
    /* Only the relevant ones, by query and then document. A document that the corpus lacks has a
     * number past its last. */
    be_judgement *array;
    size_t *starts; /* Where each query's judgements begin; one more than there are queries. */
};

/* Keeps the texts that are judged, and sorts a copy of the judgements. */
be_status be_judgements_make(size_t documents, const be_strings *texts, const be_judgement *array,
                             size_t count, be_judgements **judgements);

/* 0 for a document that is not relevant. */
float be_judgements_gain(const be_judgements *judgements, size_t query, size_t document);

/* These two take NULL. */
be_status be_judgements_check(const be_judgements *judgements, const be_corpus *corpus);
uint64_t be_judgements_digest(const be_judgements *judgements);

#endif
