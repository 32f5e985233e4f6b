/* The context images of Contextual Re-Ranking: for a query and each of its neighbours, which items
 * at the head of the one's list are near which at the head of the other's. */
#ifndef BE_RERANK_CONTEXT_IMAGES_H
#define BE_RERANK_CONTEXT_IMAGES_H

#include "kernels/bit_images.h"
#include "rerank/steps.h"

typedef struct be_context_images {
    const be_ranking *ranking;
    size_t neighbors, side, words;
    const uint32_t *quarter_votes;
    uint32_t *near; /* For each image and row, `words` of bits. */
    uint32_t *sums; /* For each image: the quarter votes of each row, and then of each column. */
    size_t depth;
    uint32_t *heads; /* The first `depth` of each list, close enough together to stay in cache. */
    /* Every item, in an order that keeps neighbours together, since they read the same memory. */
    uint32_t *tour;
    uint32_t padded_votes[BE_BIT_IMAGE_SIDE * BE_BIT_IMAGE_SIDE]; /* For images of one word. */
} be_context_images;

static inline const uint32_t *be_head_of(const be_context_images *images, size_t item) {
    return images->heads + item * images->depth;
}

/* `rank` counts from 1. */
static inline size_t be_image_number(const be_context_images *images, size_t query, size_t rank) {
    return query * images->neighbors + rank - 1;
}

/* Call be_context_images_free even if this fails. */
be_status be_context_images_create(be_context_images *images, const be_ranking *ranking,
                                   const be_update *update, be_team *team);
void be_context_images_free(be_context_images *images);

#endif
