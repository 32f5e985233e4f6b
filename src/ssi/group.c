/* The negatives' words go into a dense matrix, a block of negatives at a time, and each query
 * gathers its rows. The rarer overlaps come from two small inverted indexes: one of the queries'
 * terms outside the vocabulary, which each negative's pass through, and one of the negatives'
 * titles, which each query passes through. */
#include "ssi/group.h"

#include "base/shuffle.h"

#include <string.h>

enum { MOST_BUCKETS = 1 << 15, BUCKETS_A_POSTING = 16, POSTINGS = 1 << 14, FEWEST_GROUPS = 64 };

typedef struct posting {
    uint32_t term, owner;
    float weight;
} posting;

typedef struct inverted_index {
    uint32_t *starts; /* Of each bucket, and two more. */
    posting *staged, *sorted;
    size_t count;
    uint32_t bucket_mask;
} inverted_index;

be_status be_grouping_create(be_grouping *grouping, const be_ssi_task *task) {
    const be_corpus *corpus = task->corpus;
    size_t links =
        be_min(be_round_up(task->links->count / FEWEST_GROUPS + 1, BE_DENSE_UNIT), BE_MOST_LINKS);
    *grouping = (be_grouping){.task = task,
                              .groups = be_divide_up(task->links->count, links),
                              .links = links,
                              .negatives = be_min(BE_MOST_NEGATIVES, corpus->documents),
                              .postings = POSTINGS};
    for (size_t document = 0; document < corpus->documents; document++) {
        size_t body = be_vectors_get(&corpus->extra_vectors, document).length;
        size_t title = be_vectors_get(&corpus->headings, document).length;
        grouping->postings = be_max(grouping->postings, be_max(body, title));
        grouping->block_words =
            be_max(grouping->block_words, be_corpus_vector(corpus, document).length);
    }
    grouping->block_words = be_min(BE_DENSE_UNIT * grouping->block_words, task->words);
    return be_find_popularity(task->links, &grouping->popularity);
}

void be_group_draw_links(const be_grouping *grouping, uint64_t seed, uint64_t pass, size_t index,
                         be_group *group, size_t first, size_t end) {
    const be_links *links = grouping->task->links;
    be_shuffle order = be_shuffle_make(links->count, seed, pass);
    size_t start = index * links->count / grouping->groups;
    for (size_t i = first; i < end; i++) {
        be_link link = links->array[be_shuffle_at(&order, start + i)];
        group->queries[i] = link.source;
        group->targets[i] = link.target;
    }
}

/* The documents are rotated by a random amount and cut into equal ranges, with one negative from
 * each. So negatives are distinct, and it takes no search to tell whether a document is one. */
void be_group_begin(const be_grouping *grouping, size_t index, be_random *random, be_group *group) {
    size_t links = grouping->task->links->count, documents = grouping->task->links->documents;
    group->links = (index + 1) * links / grouping->groups - index * links / grouping->groups;
    group->rotation = be_random_below(random, documents);
    for (size_t i = 0; i < grouping->negatives; i++) {
        size_t low = i * documents / grouping->negatives,
               high = (i + 1) * documents / grouping->negatives;
        group->negatives[i] =
            (uint32_t)((group->rotation + low + be_random_below(random, high - low)) % documents);
    }
}

static void mask(const be_grouping *grouping, const be_group *group, size_t document,
                 be_candidates *candidates) {
    size_t documents = grouping->task->links->documents;
    size_t place = document + (document < group->rotation ? documents : 0) - group->rotation;
    size_t negative = ((place + 1) * grouping->negatives - 1) / documents;
    candidates->is_masked[1 + negative] |= group->negatives[negative] == document;
}

size_t be_matching_scratch_size(const be_grouping *grouping) {
    size_t for_words =
        ((grouping->block_words + 1) * BE_DENSE_UNIT + grouping->task->words) * sizeof(float);
    size_t for_candidates = sizeof(be_candidates) + (MOST_BUCKETS + 2) * sizeof(uint32_t) +
                            2 * (grouping->postings + 1) * sizeof(posting) +
                            grouping->links * grouping->negatives * sizeof(be_overlap);
    return be_max(for_words, for_candidates);
}

