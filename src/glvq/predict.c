#include "glvq/model.h"

#include <math.h>

enum { SAMPLES_AT_ONCE = 48 };

typedef struct prediction {
    const be_glvq_model *model;
    be_samples samples;
    uint32_t *labels;
    float *scores;
    float *scratch;
    size_t scratch_stride;
} prediction;

/* `nearest` has room for a distance to each class. */
static void classify(const prediction *job, size_t sample, const float *distances, float *nearest) {
    const be_kernels *kernels = be_kernels_active();
    const be_glvq_model *model = job->model;
    for (size_t c = 0; c < model->classes; c++) {
        const float *own = distances + model->class_starts[c];
        nearest[c] =
            own[kernels->find_least(own, model->class_starts[c + 1] - model->class_starts[c])];
    }
    size_t winner = kernels->find_least(nearest, model->classes);
    job->labels[sample] = (uint32_t)winner;
    if (!job->scores)
        return;
    double runner_up = INFINITY;
    for (size_t c = 0; c < model->classes; c++)
        runner_up = c == winner ? runner_up : fmin(runner_up, nearest[c]);
    for (size_t c = 0; c < model->classes; c++) {
        double other = c == winner ? runner_up : nearest[winner], sum = other + nearest[c];
        job->scores[sample * model->classes + c] =
            sum > 0 && isfinite(sum) ? (float)((other - nearest[c]) / sum) : 0;
    }
}

static be_status predict_some(size_t index, size_t worker, void *user) {
    const prediction *job = user;
    const be_matrix *weights = &job->model->weights;
    size_t first = index * SAMPLES_AT_ONCE, stride = be_tile_stride(weights->rows);
    size_t count = be_min(SAMPLES_AT_ONCE, job->samples.count - first);
    float *scaled = job->scratch + worker * job->scratch_stride;
    float *distances = scaled + SAMPLES_AT_ONCE * weights->columns;
    const float *rows[SAMPLES_AT_ONCE] = {0};
    for (size_t i = 0; i < count; i++, scaled += weights->columns) {
        be_scaling_apply(&job->model->scaling,
                         job->samples.values + (first + i) * job->samples.features, scaled);
        rows[i] = scaled;
    }
    be_kernels_active()->distances(weights, rows, count, distances);
    for (size_t i = 0; i < count; i++)
        classify(job, first + i, distances + i * stride, distances + SAMPLES_AT_ONCE * stride);
    return BE_OK;
}

be_status be_glvq_predict(const be_glvq_model *model, be_team *team, const be_samples *samples,
                          uint32_t *labels, float *scores) {
    BE_REQUIRE(model, samples, labels);
    prediction job = {.model = model, .labels = labels, .scores = scores};
    BE_TRY(be_glvq_adopt_samples(model, samples, false, &job.samples));
    size_t stride = be_tile_stride(model->weights.rows);
    job.scratch_stride = be_round_up(SAMPLES_AT_ONCE * (model->weights.columns + stride) + stride,
                                     BE_APART / sizeof(float));
    job.scratch = be_allocate_untouched(job.scratch_stride * be_team_size(team), sizeof(float));
    if (!job.scratch)
        return BE_ERROR_MEMORY;
    be_status status =
        be_parallel_for(team, be_divide_up(job.samples.count, SAMPLES_AT_ONCE), predict_some, &job);
    free(job.scratch);
    return status;
}
