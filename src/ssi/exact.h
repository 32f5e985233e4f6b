/* The terms of `full`'s score that need no embedding: exact matches, and popularity. */
#ifndef BE_SSI_EXACT_H
#define BE_SSI_EXACT_H

#include "corpus/corpus.h"

#include <math.h>
#include <string.h>

#define BE_MATCH_FLOOR 0.001F
#define BE_MENTION_UNIT 0.01F
#define BE_NEARLY_ALL 0.9999F

/* How a query meets a document. Each is a sum over their terms. Scoring and searching take it in
 * rising order, so that they agree. */
typedef struct be_overlap {
    float match;    /* q.d, without the query's light terms. */
    float mention;  /* q.t, where t is the title's vector. */
    float coverage; /* The share of t.t that is in terms which the query has. */
} be_overlap;

static inline void be_overlap_add_title(be_overlap *overlap, float query_weight,
                                        float title_weight) {
    overlap->mention += query_weight * title_weight;
    overlap->coverage += title_weight * title_weight;
}

be_overlap be_overlap_of(const be_corpus *corpus, be_terms query, float drop_read, size_t document);
/* The same, given the part of the match that comes from the vocabulary's words. */
be_overlap be_overlap_complete(const be_corpus *corpus, be_terms query, float drop_read,
                               size_t document, float match);

typedef enum be_signal {
    BE_SIGNAL_MATCH,
    BE_SIGNAL_POPULARITY,
    BE_SIGNAL_MENTION,
    BE_SIGNAL_COVERAGE,
    BE_SIGNAL_WHOLE,
    BE_SIGNALS
} be_signal;

extern const char *const BE_SIGNAL_NAMES[BE_SIGNALS];

/* `popularity` is ln(1 + links into the document). */
static inline void be_signals_of(be_overlap overlap, float popularity, float *signals) {
    signals[BE_SIGNAL_MATCH] = overlap.match > 0 ? logf(1 + overlap.match / BE_MATCH_FLOOR) : 0;
    signals[BE_SIGNAL_POPULARITY] = popularity;
    signals[BE_SIGNAL_MENTION] =
        overlap.mention > 0 ? overlap.coverage * logf(1 + overlap.mention / BE_MENTION_UNIT) : 0;
    signals[BE_SIGNAL_COVERAGE] = overlap.coverage;
    signals[BE_SIGNAL_WHOLE] = overlap.coverage > BE_NEARLY_ALL ? 1 : 0;
}

static inline float be_exact_score(const float *weights, be_overlap overlap, float popularity) {
    float signals[BE_SIGNALS], score = 0;
    be_signals_of(overlap, popularity, signals);
    for (size_t i = 0; i < BE_SIGNALS; i++)
        score += weights[i] * signals[i];
    return score;
}

/* At least weight ln(1 + max(value, 0)). A float's bits are its logarithm to within 0.03. */
static inline float be_logarithm_ceiling(float weight, float value) {
    const float ln2 = 0.6931472F, error = 0.031F;
    float argument = 1 + (value > 0 ? value : 0);
    int32_t bits;
    memcpy(&bits, &argument, sizeof bits);
    return weight * (ln2 * ((float)bits / (1 << 23) - 127) + 0.03F) + fabsf(weight) * error;
}

/* At least be_exact_score, in a form that the compiler can vectorise. */
static inline float be_exact_ceiling(const float *weights, be_overlap overlap, float popularity) {
    const float rounding = 1e-4F;
    return be_logarithm_ceiling(weights[BE_SIGNAL_MATCH], overlap.match * (1 / BE_MATCH_FLOOR)) +
           be_logarithm_ceiling(weights[BE_SIGNAL_MENTION] * overlap.coverage,
                                overlap.mention * (1 / BE_MENTION_UNIT)) +
           weights[BE_SIGNAL_POPULARITY] * popularity +
           weights[BE_SIGNAL_COVERAGE] * overlap.coverage +
           (overlap.coverage > BE_NEARLY_ALL ? weights[BE_SIGNAL_WHOLE] : 0) + rounding;
}

/* ln(1 + links into it), for each document. Free it. */
be_status be_find_popularity(const be_links *links, float **popularity);

#endif
