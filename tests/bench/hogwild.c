/* Plain racing loops with prefetching (Niu et al.'s Hogwild), to time the templates against. They
 * have the templates' rates and starting weights. Their data is shuffled before the clock starts.
 *
 *     hogwild mf EPOCHS SEED TRAIN TEST
 *     hogwild svm EPOCHS SEED DATA.libsvm
 *
 * OMP_NUM_THREADS sets the threads. */
#include "base/clock.h"
#include "base/memory.h"

#include <besteffort/besteffort.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { RANK = 64, AHEAD = 8, LINE = 16 };

typedef float factors[RANK];

static void *allocate(size_t count, size_t size) {
    void *block = be_allocate(count, size);
    if (!block)
        exit(EXIT_FAILURE);
    return block;
}

/* It ends in zeros, for looking ahead. */
static uint32_t *shuffled(size_t count, be_random *random) {
    uint32_t *order = allocate(count + AHEAD, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        size_t other = be_random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static void report(size_t iterations, double seconds, const char *quality_name, double quality) {
    printf("{\"iterations\": %zu, \"train_seconds\": %f, \"%s\": %f}\n", iterations, seconds,
           quality_name, quality);
}

static inline float dot(const float *restrict user, const float *restrict item) {
    float sum = 0;
    for (int k = 0; k < RANK; k++)
        sum += user[k] * item[k];
    return sum;
}

static inline void descend(float *restrict user, float *restrict item, float rating, float rate) {
    float step = rate * (rating - dot(user, item)), keep = 1 - rate * 0.1F;
    for (int k = 0; k < RANK; k++) {
        float old = user[k];
        user[k] = keep * old + step * item[k];
        item[k] = keep * item[k] + step * old;
    }
}

static void factorise(const be_ratings *train, const be_ratings *test, size_t epochs,
                      be_random random) {
    size_t count = train->count;
    uint32_t *order = shuffled(count, &random);
    be_cell *cells = allocate(count + AHEAD, sizeof *cells);
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += (cells[i] = train->cells[order[i]]).value / (double)count;
    factors *tables[2];
    for (size_t side = 0; side < 2; side++) {
        size_t rows = be_max(train->rows[side], test->rows[side]);
        tables[side] = allocate(rows, sizeof(factors));
        for (size_t i = 0; i < rows * RANK; i++)
            tables[side][i / RANK][i % RANK] =
                (float)((sqrt(mean) + 0.4 * (be_random_unit(&random) - 0.5)) / sqrt(RANK));
    }
    factors *users = tables[0], *items = tables[1];
    double start = be_now();
    for (size_t epoch = 0; epoch < epochs; epoch++) {
        float rate = 0.04F * (1 - ((float)epoch + 0.5F) / (float)epochs);
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < count; i++) {
            for (int k = 0; k < RANK; k += LINE) {
                __builtin_prefetch(&users[cells[i + AHEAD].rows[0]][k], 1);
                __builtin_prefetch(&items[cells[i + AHEAD].rows[1]][k], 1);
            }
            descend(users[cells[i].rows[0]], items[cells[i].rows[1]], cells[i].value, rate);
        }
    }
    double seconds = be_now() - start;
    for (const be_cell *cell = test->cells; cell < test->cells + test->count; cell++)
        squares += pow(cell->value - dot(users[cell->rows[0]], items[cell->rows[1]]), 2);
    report(epochs * count, seconds, "rmse", sqrt(squares / (double)test->count));
    free(users);
    free(items);
    free(cells);
    free(order);
}

static inline float score(const be_dataset *data, const float *weights, size_t sample) {
    float sum = 0;
    for (size_t e = data->starts[sample]; e < data->starts[sample + 1]; e++)
        sum += weights[data->indices[e]] * data->values[e];
    return sum;
}

static void separate(const be_dataset *data, size_t epochs, be_random random) {
    size_t count = data->samples, right = 0;
    uint32_t *order = shuffled(count, &random);
    float *weights = allocate(data->features, sizeof *weights);
    double squares = 0;
    for (size_t e = 0; e < data->starts[count]; e++)
        squares += (double)data->values[e] * data->values[e];
    double start = be_now();
    for (size_t epoch = 0; epoch < epochs; epoch++) {
        float rate =
            (float)(0.4 * (double)count / squares * (1 - ((double)epoch + 0.5) / (double)epochs));
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&data->starts[order[i + AHEAD]]);
            __builtin_prefetch(&data->labels[order[i + AHEAD]]);
            const size_t *later = &data->starts[order[i + AHEAD / 2]];
            for (size_t e = later[0] / LINE * LINE; e < later[1] + LINE - 1; e += LINE) {
                __builtin_prefetch(&data->indices[e], 0, 2);
                __builtin_prefetch(&data->values[e], 0, 2);
            }
            size_t sample = order[i];
            float sign = data->labels[sample] > 0 ? 1 : -1;
            if (sign * score(data, weights, sample) < 1)
                for (size_t e = data->starts[sample]; e < data->starts[sample + 1]; e++)
                    weights[data->indices[e]] +=
                        rate * (sign * data->values[e] - 1e-4F * weights[data->indices[e]]);
        }
    }
    double seconds = be_now() - start;
    for (size_t sample = 0; sample < count; sample++)
        right += (data->labels[sample] > 0) == (score(data, weights, sample) > 0);
    report(epochs * count, seconds, "accuracy", 100 * (double)right / (double)count);
    free(weights);
    free(order);
}

static be_status run(int argc, char **argv) {
    if (argc < 5 || argc != (strcmp(argv[1], "mf") == 0 ? 6 : 5))
        return be_fail(BE_ERROR_ARGUMENT, "it takes mf or svm, the epochs, a seed and the data");
    size_t epochs = strtoull(argv[2], NULL, 10);
    be_random random = be_random_stream(strtoull(argv[3], NULL, 10), 0);
    static be_ratings *train, *test;
    static be_dataset *data;
    if (argc == 6) {
        BE_TRY(be_ratings_read(argv[4], &train));
        BE_TRY(be_ratings_read(argv[5], &test));
        factorise(train, test, epochs, random);
        return BE_OK;
    }
    BE_TRY(be_dataset_read(argv[4], &data));
    BE_TRY(be_dataset_add_constant(data));
    separate(data, epochs, random);
    return BE_OK;
}

int main(int argc, char **argv) {
    if (run(argc, argv) == BE_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "hogwild: %s\n", be_last_error());
    return EXIT_FAILURE;
}
