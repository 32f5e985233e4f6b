/* Contextual Re-Ranking (Pedronette and Torres): the near cells of each context image vote.
 *
 * Exact votes are not sent but collected: a row's owner looks up every image that speaks of its
 * item. That takes no lock and no matrix of votes. Racy votes are sent, as Pisani et al. do. */
#include "rerank/context_images.h"

typedef struct voter {
    be_context_images images;
    be_mentions heads;
} voter;

typedef struct step {
    const be_ranking *ranking;
    const be_update *update;
    voter *voters;
    uint64_t *racy_votes;
} step;

/* Where one row's votes go. */
typedef struct tally {
    uint64_t *votes;
    const uint32_t *places;    /* Collecting for kept lists: each item's slot + 1, or 0. */
    const be_ranking *ranking; /* Sending. */
    size_t row;
} tally;

static inline __attribute__((always_inline)) void vote(tally box, uint32_t item, uint64_t amount) {
    if (!box.ranking) {
        box.votes[box.places ? box.places[item] : item + 1] += amount;
        return;
    }
    uint32_t slot = be_slot_of(box.ranking, box.row, item);
    if (slot == BE_NO_SLOT)
        return;
    uint64_t *sum = &box.votes[box.row * box.ranking->length + slot];
    __atomic_store_n(sum, __atomic_load_n(sum, __ATOMIC_RELAXED) + amount, __ATOMIC_RELAXED);
}

/* What the item of row x gets. */
static inline __attribute__((always_inline)) void
vote_by_cells(tally box, const be_context_images *images, size_t query, size_t rank, size_t x) {
    const uint32_t *columns = be_head_of(images, be_head_of(images, query)[rank]);
    const uint32_t *bits =
        images->near + (be_image_number(images, query, rank) * images->side + x) * images->words;
    const uint32_t *quarters = images->quarter_votes + x * images->side;
    uint64_t weight = 4 * (images->neighbors - rank + 1);
    for (size_t word = 0, words = images->words; word < words; word++) {
        for (uint32_t near = bits[word]; near; near &= near - 1) {
            size_t y = 32 * word + (size_t)__builtin_ctz(near);
            vote(box, columns[y], weight * quarters[y]);
        }
    }
}

/* What the query and its neighbour each get. */
static inline __attribute__((always_inline)) void
vote_by_sums(tally box, const be_context_images *images, size_t query, size_t rank) {
    const uint32_t *rows = be_head_of(images, query), *columns = be_head_of(images, rows[rank]);
    size_t side = images->side;
    const uint32_t *sums = images->sums + be_image_number(images, query, rank) * 2 * side;
    uint64_t weight = images->neighbors - rank + 1;
    for (size_t i = 0; i < side; i++) {
        vote(box, rows[i], weight * sums[i]);
        vote(box, columns[i], weight * sums[side + i]);
    }
}

static inline __attribute__((always_inline)) void collect(tally box, const voter *from,
                                                          size_t item) {
    const be_context_images *images = &from->images;
    for (size_t rank = 1; rank <= images->neighbors; rank++)
        vote_by_sums(box, images, item, rank);
    for (size_t i = from->heads.starts[item]; i < from->heads.starts[item + 1]; i++) {
        be_mention at = from->heads.mentions[i];
        if (at.position >= 1 && at.position <= images->neighbors)
            vote_by_sums(box, images, at.list, at.position);
        for (size_t rank = 1; at.position < images->side && rank <= images->neighbors; rank++)
            vote_by_cells(box, images, at.list, rank, at.position);
    }
}

/* Leaves the votes at zero. `voted` has room for the row's slots. */
static void convert_votes(const step *job, size_t row, uint64_t *votes, uint32_t *voted) {
    size_t length = job->ranking->length, count = 0;
    const float *distances = job->ranking->distances + row * length;
    float *updated = job->ranking->updated + row * length, largest = job->update->largest_distance;
    for (size_t slot = 0; slot < length; slot++)
        updated[slot] = 1 + distances[slot] / largest;
    for (uint32_t slot = 0; slot < length; slot++) {
        voted[count] = slot;
        count += votes[slot] > 0;
    }
    for (const uint32_t *slot = voted; slot < voted + count; slot++) {
        updated[*slot] = 2 / (1 + (float)(int64_t)votes[*slot] / (1 << BE_VOTE_BITS));
        votes[*slot] = 0;
    }
}

static be_status count_rows(size_t first, size_t end, void *scratch, void *user) {
    const step *job = user;
    size_t length = job->ranking->length;
    uint64_t *votes = scratch;
    uint32_t *places = (uint32_t *)(votes + length + 1), *voted = places + job->ranking->items;
    for (size_t i = first; i < end; i++) {
        size_t row = job->voters->images.tour[i];
        if (job->racy_votes) {
            convert_votes(job, row, job->racy_votes + row * length, voted);
            continue;
        }
        const uint32_t *members =
            job->ranking->members ? job->ranking->members + row * length : NULL;
        for (uint32_t slot = 0; members && slot < length; slot++)
            places[members[slot]] = slot + 1;
        for (const voter *from = job->voters; from < job->voters + job->update->voter_count;
             from++) {
            if (members)
                collect((tally){.votes = votes, .places = places}, from, row);
            else
                collect((tally){.votes = votes}, from, row);
        }
        for (size_t slot = 0; members && slot < length; slot++)
            places[members[slot]] = 0;
        convert_votes(job, row, votes + 1, voted);
    }
    return BE_OK;
}

static be_status send_votes(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const step *job = user;
    for (const voter *from = job->voters; from < job->voters + job->update->voter_count; from++) {
        const be_context_images *images = &from->images;
        for (size_t query = first; query < end; query++) {
            const uint32_t *rows = be_list_of(images->ranking, query);
            for (size_t rank = 1; rank <= images->neighbors; rank++) {
                vote_by_sums((tally){job->racy_votes, NULL, job->ranking, query}, images, query,
                             rank);
                vote_by_sums((tally){job->racy_votes, NULL, job->ranking, rows[rank]}, images,
                             query, rank);
                for (size_t x = 0; x < images->side; x++)
                    vote_by_cells((tally){job->racy_votes, NULL, job->ranking, rows[x]}, images,
                                  query, rank, x);
            }
        }
    }
    return BE_OK;
}

static be_status run(step *job, be_team *team) {
    const be_update *update = job->update;
    size_t items = job->ranking->items, length = job->ranking->length;
    for (size_t i = 0; i < update->voter_count; i++) {
        BE_TRY(be_context_images_create(&job->voters[i].images, &update->voters[i], update, team));
        if (!update->options.racy_votes)
            BE_TRY(be_mentions_create(&job->voters[i].heads, &update->voters[i],
                                      be_max(update->options.context, update->neighbors + 1)));
    }
    if (update->options.racy_votes) {
        BE_TRY(BE_NEW(job->racy_votes, items * length));
        BE_TRY(be_for_rows(team, items, 0, send_votes, job));
    }
    return be_for_rows(team, items,
                       (length + 1) * sizeof(uint64_t) + (items + length) * sizeof(uint32_t),
                       count_rows, job);
}

be_status be_update_contextual(be_team *team, be_ranking *ranking, const be_update *update) {
    step job = {.ranking = ranking, .update = update};
    BE_TRY(BE_NEW(job.voters, update->voter_count));
    be_status status = run(&job, team);
    for (voter *one = job.voters; one < job.voters + update->voter_count; one++) {
        be_context_images_free(&one->images);
        free(one->heads.starts);
        free(one->heads.mentions);
    }
    free(job.voters);
    free(job.racy_votes);
    return status;
}
