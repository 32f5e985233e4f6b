#include "ssi/hits.h"

#include "base/memory.h"

#include <string.h>

enum { LANES = 64 };

static bool is_worse(be_ssi_hit a, be_ssi_hit b) {
    return (a.score < b.score) | ((a.score == b.score) & (a.document > b.document));
}

static void replace_worst(be_ssi_hit *heap, size_t size, be_ssi_hit hit) {
    size_t place = 0;
    for (size_t child = 1; child < size; child = 2 * place + 1) {
        child += child + 1 < size && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], hit))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = hit;
}

void be_hits_offer(be_ssi_hit *heap, size_t size, be_ssi_hit hit) {
    if (is_worse(heap[0], hit))
        replace_worst(heap, size, hit);
}

/* A score that at least `wanted` of them reach, from the best of each of some interleaved lanes. It
 * spares an empty heap most of its replacements. */
static float find_floor(const float *scores, size_t count, size_t wanted) {
    float best[LANES], floor = -INFINITY;
    memcpy(best, scores, sizeof best);
    for (size_t start = LANES; start + LANES <= count; start += LANES)
        for (size_t i = 0; i < LANES; i++)
            best[i] = scores[start + i] > best[i] ? scores[start + i] : best[i];
    for (size_t lane = 0; lane < LANES; lane++) {
        if (!(best[lane] > floor))
            continue;
        unsigned reached = 0;
        for (size_t i = 0; i < LANES; i++)
            reached += best[i] >= best[lane];
        floor = reached >= wanted ? best[lane] : floor;
    }
    return floor;
}

void be_hits_offer_all(be_ssi_hit *heap, size_t size, be_hit_filter filter, size_t first,
                       const float *scores, size_t count) {
    size_t places[BE_SCORES_A_GLANCE] = {0};
    if (heap[0].document == BE_NO_DOCUMENT && !filter.allowed && size < LANES && count >= LANES)
        filter.least_score = fmaxf(filter.least_score, find_floor(scores, count, size + 1));
    for (size_t start = 0; start < count; start += BE_SCORES_A_GLANCE) {
        size_t end = be_min(start + BE_SCORES_A_GLANCE, count);
        float least = heap[0].score > filter.least_score ? heap[0].score : filter.least_score;
        if (end - start == BE_SCORES_A_GLANCE && !be_any_reaches(scores + start, least))
            continue;
        size_t found = 0;
        for (size_t i = start; i < end; i++) {
            places[found] = first + i;
            found += scores[i] >= least;
        }
        for (const size_t *place = places; place < places + found; place++)
            if (be_filter_admits(filter, *place))
                be_hits_offer(heap, size, (be_ssi_hit){*place, scores[*place - first]});
    }
}

void be_hits_sort(be_ssi_hit *heap, size_t size) {
    while (size-- > 1) {
        be_ssi_hit worst = heap[0];
        replace_worst(heap, size, heap[size]);
        heap[size] = worst;
    }
}
