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

/* For each query: the signals of its targets, and then of its negatives that are not masked. */
typedef struct sample {
    const be_grouping *grouping;
    be_group group; /* That is being added. */
    be_matcher matcher;
    size_t queries;
    float (*signals)[BE_SIGNALS + 1]; /* The last is the correction. */
    size_t *starts, *negative_starts;
} sample;

static void keep_signals(size_t query, const be_candidates *candidates, void *user) {
    sample *self = user;
    const be_group *group = &self->group;
    size_t kept = self->starts[self->queries];
    for (size_t link = group->starts[query]; link < group->starts[query + 1]; link++) {
        be_signals_of(be_match_pair(&self->matcher, group->queries[query], group->targets[link]),
                      be_target_popularity(self->grouping, group->targets[link]),
                      self->signals[kept]);
        self->signals[kept++][BE_SIGNALS] = 0;
    }
    self->negative_starts[self->queries] = kept;
    for (size_t i = 0; i < self->grouping->negatives; i++) {
        be_signals_of(candidates->overlaps[i], candidates->popularity[i], self->signals[kept]);
        self->signals[kept][BE_SIGNALS] = candidates->corrections[i];
        kept += !candidates->is_masked[i];
    }
    self->starts[++self->queries] = kept;
}

/* The Hessian, with the downhill gradient as its last column. */
typedef double equations[BE_SIGNALS][BE_SIGNALS + 1];

/* Sums over some candidates, each weighted by its odds. */
typedef struct moments {
    double total, first[BE_SIGNALS], second[BE_SIGNALS][BE_SIGNALS];
} moments;

static inline void add_candidate(moments *sums, const float *signals, const double *weights) {
    double score = signals[BE_SIGNALS];
    for (size_t s = 0; s < BE_SIGNALS; s++)
        score += weights[s] * signals[s];
    double odds = exp(score); /* The steps are too few and short for it to overflow. */
    sums->total += odds;
    for (size_t s = 0; s < BE_SIGNALS; s++) {
        sums->first[s] += odds * signals[s];
        for (size_t t = 0; t < BE_SIGNALS; t++)
            sums->second[s][t] += odds * signals[s] * signals[t];
    }
}

static void add_query(const sample *self, size_t query, const double *weights, equations sums) {
    moments negatives = {0};
    for (size_t i = self->negative_starts[query]; i < self->starts[query + 1]; i++)
        add_candidate(&negatives, self->signals[i], weights);
    for (size_t target = self->starts[query]; target < self->negative_starts[query]; target++) {
        moments all = negatives;
        add_candidate(&all, self->signals[target], weights);
        for (size_t s = 0; s < BE_SIGNALS; s++) {
            double mean = all.first[s] / all.total;
            sums[s][BE_SIGNALS] += self->signals[target][s] - mean;
            for (size_t t = 0; t < BE_SIGNALS; t++)
                sums[s][t] += (all.second[s][t] - mean * all.first[t]) / all.total;
        }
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
    for (size_t query = 0; query < self->queries; query++)
        add_query(self, query, weights, sums);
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
    size_t most_queries = groups * grouping->links, blocks = be_negative_blocks(grouping);
    size_t floats = blocks * grouping->links * BE_DENSE_UNIT + be_padded(grouping->task->words);
    BE_TRY(BE_NEW(self->starts, 2 * most_queries + 1));
    self->negative_starts = self->starts + most_queries + 1;
    self->signals =
        be_allocate_untouched(most_queries * (1 + grouping->negatives), sizeof *self->signals);
    *scratch =
        be_allocate_untouched(1, floats * sizeof(float) + be_matching_scratch_size(grouping));
    if (!self->signals || !*scratch)
        return BE_ERROR_MEMORY;
    float *word_matches = (float *)*scratch + be_padded(grouping->task->words),
          *rest = (float *)*scratch + floats;
    self->matcher = be_matcher_make(grouping->task, *scratch);
    for (size_t index = 0; index < groups; index++) {
        be_random random = be_random_stream(BE_DEFAULT_SEED, index);
        be_group_draw(grouping, BE_DEFAULT_SEED, 0, index, &random, &self->group);
        be_matching job = {grouping, &self->group, 0, self->group.query_count, word_matches};
        for (size_t block = 0; block < blocks; block++)
            be_match_words(job, block, rest);
        be_score_candidates(job, rest, keep_signals, self);
    }
    return BE_OK;
}

be_status be_fit_signals(const be_grouping *grouping, float weights[BE_SIGNALS]) {
    sample self = {.grouping = grouping};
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
