/* Overlaps come from two small inverted indexes. The queries' heavy terms are indexed and each
 * rival's text passes through; the rivals' titles are indexed and each query passes through. */
#include "ssi/group.h"

#include "base/shuffle.h"

#include <string.h>

enum { BUCKETS = 1 << 15, POSTINGS = 1 << 16, FEWEST_GROUPS = 64 };

typedef struct posting {
    uint32_t term, owner;
    float weight;
} posting;

typedef struct small_index {
    uint32_t *starts; /* Of each bucket, and two more. */
    posting *staged, *sorted;
    size_t count;
} small_index;

be_status be_grouping_create(be_grouping *grouping, const be_ssi_task *task) {
    const be_corpus *corpus = task->corpus;
    size_t links =
        be_min(be_round_up(task->links->count / FEWEST_GROUPS + 1, BE_DENSE_UNIT), BE_MOST_LINKS);
    *grouping = (be_grouping){.task = task,
                              .groups = be_divide_up(task->links->count, links),
                              .links = links,
                              .rivals = be_min(BE_MOST_RIVALS, corpus->documents),
                              .postings = POSTINGS};
    for (size_t document = 0; document < corpus->documents; document++) {
        size_t body = be_vectors_get(&task->read, document).length +
                      be_vectors_get(&corpus->extra_vectors, document).length;
        size_t title = be_vectors_get(&corpus->headings, document).length;
        grouping->postings = be_max(grouping->postings, be_max(body, title));
    }
    return be_find_popularity(task->links, &grouping->popularity);
}

/* The documents are turned by a random amount and cut into equal ranges, with one rival from each.
 * So rivals are distinct, and it takes no search to tell whether a document is one. */
void be_group_draw(const be_grouping *grouping, uint64_t seed, uint64_t pass, size_t index,
                   be_random *random, be_group *group) {
    const be_links *links = grouping->task->links;
    be_shuffle order = be_shuffle_make(links->count, seed, pass);
    size_t first = index * links->count / grouping->groups, documents = links->documents;
    group->links = (index + 1) * links->count / grouping->groups - first;
    for (size_t i = 0; i < group->links; i++) {
        be_link link = links->array[be_shuffle_at(&order, first + i)];
        group->queries[i] = link.source;
        group->targets[i] = link.target;
    }
    group->turn = be_random_below(random, documents);
    for (size_t i = 0; i < grouping->rivals; i++) {
        size_t low = i * documents / grouping->rivals,
               high = (i + 1) * documents / grouping->rivals;
        group->rivals[i] =
            (uint32_t)((group->turn + low + be_random_below(random, high - low)) % documents);
    }
}

static void bar(const be_grouping *grouping, const be_group *group, size_t document,
                be_contest *contest) {
    size_t documents = grouping->task->links->documents;
    size_t place = document + (document < group->turn ? documents : 0) - group->turn;
    size_t rival = ((place + 1) * grouping->rivals - 1) / documents;
    contest->is_barred[1 + rival] |= group->rivals[rival] == document;
}

size_t be_group_scratch_size(const be_grouping *grouping) {
    return sizeof(be_contest) + (BUCKETS + 2) * sizeof(uint32_t) +
           2 * (grouping->postings + 1) * sizeof(posting) +
           grouping->links * grouping->rivals * sizeof(be_overlap);
}

static void stage(small_index *index, be_document terms, float scale, float least, size_t owner) {
    for (size_t i = 0; i < terms.length; i++) {
        index->staged[index->count] =
            (posting){terms.words[i], (uint32_t)owner, scale * terms.weights[i]};
        index->count += terms.weights[i] >= least;
    }
}

static void sort_postings(small_index *index) {
    uint32_t *starts = memset(index->starts, 0, (BUCKETS + 2) * sizeof *starts);
    for (size_t i = 0; i < index->count; i++)
        starts[index->staged[i].term % BUCKETS + 2]++;
    for (size_t bucket = 2; bucket < BUCKETS + 2; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = 0; i < index->count; i++)
        index->sorted[starts[index->staged[i].term % BUCKETS + 1]++] = index->staged[i];
    index->count = 0;
}

