/* A compressed inverted index of counts, for BM25.
 *
 * A term's list has a number for each document that has it, in seven bits a byte (LEB128): twice
 * the count of documents skipped, plus 1 if the term comes more than once. Its count then follows.
 */
#ifndef BE_SSI_COUNT_LISTS_H
#define BE_SSI_COUNT_LISTS_H

#include "ssi/bags.h"

typedef enum be_field {
    BE_FIELD_WHOLE,
    BE_FIELD_TITLE,
    BE_FIELD_LEAD, /* With the title. */
    BE_FIELDS
} be_field;

typedef struct be_count_lists {
    const unsigned char *bytes;
    /* Where each term's list starts, and the last one ends; see be_list_start. */
    const uint64_t *bases;
    const uint32_t *offsets;
    const uint32_t *checksums; /* Of each list, where they come from a file that is not verified. */
    /* For each document, BM25's term for the length: k1 (1 - b + b |d| / mean). For titles it is 1
     * over the length of the vector of their terms' IDFs, and for leads 1. */
    const float *norms;
} be_count_lists;

/* Most terms are rare, so a whole offset for each would rival their lists in size. */
enum { BE_TERMS_A_BASE = 16 };

static inline uint64_t be_list_start(const be_count_lists *lists, size_t term) {
    return lists->bases[term / BE_TERMS_A_BASE] + lists->offsets[term];
}

/* Start from zero, and call be_count_lists_free even if
 * this fails. The bytes do not depend on the team. */
be_status be_count_lists_create(const be_corpus *corpus, be_field field, be_team *team,
                                be_count_lists *lists);
void be_count_lists_free(be_count_lists *lists);

uint32_t be_count_list_checksum(const be_count_lists *lists, size_t term);

/* Lucene's form, which is never negative. */
float be_bm25_idf(const be_corpus *corpus, uint32_t term);

/* To each document that has the term, these add weight tf / (tf + norm), and weight norm. They
 * return false for a list that is damaged. */
bool be_add_bm25(const be_count_lists *lists, uint32_t term, float weight, size_t documents,
                 float *scores);
bool be_add_matches(const be_count_lists *lists, uint32_t term, float weight, size_t documents,
                    float *scores);

/* Whether some document has both terms. */
bool be_terms_meet(const be_count_lists *lists, uint32_t term, uint32_t other);

#endif
