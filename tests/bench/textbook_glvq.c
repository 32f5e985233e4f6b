/* Trains 64 prototypes a class with the textbook loops, on a table of two classes.
 *
 *     textbook_glvq TABLE SEED */
#include "base/clock.h"
#include "base/memory.h"
#include "textbook_loops.h"

#include <besteffort/random.h>
#include <besteffort/samples.h>

#include <stdio.h>
#include <string.h>

enum { ITERATIONS = 100000 };

int main(int argc, char **argv) {
    static textbook_prototypes model;
    be_samples *table = NULL;
    be_samples_recipe recipe = {.size = sizeof recipe, .path = argc == 3 ? argv[1] : NULL};
    if (be_samples_read(&recipe, &table) != BE_OK || table->features != FEATURES ||
        table->classes != 2) {
        fprintf(stderr, "textbook_glvq takes a table from 'eyes crop', and a seed\n");
        return EXIT_FAILURE;
    }
    be_random random = be_random_stream(strtoull(argv[2], NULL, 10), 0);
    for (size_t row = 0; row < PROTOTYPES;) {
        size_t sample = be_random_below(&random, table->count);
        if (table->labels[sample] == row / (PROTOTYPES / 2))
            memcpy(model.rows[row++], table->values + sample * FEATURES, sizeof *model.rows);
    }
    double start = be_now();
    for (int i = 0; i < ITERATIONS; i++) {
        size_t sample = be_random_below(&random, table->count);
        textbook_glvq_step(&model, table->values + sample * FEATURES, (int)table->labels[sample],
                           0.025F * (1 - (float)i / ITERATIONS));
    }
    printf("{\"iterations\": %d, \"train_seconds\": %f}\n", ITERATIONS, be_now() - start);
    be_samples_destroy(table);
    return EXIT_SUCCESS;
}
