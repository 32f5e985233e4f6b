/* Word vectors by skip-gram with negative sampling (Mikolov et al.), on strata: a word and one of
 * its neighbours are a cell, and the negatives are the neighbours of other cells in its block.
 *
 *     skipgram TEXT [--dim 128] [--window 5] [--negative 5] [--min-count 5] [--sample 1e-4] ... */
#include <besteffort/main.h>

#include <math.h>
#include <stdlib.h>

enum { WORDS, CONTEXTS };         /* Tables. */
enum { LOSSES = 0, SAMPLES = 2 }; /* Counters: each of true pairs, and then of negatives. */
enum { MOST_NEGATIVES = 63, SHARERS = 8 };
enum { UNIT = 1024 }; /* Counters are whole numbers. */

static size_t dimensions = 128, window = 5, negatives = 5, min_count = 5;
static double sample = 1e-4;
static const be_parameter PARAMETERS[] = {{"dim", &dimensions, NULL, 1, 4096},
                                          {"window", &window, NULL, 1, 100},
                                          {"negative", &negatives, NULL, 1, MOST_NEGATIVES},
                                          {"min-count", &min_count, NULL, 1, 1e9},
                                          {"sample", NULL, &sample, 0, 1},
                                          {0}};

static be_sentences *text;
static float *chances; /* That each word is kept, which is low for a common one. */

static be_status initialize(const be_view *view) {
    be_randomize_table(view, WORDS, 0, 1 / (double)dimensions);
    return BE_OK;
}

static size_t list_pairs(void *user, size_t sentence, be_random *random, be_cell *pairs) {
    (void)user;
    uint32_t words[BE_MAX_SENTENCE];
    size_t length = 0, count = 0;
    for (size_t i = text->starts[sentence]; i < text->starts[sentence + 1]; i++) {
        words[length] = text->tokens[i];
        length += be_random_unit(random) < chances[text->tokens[i]];
    }
    for (size_t i = 0; i < length; i++) {
        size_t reach = 1 + be_random_below(random, window);
        for (size_t j = i > reach ? i - reach : 0; j <= i + reach && j < length; j++)
            if (j != i)
                pairs[count++] = (be_cell){{words[j], words[i]}, 1};
    }
    return count;
}

/* A few pairs in a row share their negatives (Ji et al.), which then stay in the nearest cache. */
static be_status descend(const be_view *view, be_span *span) {
    be_cell others[1 + MOST_NEGATIVES] = {0};
    float *contexts[1 + MOST_NEGATIVES] = {0}, errors[1 + MOST_NEGATIVES],
                        steps[1 + MOST_NEGATIVES];
    for (size_t i = 0; i < span->count; i++) {
        for (size_t n = 1; i % SHARERS == 0 && n <= negatives; n++) {
            others[n] = span->block[be_random_below(&span->random, span->block_size)];
            contexts[n] = be_row(view, CONTEXTS, others[n].rows[CONTEXTS]);
        }
        be_cell pair = be_span_cell(view, span, i);
        float *word = be_row(view, WORDS, pair.rows[WORDS]);
        contexts[0] = be_row(view, CONTEXTS, pair.rows[CONTEXTS]);
        be_vector_sigmoids(word, contexts, 1 + negatives, dimensions, errors);
        steps[0] = -span->rate * (errors[0] -= 1);
        for (size_t n = 1; n <= negatives; n++) { /* A true neighbour is no negative. */
            if (contexts[n] == contexts[0] || others[n].rows[WORDS] == pair.rows[WORDS])
                errors[n] = 0;
            steps[n] = -span->rate * errors[n];
        }
        be_vector_cross_add_many(word, contexts, steps, 1 + negatives, dimensions);
        span->settled[i] = errors[0] > -0.1F;
        if (be_random_below(&span->random, 32) > 0) /* Logarithms are slow, so they are sampled. */
            continue;
        for (size_t n = 0; n <= negatives; n++) {
            span->counters[LOSSES + (n > 0)] +=
                (uint64_t)(0.5F - UNIT * logf(1.000001F - fabsf(errors[n])));
            span->counters[SAMPLES + (n > 0)] += n == 0 || errors[n] > 0;
        }
    }
    return BE_OK;
}

/* A pair's mean loss since the last call, whose totals the run's global state keeps. */
static be_status measure_loss(be_run *run, void *user, double *loss) {
    (void)user;
    uint64_t *before = be_run_global(run);
    const uint64_t *now = be_run_progress(run)->counters;
    *loss = 0;
    for (size_t kind = 0; kind < 2; kind++) {
        double samples = (double)(now[SAMPLES + kind] - before[SAMPLES + kind]);
        double sum = (double)(now[LOSSES + kind] - before[LOSSES + kind]) / UNIT;
        *loss += (kind ? (double)negatives : 1) * (samples > 0 ? sum / samples : log(2));
    }
    memcpy(before, now, BE_MAX_COUNTERS * sizeof *now);
    return BE_OK;
}

static be_status describe(char **files, be_algorithm *skipgram) {
    BE_TRY(be_sentences_read(files[0], min_count, &text));
    if (text->starts[text->count] == text->count)
        return be_fail(BE_ERROR_INPUT, "%s: no line has two words that are kept", files[0]);
    if (!(chances = calloc(text->words, sizeof *chances)))
        return be_fail(BE_ERROR_MEMORY, "out of memory");
    double kept = 0, threshold = sample * (double)text->starts[text->count];
    for (size_t word = 0; word < text->words; word++) {
        double ratio = sample > 0 ? threshold / (double)text->frequencies[word] : 1;
        chances[word] = (float)fmin(sqrt(ratio) + ratio, 1);
        kept += chances[word] * (double)text->frequencies[word];
    }
    *skipgram = (be_algorithm){.settings = text->digest,
                               .items = text->count,
                               .list_cells = list_pairs,
                               .most_cells = 2 * window * BE_MAX_SENTENCE,
                               .cells_an_epoch = (size_t)kept * (window + 1),
                               .tables = {{.rows = text->words, .columns = dimensions},
                                          {.rows = text->words, .columns = dimensions}},
                               .global_size = BE_MAX_COUNTERS * sizeof(uint64_t),
                               .initialize = initialize,
                               .loop = descend,
                               .anneals = true,
                               .evaluate = measure_loss,
                               .quality_name = "loss",
                               .lower_is_better = true,
                               .default_epochs = 5,
                               .default_rate = 0.025};
    return BE_OK;
}

static void print_vectors(be_run *run) {
    printf("%zu %zu\n", text->words, dimensions);
    for (size_t word = 0; word < text->words; word++) {
        fputs(text->spellings[word], stdout);
        be_print_row(run, WORDS, word, ' ');
    }
}

static const char HELP[] =
    "Learns from a sentence a line, and prints vectors in word2vec's text format.\n"
    "Words commoner than --sample are thinned out.";

int main(int argc, char **argv) {
    return be_main(
        &(be_program){"skipgram", "TEXT", describe, print_vectors, HELP, PARAMETERS, NULL}, argc,
        argv);
}