static float *word_matches_of(be_matching job, size_t block, size_t link) {
    return job.word_matches + (block * job.grouping->links + link) * BE_DENSE_UNIT;
}

/* The matrix has a column for each of the block's negatives, and a row for each word that one of
 * them has. All other words share row 0, whose zeros add nothing. */
void be_match_words(be_matching job, size_t block, void *scratch) {
    const be_ssi_task *task = job.grouping->task;
    float *matrix = scratch;
    uint32_t *places = (uint32_t *)(matrix + (job.grouping->block_words + 1) * BE_DENSE_UNIT),
             rows = 1;
    memset(places, 0, task->words * sizeof *places);
    const uint32_t *negatives = job.group->negatives + block * BE_DENSE_UNIT;
    size_t count = be_min(BE_DENSE_UNIT, job.grouping->negatives - block * BE_DENSE_UNIT);
    for (size_t column = 0; column < count; column++) {
        be_document words = be_corpus_vector(task->corpus, negatives[column]);
        for (size_t i = 0; i < words.length; i++) {
            uint32_t place = places[words.words[i]], is_new = place == 0;
            places[words.words[i]] = place | (rows & -is_new);
            rows += is_new;
        }
    }
    memset(matrix, 0, (size_t)rows * BE_DENSE_UNIT * sizeof *matrix);
    for (size_t column = 0; column < count; column++) {
        be_terms terms = be_corpus_terms(task->corpus, negatives[column]);
        for (size_t i = 0; i < terms.words.length; i++)
            matrix[(size_t)places[terms.words.words[i]] * BE_DENSE_UNIT + column] =
                terms.scale * terms.words.weights[i];
    }
    for (size_t link = job.first; link < job.end; link++) {
        uint32_t query = job.group->queries[link];
        be_document words = be_vectors_get(&task->read, query);
        float *matches =
            memset(word_matches_of(job, block, link), 0, BE_DENSE_UNIT * sizeof(float));
        task->kernels->gather_unfused(matrix, places,
                                      &(be_sparse_op){words.words, words.weights, words.length,
                                                      matches, task->corpus->scales[query], 0});
    }
}

static void stage(inverted_index *index, be_document terms, float least, size_t owner) {
    for (size_t i = 0; i < terms.length; i++) {
        index->staged[index->count] = (posting){terms.words[i], (uint32_t)owner, terms.weights[i]};
        index->count += terms.weights[i] >= least;
    }
}

static void sort_postings(inverted_index *index) {
    size_t buckets = 1;
    while (buckets < be_min(BUCKETS_A_POSTING * index->count, MOST_BUCKETS))
        buckets *= 2;
    index->bucket_mask = (uint32_t)buckets - 1;
    uint32_t *starts = memset(index->starts, 0, (buckets + 2) * sizeof *starts);
    for (size_t i = 0; i < index->count; i++)
        starts[(index->staged[i].term & index->bucket_mask) + 2]++;
    for (size_t bucket = 2; bucket < buckets + 2; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = 0; i < index->count; i++)
        index->sorted[starts[(index->staged[i].term & index->bucket_mask) + 1]++] =
            index->staged[i];
    index->count = 0;
}

/* Adds to the overlap of each owner, which lie `stride` apart. */
static inline __attribute__((always_inline)) void
pass_through(const inverted_index *index, be_document terms, float scale, bool holds_titles,
             be_overlap *overlaps, size_t stride) {
    for (size_t i = 0; i < terms.length; i++) {
        uint32_t term = terms.words[i], bucket = term & index->bucket_mask;
        const posting *end = index->sorted + index->starts[bucket + 1];
        float weight = scale * terms.weights[i];
        for (const posting *one = index->sorted + index->starts[bucket]; one < end; one++) {
            if (one->term != term)
                continue;
            if (holds_titles)
                be_overlap_add_title(&overlaps[one->owner * stride], weight, one->weight);
            else
                overlaps[one->owner * stride].match += one->weight * weight;
        }
    }
}

