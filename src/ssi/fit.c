/* The signals' weights, by Newton's method on the softmax loss.
 *
 * They are fitted first and then held. Trained along with the embeddings, they would shrink as
 * those learn the training links by heart. */
#include "ssi/group.h"

#include <string.h>

enum { SAMPLED_LINKS = 4096, STEPS = 12 };
/* The fit starts from these, and stays near them if the corpus has few links. */
static const double PRIOR[BE_SIGNALS] = {1, 0.8, 0.5, 0.5, 1};
/* Whatever the links say, a search must prefer a document that has its words. */
static const double LEAST[BE_SIGNALS] = {0.25, 0, 0.1, 0, 0};
static const double PRIOR_STRENGTH = 2, LONGEST_STEP = 1, SMALL_STEP = 0.005;

typedef struct sample {
    size_t candidates, links;
    float (*signals)[BE_SIGNALS]; /* For each link's candidates that are not masked. */
    size_t *starts;
} sample;

static void keep_signals(size_t link, const be_candidates *candidates, void *user) {
    (void)link;
    sample *self = user;
    size_t kept = self->starts[self->links];
    for (size_t i = 0; i < self->candidates; i++)
        if (!candidates->is_masked[i])
            be_signals_of(candidates->overlaps[i], candidates->popularity[i],
                          self->signals[kept++]);
    self->starts[++self->links] = kept;
}

/* The Hessian, with the downhill gradient as its last column. */
typedef double equations[BE_SIGNALS][BE_SIGNALS + 1];

static void add_link(const sample *self, size_t link, const double *weights, equations sums) {
    float(*signals)[BE_SIGNALS] = self->signals + self->starts[link];
    size_t count = self->starts[link + 1] - self->starts[link];
    double total = 0, means[BE_SIGNALS] = {0}, products[BE_SIGNALS][BE_SIGNALS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        double leads[BE_SIGNALS], score = 0; /* Each is the candidate's less the target's. */
        for (size_t s = 0; s < BE_SIGNALS; s++)
            score += weights[s] * (leads[s] = signals[i][s] - signals[0][s]);
        double odds = expf((float)(score < 60 ? score : 60));
        total += odds;
        for (size_t s = 0; s < BE_SIGNALS; s++) {
            means[s] += odds * leads[s];
            for (size_t t = 0; t < BE_SIGNALS; t++)
                products[s][t] += odds * leads[s] * leads[t];
        }
    }
    for (size_t s = 0; s < BE_SIGNALS; s++) {
        sums[s][BE_SIGNALS] -= means[s] / total;
        for (size_t t = 0; t < BE_SIGNALS; t++)
            sums[s][t] += products[s][t] / total - means[s] * means[t] / (total * total);
    }
}

/* Leaves the solution in the last column. The matrix is positive definite. */
static void solve(equations sums) {
    for (size_t pivot = 0; pivot < BE_SIGNALS; pivot++) {
        for (size_t row = 0; row < BE_SIGNALS; row++) {
            double factor = row == pivot ? 0 : sums[row][pivot] / sums[pivot][pivot];
            for (size_t column = 0; column <= BE_SIGNALS; column++)
                sums[row][column] -= factor * sums[pivot][column];
        }
    }
    for (size_t row = 0; row < BE_SIGNALS; row++)
        sums[row][BE_SIGNALS] /= sums[row][row];
}

/* Returns the largest change. */
static double improve(const sample *self, double *weights) {
    equations sums = {{0}};
    for (size_t link = 0; link < self->links; link++)
        add_link(self, link, weights, sums);
    for (size_t s = 0; s < BE_SIGNALS; s++) {
        sums[s][BE_SIGNALS] += PRIOR_STRENGTH * (PRIOR[s] - weights[s]);
        bool is_held = weights[s] <= LEAST[s] && sums[s][BE_SIGNALS] < 0;
        sums[s][s] += is_held ? 1e12 : PRIOR_STRENGTH;
    }
    solve(sums);
    double largest = 0;
    for (size_t s = 0; s < BE_SIGNALS; s++)
        largest = fmax(largest, fabs(sums[s][BE_SIGNALS]));
    for (size_t s = 0; s < BE_SIGNALS; s++)
        weights[s] =
            fmax(LEAST[s], weights[s] + sums[s][BE_SIGNALS] / fmax(1, largest / LONGEST_STEP));
    return largest;
}

static be_status draw_sample(const be_grouping *grouping, sample *self, void **scratch) {
    size_t groups = be_min(be_divide_up(SAMPLED_LINKS, grouping->links), grouping->groups);
    BE_TRY(BE_NEW(self->signals, groups * grouping->links * self->candidates));
    BE_TRY(BE_NEW(self->starts, groups * grouping->links + 1));
    size_t blocks = be_negative_blocks(grouping), floats = blocks * grouping->links * BE_DENSE_UNIT;
    if (!(*scratch = be_allocate_untouched(1, floats * sizeof(float) +
                                                  be_matching_scratch_size(grouping))))
        return BE_ERROR_MEMORY;
    float *word_matches = *scratch;
    for (size_t index = 0; index < groups; index++) {
        be_group group;
        be_random random = be_random_stream(BE_DEFAULT_SEED, index);
        be_group_begin(grouping, index, &random, &group);
        be_group_draw_links(grouping, BE_DEFAULT_SEED, 0, index, &group, 0, group.links);
        be_matching job = {grouping, &group, 0, group.links, word_matches};
        for (size_t block = 0; block < blocks; block++)
            be_match_words(job, block, word_matches + floats);
        be_score_candidates(job, word_matches + floats, keep_signals, self);
    }
    return BE_OK;
}

be_status be_fit_signals(const be_grouping *grouping, float weights[BE_SIGNALS]) {
    sample self = {.candidates = 1 + grouping->negatives};
    void *scratch = NULL;
    double fitted[BE_SIGNALS];
    memcpy(fitted, PRIOR, sizeof fitted);
    be_status status = draw_sample(grouping, &self, &scratch);
    for (size_t step = 0; status == BE_OK && step < STEPS; step++)
        if (improve(&self, fitted) < SMALL_STEP)
            break;
    for (size_t s = 0; s < BE_SIGNALS; s++)
        weights[s] = (float)fitted[s];
    free(scratch);
    free(self.signals);
    free(self.starts);
    return status;
}
