#include "ssi/bags.h"

#include "base/sort.h"

#include <math.h>

enum { DOCUMENTS_A_TASK = 64 };

void be_bagger_free(be_bagger *bagger) {
    be_buffer_free(&bagger->terms);
    be_buffer_free(&bagger->counts);
    be_buffer_free(&bagger->keys);
}

static be_status make_room(be_buffer *buffer, size_t count, size_t size) {
    buffer->size = 0;
    return be_buffer_reserve(buffer, be_times(count, size));
}

be_status be_count_terms(be_bagger *bagger, const uint32_t *terms, size_t count,
                         be_term_counts *counts) {
    BE_TRY(make_room(&bagger->keys, 2 * count, sizeof(uint64_t)));
    BE_TRY(make_room(&bagger->counts, 2 * count, sizeof(uint32_t)));
    uint64_t *keys = bagger->keys.data;
    uint32_t *distinct = bagger->counts.data, *times = distinct + count;
    for (size_t i = 0; i < count; i++)
        keys[i] = terms[i];
    be_sort_keys(keys, keys + count, count);
    *counts = (be_term_counts){distinct, times, 0, count};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || keys[i] != keys[i - 1]) {
            distinct[counts->count] = (uint32_t)keys[i];
            times[counts->count++] = 0;
        }
        times[counts->count - 1]++;
    }
    return BE_OK;
}

/* The key that has `rank` larger ones, by Hoare's selection. The keys are distinct. */
static uint64_t select_key(uint64_t *keys, size_t count, size_t rank) {
    for (;;) {
        uint64_t pivot = keys[(be_key_hash((be_key){count, rank}) >> 32) * count >> 32];
        size_t larger = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t key = keys[i];
            keys[i] = keys[larger];
            keys[larger] = key;
            larger += key > pivot;
        }
        if (larger == rank)
            return pivot;
        if (larger > rank) {
            count = larger;
            continue;
        }
        size_t smaller = 0;
        for (size_t i = larger; i < count; i++) {
            keys[smaller] = keys[i];
            smaller += keys[smaller] != pivot;
        }
        count = smaller;
        rank -= larger + 1;
    }
}

static double idf_of(const be_corpus *corpus, uint32_t term, bool takes_extras) {
    if (term < be_vocabulary_size(&corpus->vocabulary))
        return be_vocabulary_idf(&corpus->vocabulary, term);
    return takes_extras ? be_idf(be_corpus_population(corpus), be_corpus_frequency(corpus, term))
                        : 0;
}

be_status be_bag_of_counts(const be_corpus *corpus, be_term_counts counts, bool takes_extras,
                           be_bagger *bagger, be_bag *bag) {
    /* A key is a weight's bits above its term, and so has the weight's order. */
    BE_TRY(make_room(&bagger->keys, 2 * counts.count, sizeof(uint64_t)));
    uint64_t *keys = bagger->keys.data, lightest = 0;
    size_t count = 0;
    double squares = 0;
    for (size_t i = 0; i < counts.count; i++) {
        float weight = (float)idf_of(corpus, counts.terms[i], takes_extras);
        if (weight <= 0 || be_corpus_is_stop(corpus, counts.terms[i]))
            continue;
        if (counts.counts[i] > 1)
            weight *= 1 + logf((float)counts.counts[i]);
        uint32_t bits;
        memcpy(&bits, &weight, sizeof bits);
        keys[count++] = (uint64_t)bits << 32 | counts.terms[i];
        squares += weight * weight;
    }
    bag->length = 0;
    if (bag->most == 0)
        return BE_OK;
    if (count > bag->most)
        lightest =
            select_key(memcpy(keys + count, keys, count * sizeof *keys), count, bag->most - 1);
    float scale = count > 0 ? (float)(1 / sqrt(squares)) : 0;
    for (size_t i = 0; i < count; i++) {
        float weight;
        memcpy(&weight, &(uint32_t){(uint32_t)(keys[i] >> 32)}, sizeof weight);
        if (keys[i] >= lightest && scale * weight >= bag->least_weight) {
            bag->words[bag->length] = (uint32_t)keys[i];
            bag->weights[bag->length++] = scale * weight;
        }
    }
    return BE_OK;
}

