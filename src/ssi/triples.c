#include "ssi/triples.h"

#include <besteffort/random.h>

static size_t count_linked(const be_links *links, const be_links *held_out, uint32_t query) {
    size_t count = links->starts[query + 1] - links->starts[query];
    for (size_t i = held_out->starts[query]; i < held_out->starts[query + 1]; i++)
        count += !be_links_contain(links, query, held_out->array[i].target);
    return count;
}

be_status be_draw_test_triples(const be_corpus *corpus, const be_links *held_out, uint64_t seed,
                               be_triple *triples, size_t *count) {
    if (held_out->documents != corpus->documents)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the held-out links belong to another corpus");
    *count = 0;
    uint32_t last_query = BE_NOT_FOUND;
    bool has_unlinked = false;
    for (size_t i = 0; i < BE_TEST_TRIPLES && held_out->count > 0; i++) {
        be_link link = held_out->array[i * held_out->count / BE_TEST_TRIPLES];
        if (link.source != last_query)
            has_unlinked =
                count_linked(corpus->links, held_out, link.source) + 1 < corpus->documents;
        last_query = link.source;
        if (!has_unlinked)
            continue;
        be_random random = be_random_stream(seed, i);
        uint32_t other;
        do
            other = (uint32_t)be_random_below(&random, corpus->documents);
        while (other == link.source || be_links_contain(corpus->links, link.source, other) ||
               be_links_contain(held_out, link.source, other));
        triples[(*count)++] = (be_triple){link.source, link.target, other};
    }
    if (*count == 0)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: each held-out link starts at a document that links to all "
                       "others, so nothing can be measured",
                       corpus->file->path);
    return BE_OK;
}