/* Adds to the overlap of each owner, which lie `stride` apart. */
static inline __attribute__((always_inline)) void
pass_through(const small_index *index, be_document terms, float scale, bool holds_titles,
             be_overlap *overlaps, size_t stride) {
    for (size_t i = 0; i < terms.length; i++) {
        uint32_t term = terms.words[i];
        const posting *end = index->sorted + index->starts[term % BUCKETS + 1];
        float weight = scale * terms.weights[i];
        for (const posting *one = index->sorted + index->starts[term % BUCKETS]; one < end; one++) {
            if (one->term != term)
                continue;
            if (holds_titles)
                be_overlap_add_title(&overlaps[one->owner * stride], weight, one->weight);
            else
                overlaps[one->owner * stride].match += one->weight * weight;
        }
    }
}

/* `overlaps` has a row of `count` for each rival. */
static void match_bodies(const be_grouping *grouping, const be_group *group,
                         const uint32_t *queries, size_t count, small_index *index,
                         be_overlap *overlaps) {
    const be_ssi_task *task = grouping->task;
    for (size_t next = 0; next < count;) {
        for (; next < count; next++) {
            be_terms query = be_corpus_terms(task->corpus, queries[next]);
            query.words = be_vectors_get(&task->read, queries[next]);
            if (index->count + query.words.length + query.extras.length > grouping->postings)
                break;
            stage(index, query.words, query.scale, 0, next);
            stage(index, query.extras, 1, task->drop_read, next);
        }
        sort_postings(index);
        for (size_t i = 0; i < grouping->rivals; i++) {
            be_terms rival = be_corpus_terms(task->corpus, group->rivals[i]);
            pass_through(index, rival.words, rival.scale, false, overlaps + i * count, 1);
            pass_through(index, rival.extras, 1, false, overlaps + i * count, 1);
        }
    }
}

static void match_titles(const be_grouping *grouping, const be_group *group,
                         const uint32_t *queries, size_t count, small_index *index,
                         be_overlap *overlaps) {
    const be_corpus *corpus = grouping->task->corpus;
    for (size_t next = 0; next < grouping->rivals;) {
        for (; next < grouping->rivals; next++) {
            be_document title = be_vectors_get(&corpus->headings, group->rivals[next]);
            if (index->count + title.length > grouping->postings)
                break;
            stage(index, title, 1, 0, next);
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
                       be_contest *contest) {
    const be_ssi_task *task = grouping->task;
    uint32_t query = group->queries[link], target = group->targets[link];
    be_overlap *overlap = &contest->overlaps[0];
    *overlap =
        be_overlap_of(task->corpus, be_corpus_terms(task->corpus, query), task->drop_read, target);
    /* Less the link itself, which a link that is yet to be found does not count either. */
    contest->popularity[0] = logf(fmaxf(roundf(expf(grouping->popularity[target])) - 1, 1));
    memset(contest->is_barred, 0, 1 + grouping->rivals);
    bar(grouping, group, query, contest);
    for (size_t i = task->links->starts[query]; i < task->links->starts[query + 1]; i++)
        bar(grouping, group, task->links->array[i].target, contest);
}

void be_group_meet(const be_grouping *grouping, const be_group *group, size_t first, size_t end,
                   void *scratch, be_contest_fn *take, void *user) {
    size_t count = end - first;
    be_contest *contest = scratch;
    small_index index = {.starts = (uint32_t *)(contest + 1)};
    index.staged = (posting *)(index.starts + BUCKETS + 2);
    index.sorted = index.staged + grouping->postings + 1;
    be_overlap *overlaps = (be_overlap *)(index.sorted + grouping->postings + 1);
    memset(overlaps, 0, count * grouping->rivals * sizeof *overlaps);
    match_bodies(grouping, group, group->queries + first, count, &index, overlaps);
    match_titles(grouping, group, group->queries + first, count, &index, overlaps);
    for (size_t i = 0; i < grouping->rivals; i++)
        contest->popularity[1 + i] = grouping->popularity[group->rivals[i]];
    for (size_t link = first; link < end; link++) {
        set_target(grouping, group, link, contest);
        for (size_t i = 0; i < grouping->rivals; i++)
            contest->overlaps[1 + i] = overlaps[i * count + link - first];
        take(link, contest, user);
    }
}
