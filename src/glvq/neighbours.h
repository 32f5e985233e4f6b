/* What the nearest neighbours among a few of the samples tell about a scaling. */
#ifndef BE_GLVQ_NEIGHBOURS_H
#define BE_GLVQ_NEIGHBOURS_H

#include "glvq/scaling.h"

enum { BE_MOST_NEIGHBOURS = 512 };

typedef struct be_neighbours {
    size_t count;
    bool agrees[BE_MOST_NEIGHBOURS]; /* The sample's neighbour is of its class. */
    /* How many lie so close to theirs, for their length, that a distance from products would be
     * mostly rounding; and so close, for their largest value, that bytes would blur it. */
    size_t too_close_for_products, too_close_for_bytes;
} be_neighbours;

/* Finds, for each of at most `count` samples, the nearest other among them. Copies do not count. */
be_status be_find_neighbours(const be_scaling *scaling, const be_samples *samples, size_t count,
                             be_neighbours *found);

/* A nearest-neighbour classifier's mistakes on some of the samples, over those of a vote among
 * several neighbours. It is under 1 where the borders have fine detail, and over 1 where labels are
 * noisy. */
be_status be_measure_label_noise(const be_matrix *samples, const uint32_t *labels, double *ratio);

#endif