be_status be_bag_of_terms(const be_corpus *corpus, const uint32_t *terms, size_t count,
                          be_bagger *bagger, be_bag *bag) {
    be_term_counts counts;
    BE_TRY(be_count_terms(bagger, terms, count, &counts));
    return be_bag_of_counts(corpus, counts, false, bagger, bag);
}

be_status be_bag_of_document(const be_corpus *corpus, size_t document, be_bagger *bagger,
                             be_bag *bag) {
    be_term_counts counts;
    BE_TRY(be_corpus_count_terms(corpus, document, &bagger->terms, &counts));
    return be_bag_of_counts(corpus, counts, false, bagger, bag);
}

/* Each document first gets room for the most that it could keep. */
typedef struct bagging {
    const be_corpus *corpus;
    float least_weight;
    uint64_t *starts;
    uint32_t *entries, *lengths;
} bagging;

static be_status bag_documents(size_t task, size_t worker, void *user) {
    (void)worker;
    const bagging *job = user;
    size_t end = be_min((task + 1) * DOCUMENTS_A_TASK, job->corpus->documents);
    be_bagger bagger = {0};
    be_status status = BE_OK;
    for (size_t document = task * DOCUMENTS_A_TASK; status == BE_OK && document < end; document++) {
        float weights[BE_DOCUMENT_WORDS];
        be_bag bag = {job->entries + 2 * job->starts[document], weights,
                      job->starts[document + 1] - job->starts[document], job->least_weight, 0};
        status = be_bag_of_document(job->corpus, document, &bagger, &bag);
        memcpy(bag.words + bag.length, weights, bag.length * sizeof *weights);
        job->lengths[document] = (uint32_t)bag.length;
    }
    be_bagger_free(&bagger);
    return status;
}

static size_t most_words(const be_corpus *corpus, size_t document) {
    return be_min(BE_DOCUMENT_WORDS, be_corpus_vector(corpus, document).length +
                                         be_vectors_get(&corpus->headings, document).length);
}

be_status be_bags_create(const be_corpus *corpus, double least_weight, be_team *team,
                         be_vectors *bags) {
    size_t documents = corpus->documents, room = 0;
    for (size_t document = 0; document < documents; document++)
        room += most_words(corpus, document);
    bagging job = {.corpus = corpus, .least_weight = (float)least_weight};
    if (!(job.starts = be_allocate_untouched(2 * documents + 1 + room, sizeof *job.starts)))
        return BE_ERROR_MEMORY;
    job.entries = (uint32_t *)(job.starts + documents + 1);
    job.lengths = job.entries + 2 * room;
    *bags = (be_vectors){job.starts, job.entries, job.starts};
    job.starts[0] = 0;
    for (size_t document = 0; document < documents; document++)
        job.starts[document + 1] = job.starts[document] + most_words(corpus, document);
    BE_TRY(be_parallel_for(team, be_divide_up(documents, DOCUMENTS_A_TASK), bag_documents, &job));
    uint64_t kept = 0;
    for (size_t document = 0; document < documents; kept += job.lengths[document++]) {
        memmove(job.entries + 2 * kept, job.entries + 2 * job.starts[document],
                2 * sizeof(uint32_t) * job.lengths[document]);
        job.starts[document] = kept;
    }
    job.starts[documents] = kept;
    return BE_OK;
}

float be_normalize(float *vector, size_t length) {
    float norm = sqrtf(be_kernels_active()->dot(vector, vector, length));
    float scale = norm > 0 ? 1 / norm : 0;
    for (size_t i = 0; i < length; i++)
        vector[i] *= scale;
    return norm;
}
