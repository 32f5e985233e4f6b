/* The negatives' words go into a dense matrix, a block of negatives at a time, and each query
 * gathers its rows. The rarer overlaps come from two small inverted indexes: one of the queries'
 * terms outside the vocabulary, which each negative's pass through, and one of the negatives'
 * titles, which each query passes through. */
#include "ssi/group.h"

#include "base/shuffle.h"
#include "base/sort.h"

#include <string.h>

enum { MOST_BUCKETS = 1 << 15, BUCKETS_A_POSTING = 16, POSTINGS = 1 << 14, FEWEST_GROUPS = 64 };
enum { RUNS_A_GROUP = 64, CHAINS = 4 };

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

be_status be_grouping_create(be_grouping *grouping, const be_ssi_task *task, bool is_plain) {
    const be_corpus *corpus = task->corpus;
    size_t links =
        be_min(be_round_up(task->links->count / FEWEST_GROUPS + 1, BE_DENSE_UNIT), BE_MOST_LINKS);
    *grouping = (be_grouping){.task = task,
                              .groups = be_divide_up(task->links->count, links),
                              .links = links,
                              .run = is_plain ? 1 : be_max(1, links / RUNS_A_GROUP),
                              .negatives = be_min(BE_MOST_NEGATIVES, corpus->documents),
                              .postings = POSTINGS};
    if (!is_plain && grouping->negatives < corpus->documents)
        grouping->popular = grouping->negatives / 2;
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

/* The links that are left over from whole runs keep their places. */
static void draw_links(const be_grouping *grouping, uint64_t seed, uint64_t pass, size_t index,
                       be_group *group) {
    const be_links *links = grouping->task->links;
    size_t run = grouping->run, runs = links->count / run, queries = 0;
    be_shuffle order = be_shuffle_make(runs, seed, pass);
    size_t start = index * links->count / grouping->groups;
    group->links = (index + 1) * links->count / grouping->groups - start;
    for (size_t i = 0, first = 0; i < group->links; i++) {
        size_t dealt = (start + i) / run, within = (start + i) % run;
        if (i == 0 || within == 0)
            first = run * (dealt < runs ? be_shuffle_at(&order, dealt) : dealt);
        be_link link = links->array[first + within];
        if (i == 0 || link.source != group->queries[queries - 1]) {
            group->starts[queries] = (uint32_t)i;
            group->queries[queries++] = link.source;
        }
        group->targets[i] = link.target;
    }
    group->starts[queries] = (uint32_t)group->links;
    group->query_count = queries;
}

/* For the uniform negatives, the documents are rotated by a random amount and cut into equal
 * ranges, with one from each. */
void be_group_draw(const be_grouping *grouping, uint64_t seed, uint64_t pass, size_t index,
                   be_random *random, be_group *group) {
    const be_links *links = grouping->task->links;
    size_t documents = links->documents, uniform = grouping->negatives - grouping->popular;
    size_t rotation = be_random_below(random, documents);
    uint64_t keys[2 * BE_MOST_NEGATIVES];
    for (size_t i = 0; i < uniform; i++) {
        size_t low = i * documents / uniform, high = (i + 1) * documents / uniform;
        keys[i] = (rotation + low + be_random_below(random, high - low)) % documents;
    }
    for (size_t i = uniform; i < grouping->negatives; i++)
        keys[i] = links->array[be_random_below(random, links->count)].target;
    be_sort_keys(keys, keys + BE_MOST_NEGATIVES, grouping->negatives);
    for (size_t i = 0; i < grouping->negatives; i++)
        group->negatives[i] = (uint32_t)keys[i];
    draw_links(grouping, seed, pass, index, group);
}

/* Minus the logarithm of a negative's chance, over what that would be if all were uniform. */
static float correction_of(const be_grouping *grouping, float popularity) {
    const be_links *links = grouping->task->links;
    float share = (float)grouping->popular / (float)grouping->negatives;
    return -logf(1 - share +
                 share * expm1f(popularity) * (float)links->documents / (float)links->count);
}

static void mask(const be_grouping *grouping, const be_group *group, size_t document,
                 be_candidates *candidates) {
    size_t i =
        be_first_at_least((be_document){group->negatives, NULL, grouping->negatives}, document);
    for (; i < grouping->negatives && group->negatives[i] == document; i++)
        candidates->is_masked[i] = true;
}

size_t be_matching_scratch_size(const be_grouping *grouping) {
    size_t for_words =
        ((grouping->block_words + 1) * BE_DENSE_UNIT + 3 * (size_t)grouping->task->words + 2) *
        sizeof(float);
    size_t for_candidates = sizeof(be_candidates) + (MOST_BUCKETS + 2) * sizeof(uint32_t) +
                            2 * (grouping->postings + 1) * sizeof(posting) +
                            grouping->links * grouping->negatives * sizeof(be_overlap);
    return be_max(for_words, for_candidates);
}

static void prefetch_vector(be_document vector) {
    for (size_t i = 0; i < 2 * vector.length; i += BE_CACHE_LINE / sizeof *vector.words)
        __builtin_prefetch(vector.words + i, 0, 2);
}

void be_prefetch_terms(const be_corpus *corpus, size_t document) {
    prefetch_vector(be_corpus_vector(corpus, document));
    prefetch_vector(be_vectors_get(&corpus->extra_vectors, document));
    prefetch_vector(be_vectors_get(&corpus->headings, document));
    __builtin_prefetch(corpus->scales + document);
}

static float *word_matches_of(be_matching job, size_t block, size_t query) {
    return job.word_matches + (block * job.group->query_count + query) * BE_DENSE_UNIT;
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
        prefetch_vector(be_corpus_vector(task->corpus, negatives[be_min(column + 1, count - 1)]));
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
    for (size_t i = job.first; i < job.end; i++) {
        uint32_t query = job.group->queries[i];
        be_document words = be_read_words(task, query, places + task->words);
        float *matches = memset(word_matches_of(job, block, i), 0, BE_DENSE_UNIT * sizeof(float));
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

/* `overlaps` has a row of the negatives for each query. */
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
        for (size_t i = 0; i < grouping->negatives; i++) {
            prefetch_vector(
                be_vectors_get(extras, group->negatives[be_min(i + 2, grouping->negatives - 1)]));
            pass_through(index, be_vectors_get(extras, group->negatives[i]), 1, false, overlaps + i,
                         grouping->negatives);
        }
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
            be_prefetch_terms(corpus, queries[be_min(i + 1, count - 1)]);
            pass_through(index, query.words, query.scale, true, overlaps + i * grouping->negatives,
                         1);
            pass_through(index, query.extras, 1, true, overlaps + i * grouping->negatives, 1);
        }
    }
}

