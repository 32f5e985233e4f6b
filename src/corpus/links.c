#include "corpus/links.h"

#include "base/hash.h"
#include "base/sort.h"

#include <besteffort/random.h>

#include <math.h>

enum { MOST_HASHES_SORTED = 1 << 17 };

static uint64_t link_key(be_link link) {
    return (uint64_t)link.source << 32 | link.target;
}

static be_status index_sources(be_links *self) {
    BE_TRY(BE_NEW(self->starts, self->documents + 1));
    for (size_t i = 0; i < self->count; i++) {
        be_link link = self->array[i];
        if (link.source >= self->documents || link.target >= self->documents ||
            link.source == link.target || (i > 0 && link_key(link) <= link_key(self->array[i - 1])))
            return BE_ERROR_INPUT;
        self->starts[link.source + 1]++;
    }
    for (size_t document = 0; document < self->documents; document++)
        self->starts[document + 1] += self->starts[document];
    return BE_OK;
}

be_status be_links_wrap(const be_link *array, size_t count, size_t documents, be_links **links) {
    BE_TRY(BE_NEW(*links, 1));
    **links = (be_links){.array = array, .count = count, .documents = documents};
    be_status status = index_sources(*links);
    if (status != BE_OK) {
        be_links_destroy(*links);
        *links = NULL;
    }
    return status;
}

/* As be_links_wrap, but takes the array over, even on failure. */
static be_status adopt(be_link *array, size_t count, size_t documents, be_links **links) {
    be_status status = be_links_wrap(array, count, documents, links);
    if (status == BE_OK)
        (*links)->owned = array;
    else
        free(array);
    return status;
}

void be_links_destroy(be_links *links) {
    if (!links)
        return;
    free(links->starts);
    free(links->owned);
    free(links);
}

size_t be_links_count(const be_links *links) {
    return links ? links->count : 0;
}

const be_link *be_links_array(const be_links *links) {
    return links ? links->array : NULL;
}

uint64_t be_links_digest(const be_links *links) {
    return XXH3_64bits(links->array, links->count * sizeof *links->array);
}

bool be_links_contain(const be_links *links, uint32_t source, uint32_t target) {
    size_t low = links->starts[source], end = links->starts[source + 1];
    for (size_t high = end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (links->array[middle].target < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && links->array[low].target == target;
}

/* Leaves the distinct links that are not loops at the front of the array, in order. */
static be_status normalize(be_link *array, size_t *count, size_t *loops) {
    uint64_t *keys = (void *)array, *spare = be_allocate_untouched(*count, sizeof *spare);
    if (!spare)
        return BE_ERROR_MEMORY;
    size_t proper = 0, kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (array[i].source != array[i].target)
            spare[proper++] = link_key(array[i]);
    be_sort_keys(spare, keys, proper);
    for (size_t i = 0; i < proper; i++)
        if (i == 0 || spare[i] != spare[i - 1])
            array[kept++] = (be_link){(uint32_t)(spare[i] >> 32), (uint32_t)spare[i]};
    free(spare);
    *loops = *count - proper;
    *count = kept;
    return BE_OK;
}

be_status be_links_from_pairs(be_buffer *pairs, size_t documents, size_t *loops, be_links **links) {
    size_t count = pairs->size / sizeof(be_link);
    BE_TRY(normalize(pairs->data, &count, loops));
    be_link *array = pairs->data;
    *pairs = (be_buffer){0};
    return adopt(array, count, documents, links);
}

/* A random number that a link shares with its reverse. */
static uint64_t hash_of(be_link link, uint64_t seed) {
    be_link ordered = link.source < link.target ? link : (be_link){link.target, link.source};
    return be_random_stream(seed, link_key(ordered)).state;
}

/* The threshold is a quantile of the hashes, so that a short list too gives the share asked for. */
static be_status find_highest_hash(const be_links *links, double share, uint64_t seed,
                                   uint64_t *highest) {
    size_t count = be_min(links->count, MOST_HASHES_SORTED);
    uint64_t *hashes;
    BE_TRY(BE_NEW(hashes, 2 * count));
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_of(links->array[i * links->count / count], seed);
    be_sort_keys(hashes, hashes + count, count);
    size_t place = be_max((size_t)llround(share * (double)count), 1) - 1;
    while (place > 0 && hashes[place] == hashes[count - 1])
        place--;
    *highest = hashes[place];
    bool leaves_some = count > 0 && *highest < hashes[count - 1];
    free(hashes);
    return leaves_some ? BE_OK
                       : BE_FAIL(BE_ERROR_INPUT, "there are too few links (%zu) to hold some out",
                                 links->count);
}

be_status be_links_sample(const be_links *links, double share, uint64_t seed, be_links **sample) {
    *sample = NULL;
    uint64_t highest;
    BE_TRY(find_highest_hash(links, share, seed, &highest));
    size_t count = 0;
    for (size_t i = 0; i < links->count; i++)
        count += hash_of(links->array[i], seed) <= highest;
    be_link *array;
    BE_TRY(BE_NEW(array, count));
    for (size_t i = 0, kept = 0; kept < count; i++)
        if (hash_of(links->array[i], seed) <= highest)
            array[kept++] = links->array[i];
    return adopt(array, count, links->documents, sample);
}

static size_t count_common(const be_links *links, const be_links *removed) {
    size_t common = 0;
    for (const be_link *link = removed->array; link < removed->array + removed->count; link++)
        common += be_links_contain(links, link->source, link->target) ||
                  be_links_contain(links, link->target, link->source);
    return common;
}

be_status be_links_subtract(const be_links *links, const be_links *removed, be_links **rest) {
    *rest = NULL;
    if (count_common(links, removed) == 0)
        return be_links_wrap(links->array, links->count, links->documents, rest);
    be_link *array;
    BE_TRY(BE_NEW(array, links->count));
    size_t kept = 0;
    for (const be_link *link = links->array; link < links->array + links->count; link++)
        if (!be_links_contain(removed, link->source, link->target) &&
            !be_links_contain(removed, link->target, link->source))
            array[kept++] = *link;
    return adopt(array, kept, links->documents, rest);
}
