#include "corpus/corpus.h"

#include <string.h>

enum { ENTRIES_BETWEEN_RELEASES = 1 << 20 };

size_t be_keep_heavy_words(be_document document, double threshold, uint32_t *words,
                           float *weights) {
    size_t kept = 0;
    for (size_t i = 0; i < document.length; i++) {
        words[kept] = document.words[i];
        weights[kept] = document.weights[i];
        kept += document.weights[i] >= (float)threshold;
    }
    return kept;
}

size_t be_count_heavy_words(be_document document, double threshold) {
    if (threshold <= 0)
        return document.length;
    uint32_t count = 0;
    for (size_t i = 0; i < document.length; i++)
        count += document.weights[i] >= (float)threshold;
    return count;
}

/* `spare` has room for the longest vector's weights, and one more. */
static void copy_heavy_words(const be_corpus *corpus, double threshold, uint64_t *starts,
                             uint32_t *entries, float *spare) {
    size_t unreleased = ENTRIES_BETWEEN_RELEASES;
    starts[0] = 0;
    for (size_t document = 0; document < corpus->documents; document++) {
        /* The copy takes the place of the mapped file in memory, and does not add to it. */
        if (unreleased >= ENTRIES_BETWEEN_RELEASES) {
            be_container_release(corpus->file);
            unreleased = 0;
        }
        be_document whole = be_corpus_vector(corpus, document);
        uint32_t *words = entries + 2 * starts[document];
        size_t kept = be_keep_heavy_words(whole, threshold, words, spare);
        memcpy(words + kept, spare, kept * sizeof *spare);
        starts[document + 1] = starts[document] + kept;
        unreleased += whole.length;
    }
    be_container_release(corpus->file);
}

be_status be_vectors_drop_light(const be_corpus *corpus, double threshold, be_vectors *heavy) {
    *heavy = corpus->vectors;
    size_t kept = 0, longest = 0;
    for (size_t document = 0; threshold > 0 && document < corpus->documents; document++) {
        size_t count = be_count_heavy_words(be_corpus_vector(corpus, document), threshold);
        kept += count;
        longest = be_max(longest, count);
    }
    if (threshold <= 0 || kept == be_corpus_entries(corpus))
        return BE_OK;
    uint64_t *starts =
        be_allocate_untouched(corpus->documents + kept + longest + 3, sizeof *starts);
    if (!starts)
        return BE_ERROR_MEMORY;
    uint32_t *entries = (uint32_t *)(starts + corpus->documents + 1);
    copy_heavy_words(corpus, threshold, starts, entries, (float *)(entries + 2 * (kept + 1)));
    *heavy = (be_vectors){starts, entries, starts};
    return BE_OK;
}
