/* A linear support vector machine, by stochastic gradient descent on the hinge loss. The model is
 * small, so it trains in lanes.
 *
 *     svm DATA.libsvm [--decay 1e-4] [--mode relaxed] [--threads 4] [--epochs 20] [--rate 0.05] ...
 *     svm DATA.libsvm --study FOLDER [--batch 256,4096,65536] ... */
#include <besteffort/main.h>

static double decay = 1e-4; /* Of the weights that a step touches, so that steps stay sparse. */
static const be_parameter PARAMETERS[] = {{"decay", NULL, &decay, 0, 1}, {0}};

static be_dataset *data;
static double positive;

static float sign_of(size_t sample) {
    return data->labels[sample] == positive ? 1 : -1;
}

static float margin_of(const be_view *view, size_t sample) {
    size_t start = data->starts[sample], length = data->starts[sample + 1] - start;
    return sign_of(sample) *
           be_sparse_dot(view, 0, data->indices + start, data->values + start, length);
}

/* The samples come shuffled, so they are fetched ahead: first a sample's place, then its entries.
 */
static void fetch_ahead(const uint32_t *samples) {
    __builtin_prefetch(&data->starts[samples[BE_LOOKAHEAD]]);
    __builtin_prefetch(&data->labels[samples[BE_LOOKAHEAD]]);
    const size_t *start = &data->starts[samples[BE_LOOKAHEAD / 2]];
    for (size_t entry = start[0] / 16 * 16; entry < start[1] + 15; entry += 16) {
        __builtin_prefetch(&data->indices[entry], 0, 2);
        __builtin_prefetch(&data->values[entry], 0, 2);
    }
}

static be_status descend(const be_view *view, be_span *span) {
    float keep = 1 - span->rate * (float)decay;
    for (size_t i = 0; i < span->count; i++) {
        fetch_ahead(span->items + i);
        size_t sample = span->items[i], start = data->starts[sample];
        span->settled[i] = margin_of(view, sample) >= 1;
        if (!span->settled[i])
            be_sparse_add(view, 0, data->indices + start, data->values + start,
                          data->starts[sample + 1] - start, keep, span->rate * sign_of(sample));
    }
    return BE_OK;
}

static be_status count_right(size_t first, size_t end, double *right, void *run) {
    for (size_t sample = first; sample < end; sample++)
        *right += margin_of(be_run_view(run), sample) > 0;
    return BE_OK;
}

static be_status measure_accuracy(be_run *run, void *user, double *percent) {
    (void)user;
    BE_TRY(be_parallel_reduce(be_run_team(run), data->samples, 1, count_right, run, percent));
    *percent *= 100 / (double)data->samples;
    return BE_OK;
}

static be_status describe(char **files, be_algorithm *svm) {
    BE_TRY(be_dataset_read(files[0], &data));
    BE_TRY(be_dataset_add_constant(data));
    for (size_t sample = 0; sample < data->samples; sample++)
        if (sample == 0 || data->labels[sample] > positive)
            positive = data->labels[sample];
    double mean_square = data->squares / (double)data->samples - 1; /* Less the bias's. */
    if (mean_square < 1e-2 || mean_square > 1e4)
        fputs("svm: the features are far from unit size, so it will learn slowly; scale them\n",
              stderr);
    /* A step moves its sample's margin by the rate times the sample's squared length. */
    *svm = (be_algorithm){.settings = data->digest,
                          .items = data->samples,
                          .tables = {{.rows = data->features, .columns = 1}},
                          .loop = descend,
                          .anneals = true,
                          .evaluate = measure_accuracy,
                          .quality_name = "accuracy",
                          .default_rate = 0.4 * (double)data->samples / data->squares};
    return BE_OK;
}

static void print_weights(be_run *run) {
    for (size_t row = 0; row < data->features; row++)
        printf("%.9g\n", (double)*be_row(be_run_view(run), 0, row));
}

static const char HELP[] =
    "Separates the highest label from the others, and prints the weights, the bias last.\n"
    "--decay shrinks those that a step touches.";

int main(int argc, char **argv) {
    return be_main(
        &(be_program){"svm", "DATA.libsvm", describe, print_weights, HELP, PARAMETERS, NULL}, argc,
        argv);
}