static void mask_known(const be_grouping *grouping, const be_group *group, uint32_t query,
                       be_candidates *candidates) {
    const be_ssi_task *task = grouping->task;
    memset(candidates->is_masked, 0, grouping->negatives);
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
    for (size_t query = first; query < end; query++)
        for (size_t i = 0; i < grouping->negatives; i++)
            overlaps[(query - first) * grouping->negatives + i] = (be_overlap){
                .match = word_matches_of(job, i / BE_DENSE_UNIT, query)[i % BE_DENSE_UNIT]};
    match_extras(grouping, group, group->queries + first, count, &index, overlaps);
    match_titles(grouping, group, group->queries + first, count, &index, overlaps);
    for (size_t i = 0; i < grouping->negatives; i++) {
        candidates->popularity[i] = grouping->popularity[group->negatives[i]];
        candidates->corrections[i] = correction_of(grouping, candidates->popularity[i]);
    }
    for (size_t query = first; query < end; query++) {
        mask_known(grouping, group, group->queries[query], candidates);
        candidates->overlaps = overlaps + (query - first) * grouping->negatives;
        take(query, candidates, user);
    }
}

be_matcher be_matcher_make(const be_ssi_task *task, void *scratch) {
    return (be_matcher){task, memset(scratch, 0, task->words * sizeof(float)), BE_NOT_FOUND};
}

static void set_weights(const be_matcher *matcher, float scale) {
    be_document words = be_vectors_get(&matcher->task->read, matcher->query);
    float least = matcher->task->least_read;
    for (size_t i = 0; i < words.length; i++)
        matcher->weights[words.words[i]] =
            scale * words.weights[i] * (float)(words.weights[i] >= least);
}

be_overlap be_match_pair(be_matcher *matcher, uint32_t query, uint32_t document) {
    const be_corpus *corpus = matcher->task->corpus;
    if (query != matcher->query) {
        if (matcher->query != BE_NOT_FOUND)
            set_weights(matcher, 0);
        matcher->query = query;
        set_weights(matcher, corpus->scales[query]);
    }
    be_document body = be_corpus_vector(corpus, document);
    float sums[CHAINS] = {0};
    size_t i = 0;
    for (; i + CHAINS <= body.length; i += CHAINS)
        for (size_t chain = 0; chain < CHAINS; chain++)
            sums[chain] += matcher->weights[body.words[i + chain]] * body.weights[i + chain];
    for (; i < body.length; i++)
        sums[0] += matcher->weights[body.words[i]] * body.weights[i];
    return be_overlap_complete(
        corpus, be_corpus_terms(corpus, query), matcher->task->drop_read, document,
        corpus->scales[document] * ((sums[0] + sums[1]) + (sums[2] + sums[3])));
}