/* `overlaps` has a row of `count` for each negative. */
static void match_extras(const be_grouping *grouping, const be_group *group,
                         const uint32_t *queries, size_t count, inverted_index *index,
                         be_overlap *overlaps) {
    const be_vectors *extras = &grouping->task->corpus->extra_vectors;
    for (size_t next = 0; next < count;) {
        for (; next < count; next++) {
            be_document query = be_vectors_get(extras, queries[next]);
            if (index->count + query.length > grouping->postings)
                break;
            stage(index, query, grouping->task->drop_read, next);
        }
        sort_postings(index);
        for (size_t i = 0; i < grouping->negatives; i++)
            pass_through(index, be_vectors_get(extras, group->negatives[i]), 1, false,
                         overlaps + i * count, 1);
    }
}

static void match_titles(const be_grouping *grouping, const be_group *group,
                         const uint32_t *queries, size_t count, inverted_index *index,
                         be_overlap *overlaps) {
    const be_corpus *corpus = grouping->task->corpus;
    for (size_t next = 0; next < grouping->negatives;) {
        for (; next < grouping->negatives; next++) {
            be_document title = be_vectors_get(&corpus->headings, group->negatives[next]);
            if (index->count + title.length > grouping->postings)
                break;
            stage(index, title, 0, next);
        }
        sort_postings(index);
        for (size_t i = 0; i < count; i++) {
            be_terms query = be_corpus_terms(corpus, queries[i]);
            pass_through(index, query.words, query.scale, true, overlaps + i, count);
            pass_through(index, query.extras, 1, true, overlaps + i, count);
        }
    }
}

static void set_target(const be_grouping *grouping, const be_group *group, size_t link,
                       be_candidates *candidates) {
    const be_ssi_task *task = grouping->task;
    uint32_t query = group->queries[link], target = group->targets[link];
    be_overlap *overlap = &candidates->overlaps[0];
    *overlap =
        be_overlap_of(task->corpus, be_corpus_terms(task->corpus, query), task->drop_read, target);
    /* The link itself is left out, since a link that is yet to be found does not count either. */
    candidates->popularity[0] = logf(fmaxf(roundf(expf(grouping->popularity[target])) - 1, 1));
    memset(candidates->is_masked, 0, 1 + grouping->negatives);
    mask(grouping, group, query, candidates);
    for (size_t i = task->links->starts[query]; i < task->links->starts[query + 1]; i++)
        mask(grouping, group, task->links->array[i].target, candidates);
}

void be_score_candidates(be_matching job, void *scratch, be_candidates_fn *take, void *user) {
    const be_grouping *grouping = job.grouping;
    const be_group *group = job.group;
    size_t first = job.first, end = job.end, count = end - first;
    be_candidates *candidates = scratch;
    inverted_index index = {.starts = (uint32_t *)(candidates + 1)};
    index.staged = (posting *)(index.starts + MOST_BUCKETS + 2);
    index.sorted = index.staged + grouping->postings + 1;
    be_overlap *overlaps = (be_overlap *)(index.sorted + grouping->postings + 1);
    for (size_t i = 0; i < grouping->negatives; i++)
        for (size_t link = first; link < end; link++)
            overlaps[i * count + link - first] = (be_overlap){
                .match = word_matches_of(job, i / BE_DENSE_UNIT, link)[i % BE_DENSE_UNIT]};
    match_extras(grouping, group, group->queries + first, count, &index, overlaps);
    match_titles(grouping, group, group->queries + first, count, &index, overlaps);
    for (size_t i = 0; i < grouping->negatives; i++)
        candidates->popularity[1 + i] = grouping->popularity[group->negatives[i]];
    for (size_t link = first; link < end; link++) {
        set_target(grouping, group, link, candidates);
        for (size_t i = 0; i < grouping->negatives; i++)
            candidates->overlaps[1 + i] = overlaps[i * count + link - first];
        take(link, candidates, user);
    }
}
