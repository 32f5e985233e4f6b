/* A linear support vector machine: stochastic gradient descent on the hinge loss.
 *
 *     svm DATA.libsvm [--mode relaxed] [--threads 4] [--epochs 20] [--rate 0.05] ...
 *     svm DATA.libsvm --study FOLDER [--batch 1,16,256] ...
 *
 * The model has a row for each feature, and a part is a range of rows. The highest label is the
 * positive class. The weights go to standard output, the bias last. */
#include <besteffort/besteffort.h>

#include <stdio.h>
#include <stdlib.h>

enum { PARTS = 8 };
static const float DECAY =
    1e-4F; /* Of the weights that a step touches, so that steps stay sparse. */

typedef struct svm {
    be_dataset *data;
    be_study *study; /* With --study FOLDER or --tune. */
    double positive;
    float *weights; /* A copy, for measuring and printing. */
} svm;

static size_t part_size(const be_dataset *data) {
    return (data->features + PARTS - 1) / PARTS;
}

static float sign_of(const svm *self, size_t sample) {
    return self->data->labels[sample] == self->positive ? 1 : -1;
}

static be_status read_scores(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_dataset *data = ((svm *)view->user)->data;
    for (size_t i = 0; i < count; i++) {
        float *scores = iterations[i]->partials;
        size_t sample = iterations[i]->item;
        for (size_t part = view->first_part; part < view->end_part; part++)
            scores[part] = 0;
        for (size_t e = data->starts[sample]; e < data->starts[sample + 1]; e++) {
            uint32_t row = data->indices[e];
            if (be_owns_row(view, 0, row)) {
                scores[row / part_size(data)] +=
                    data->values[e] * be_load(be_read_begin(view, 0, row));
                be_read_end(view, 0, row);
            }
        }
    }
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const svm *self = view->user;
    const size_t *start = &self->data->starts[iteration->item];
    float score = 0;
    for (size_t part = 0; part < view->parts; part++)
        score += ((float *)iteration->partials)[part];
    iteration->settled = sign_of(self, iteration->item) * score >= 1;
    /* All its features but the bias, which every iteration writes. */
    be_will_write(iteration, self->data->indices + start[0], start[1] - start[0] - 1);
    return BE_OK;
}

static be_status write_steps(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_dataset *data = ((svm *)view->user)->data;
    for (size_t i = 0; i < count; i++) {
        size_t sample = iterations[i]->item, pass = iterations[i]->number / data->samples;
        float rate = (float)view->rate / (float)(pass + 1), sign = sign_of(view->user, sample);
        for (size_t e = data->starts[sample]; e < data->starts[sample + 1]; e++) {
            if (be_owns_row(view, 0, data->indices[e])) {
                float *weight = be_write_begin(view, 0, data->indices[e]), old = be_load(weight);
                be_store(weight, old + rate * (sign * data->values[e] - DECAY * old));
                be_write_end(view, 0, data->indices[e]);
            }
        }
    }
    return BE_OK;
}

static be_status count_right(size_t first, size_t end, double *percent, void *user) {
    const svm *self = user;
    for (size_t sample = first; sample < end; sample++) {
        float score = 0;
        for (size_t e = self->data->starts[sample]; e < self->data->starts[sample + 1]; e++)
            score += self->weights[self->data->indices[e]] * self->data->values[e];
        *percent += sign_of(self, sample) * score > 0 ? 100 / (double)self->data->samples : 0;
    }
    return BE_OK;
}

static be_status evaluate(be_run *run, void *user, double *accuracy) {
    svm *self = user;
    BE_TRY(be_run_read_table(run, 0, self->weights));
    return be_parallel_reduce(be_run_team(run), self->data->samples, 1, count_right, self,
                              accuracy);
}

static be_status train(svm *self, be_run **run, int argc, char **argv) {
    be_options options;
    be_options_init(&options, sizeof options);
    BE_TRY(be_study_parse(&argc, argv, &self->study));
    BE_TRY(be_options_parse(&options, &argc, argv));
    if (argc != 2)
        return be_fail(BE_ERROR_ARGUMENT, "usage: svm DATA.libsvm [--OPTION VALUE]...");
    BE_TRY(be_dataset_read(argv[1], &self->data));
    BE_TRY(be_dataset_add_constant(self->data));
    size_t rows = self->data->features;
    for (size_t sample = 0; sample < self->data->samples; sample++)
        if (sample == 0 || self->data->labels[sample] > self->positive)
            self->positive = self->data->labels[sample];
    self->weights = calloc(rows, sizeof *self->weights);
    if (!self->weights)
        return be_fail(BE_ERROR_MEMORY, "out of memory");
    be_algorithm algorithm = {.size = sizeof algorithm,
                              .name = "svm",
                              .user = self,
                              .settings = self->data->digest,
                              .items = self->data->samples,
                              .tables = {{rows, 1, BE_SPLIT_ROWS, part_size(self->data)}},
                              .partial_size = sizeof(float),
                              .read = read_scores,
                              .decide = decide,
                              .write = write_steps,
                              .evaluate = evaluate,
                              .quality_name = "accuracy",
                              .default_rate = 0.1};
    if (self->study)
        return be_study_run(self->study,
                            &(be_subject){sizeof(be_subject), .algorithm = &algorithm});
    BE_TRY(be_run_create(&algorithm, &options, run));
    BE_TRY(be_run_converge(*run));
    BE_TRY(be_run_read_table(*run, 0, self->weights));
    if (be_rank() > 0) /* With --backend mpi, one rank answers for all. */
        return BE_OK;
    for (size_t row = 0; row < rows; row++)
        printf("%.9g\n", (double)self->weights[row]);
    fprintf(stderr, "%s\n", be_run_summary(*run));
    return BE_OK;
}

int main(int argc, char **argv) {
    svm self = {0};
    be_run *run = NULL;
    be_status status = train(&self, &run, argc, argv);
    if (status != BE_OK)
        fprintf(stderr, "svm: %s\n", be_last_error());
    else if (self.study)
        puts(be_study_conclusion(self.study));
    be_study_destroy(self.study);
    be_run_destroy(run);
    be_dataset_destroy(self.data);
    free(self.weights);
    return status == BE_OK ? 0 : 1;
}
