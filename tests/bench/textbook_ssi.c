/* Trains with the textbook loops, on the product's vectors and validation triples, until a target.
 *
 *     textbook_ssi CORPUS VALID_LINKS SEED TARGET_ACCURACY RATE INITIAL_DEVIATION
 *
 * Prints the JSON keys of `ssi train`, and a `curve` of each epoch's seconds and accuracy.
 * Loading and validating are not timed. */
#include "base/clock.h"
#include "ssi/triples.h"
#include "textbook_loops.h"

#include <besteffort/options.h>
#include <besteffort/random.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { EPOCH_LENGTH = 10000, MOST_EPOCHS = 40 };

typedef struct experiment {
    be_corpus *corpus;
    be_links *held_out;
    float *vectors;
    be_triple *triples;
    size_t triple_count;
    textbook_model model;
} experiment;

static double validate(const experiment *self) {
    const float *vectors = self->vectors;
    for (size_t d = 0; d < self->corpus->documents; d++)
        textbook_embed(&self->model, be_corpus_vector(self->corpus, d),
                       self->vectors + d * DIMENSIONS);
    double wins = 0;
    for (const be_triple *one = self->triples; one < self->triples + self->triple_count; one++)
        wins += textbook_margin(vectors + (size_t)one->query * DIMENSIONS,
                                vectors + (size_t)one->relevant * DIMENSIONS,
                                vectors + (size_t)one->random * DIMENSIONS) > 0;
    return 100 * wins / (double)self->triple_count;
}

static void train(experiment *self, uint64_t seed, double target, float rate, double deviation) {
    const be_corpus *corpus = self->corpus;
    be_random random = be_random_stream(seed, 0);
    for (size_t i = 0; i < be_corpus_words(corpus) * DIMENSIONS; i++) {
        double radius = sqrt(-2 * log(1 - be_random_unit(&random)));
        self->model.words[i] =
            (float)(deviation * radius * cos(2 * M_PI * be_random_unit(&random)));
    }
    double seconds = 0, accuracy = 0;
    int epochs = 0;
    printf("{\"curve\": [");
    for (; epochs < MOST_EPOCHS && accuracy < target; epochs++) {
        double start = be_now();
        for (int i = 0; i < EPOCH_LENGTH; i++) {
            be_link link = corpus->links->array[be_random_below(&random, corpus->links->count)];
            textbook_step(
                &self->model, be_corpus_vector(self->corpus, link.source),
                be_corpus_vector(self->corpus, link.target),
                be_corpus_vector(self->corpus, be_random_below(&random, corpus->documents)), rate);
        }
        seconds += be_now() - start;
        accuracy = validate(self);
        printf("%s[%f, %.2f]", epochs > 0 ? ", " : "", seconds, accuracy);
    }
    printf("], \"epochs\": %d, \"iterations\": %d, \"train_seconds\": %f, \"accuracy\": %.2f}\n",
           epochs, epochs * EPOCH_LENGTH, seconds, accuracy);
}

static be_status load(experiment *self, const char *corpus, const char *links) {
    BE_TRY(be_corpus_open(corpus, &self->corpus));
    BE_TRY(be_links_read(self->corpus, links, BE_UNNUMBERED, &self->held_out));
    BE_TRY(BE_NEW(self->triples, BE_TEST_TRIPLES));
    BE_TRY(be_draw_test_triples(self->corpus, self->held_out, BE_DEFAULT_SEED, self->triples,
                                &self->triple_count));
    BE_TRY(BE_NEW(self->vectors, self->corpus->documents * DIMENSIONS));
    self->model.words = calloc(be_corpus_words(self->corpus) * DIMENSIONS, sizeof(float));
    return self->model.words ? BE_OK : be_fail_memory();
}

int main(int argc, char **argv) {
    static experiment self;
    if (argc != 7 || load(&self, argv[1], argv[2]) != BE_OK) {
        fprintf(stderr, "textbook: %s\n",
                argc == 7 ? be_last_error() : "takes CORPUS LINKS SEED TARGET RATE DEVIATION");
        return EXIT_FAILURE;
    }
    train(&self, strtoull(argv[3], NULL, 10), strtod(argv[4], NULL), strtof(argv[5], NULL),
          strtod(argv[6], NULL));
    return EXIT_SUCCESS;
}
