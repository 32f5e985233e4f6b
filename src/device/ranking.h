/* The state of a re-ranking, as the CPU and a device both hold it.
 *
 * Each item has `length` members, and keeps them throughout. A member's *slot* is its place among
 * them in order of number, so with whole lists a slot is just an item. Distances lie by slot. */
#ifndef BE_DEVICE_RANKING_H
#define BE_DEVICE_RANKING_H

#include <besteffort/rerank.h>

#define BE_NO_SLOT UINT32_MAX

/* Groups of arrays, as bits. The order is `lists`, `slots` and `largest`. */
enum { BE_DISTANCES = 1, BE_UPDATED = 2, BE_ORDER = 4, BE_MEMBERS = 8 };

enum {
    BE_MOST_NEIGHBORS = 256,
    BE_LARGEST_CONTEXT = 256,
    /* A vote is a whole number of these parts of one, so that no order of adding can change a sum.
     */
    BE_VOTE_BITS = 22
};

struct be_ranking {
    size_t items, length;
    uint32_t *members; /* By slot. NULL with whole lists. */
    uint32_t
        *mirrors; /* The item's own slot in that member's row, or BE_NO_SLOT. Only on the CPU. */
    uint32_t *lists, *slots; /* By position. With whole lists, the same array. */
    float *distances, *updated;
    float *largest; /* Of each row. */

    unsigned only_on_device, also_on_device;
    void *remote;
};

/* The first lists of items that are rows of features. */
typedef struct be_feature_job {
    const float *features;
    size_t columns; /* A multiple of 16. */
    /* Each row's. Unless this is NULL, products choose the members, which are then measured. */
    const float *squares;
    bool is_cosine;
    size_t lanes; /* These two are the CPU's, whose order of summing the device follows. */
    bool fuses;
} be_feature_job;

typedef struct be_update {
    be_rerank_options options; /* With the defaults filled in. */
    size_t iteration, neighbors;
    /* Contextual. */
    be_ranking *voters; /* The last is the ranking itself. */
    size_t voter_count;
    const uint32_t *quarter_votes; /* For each cell of a context image. */
    float largest_distance;
} be_update;

static inline uint32_t be_slot_of(const be_ranking *ranking, size_t row, uint32_t item) {
    if (!ranking->members)
        return item;
    const uint32_t *members = ranking->members + row * ranking->length, *at = members;
    for (size_t left = ranking->length; left > 1; left -= left / 2)
        at += at[left / 2] <= item ? left / 2 : 0;
    return *at == item ? (uint32_t)(at - members) : BE_NO_SLOT;
}

#endif
