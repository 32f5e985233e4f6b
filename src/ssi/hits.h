/* The best hits so far, as a heap with the worst on top. */
#ifndef BE_SSI_HITS_H
#define BE_SSI_HITS_H

#include <besteffort/ssi.h>

#include <math.h>

static inline void be_hits_clear(be_ssi_hit *heap, size_t size) {
    for (size_t i = 0; i < size; i++)
        heap[i] = (be_ssi_hit){BE_NO_DOCUMENT, -INFINITY};
}

void be_hits_offer(be_ssi_hit *heap, size_t size, be_ssi_hit hit);

/* Which documents may be hits. */
typedef struct be_hit_filter {
    const bool *allowed; /* NULL: all. */
    size_t excluded;     /* Or BE_NO_DOCUMENT. */
    float least_score;
} be_hit_filter;

static inline bool be_filter_admits(be_hit_filter filter, size_t document) {
    return document != filter.excluded && (!filter.allowed || filter.allowed[document]);
}

enum { BE_SCORES_A_GLANCE = 32 };

/* The compiler makes vector instructions of this, and most runs of scores end here. */
static inline bool be_any_reaches(const float *scores, float least) {
    int count = 0;
    for (size_t i = 0; i < BE_SCORES_A_GLANCE; i++)
        count += scores[i] >= least;
    return count > 0;
}

/* Offers the documents from `first` on, which have these scores. */
void be_hits_offer_all(be_ssi_hit *heap, size_t size, be_hit_filter filter, size_t first,
                       const float *scores, size_t count);

/* Turns the heap into a list: best first, and ties to the lower number. */
void be_hits_sort(be_ssi_hit *heap, size_t size);

#endif
