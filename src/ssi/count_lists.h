/* A compressed inverted index of counts, for BM25.
 *
 * A term's list has a number for each document that has it, in seven bits a byte (LEB128): twice
 * the count of documents skipped, plus 1 if the term comes more than once. Its count then follows.
 */
#ifndef BE_SSI_COUNT_LISTS_H
#define BE_SSI_COUNT_LISTS_H

#include "ssi/bags.h"
#include "ssi/sketch.h"

typedef enum be_field {
    BE_FIELD_WHOLE,
    BE_FIELD_TITLE,
    BE_FIELD_LEAD, /* With the title. */
    BE_FIELDS
} be_field;

/* Where a list can be taken up after each BE_BYTES_A_SKIP bytes of all the lists. */
typedef struct be_skip {
    uint32_t next_document; /* One past that of the entry before. */
    uint32_t overhang;      /* The bytes of that entry which are yet to come. */
} be_skip;

typedef struct be_count_lists {
    const unsigned char *bytes;
    /* Where each term's list starts, and the last one ends; see be_list_start. */
    const uint64_t *bases;
    const uint32_t *offsets;
    const uint32_t *checksums; /* Of each list, where they come from a file that is not verified. */
    /* For each document, BM25's term for the length: k1 (1 - b + b |d| / mean). For titles it is 1
     * over the length of the vector of their terms' IDFs, and for leads 1. */
    const float *norms;
    const be_skip *skips; /* NULL for a corpus of one stretch. */
} be_count_lists;

/* Most terms are rare, so a whole offset for each would rival their lists in size. */
enum { BE_TERMS_A_BASE = 16, BE_BYTES_A_SKIP = 512 };

static inline uint64_t be_list_start(const be_count_lists *lists, size_t term) {
    return lists->bases[term / BE_TERMS_A_BASE] + lists->offsets[term];
}

static inline size_t be_skip_count(const be_count_lists *lists, size_t terms) {
    return be_list_start(lists, terms) / BE_BYTES_A_SKIP + 1;
}

/* Start from zero, and call be_count_lists_free even if this fails. The bytes do not depend on the
 * team. */
be_status be_count_lists_create(const be_corpus *corpus, be_field field, be_team *team,
                                be_count_lists *lists);
void be_count_lists_free(be_count_lists *lists);

uint32_t be_count_list_checksum(const be_count_lists *lists, size_t term);

/* Lucene's form, which is never negative. */
float be_bm25_idf(const be_corpus *corpus, uint32_t term);

/* Fills in `skips`. */
be_status be_count_lists_add_skips(be_count_lists *lists, size_t terms, be_team *team);

/* Scores for `count` documents from `first`. */
typedef struct be_score_range {
    float *scores;
    size_t first, count;
} be_score_range;

/* To each document that has the term, these add weight tf / (tf + norm), and weight norm. */
void be_add_bm25(const be_count_lists *lists, uint32_t term, float weight, be_score_range range);
void be_add_matches(const be_count_lists *lists, uint32_t term, float weight, be_score_range range);

/* Whether some document has both terms. */
bool be_terms_meet(const be_count_lists *lists, uint32_t term, uint32_t other);

#endif
