#include "glvq/model.h"

#include <math.h>
#include <string.h>

enum { SAMPLES_AT_ONCE = 48 }; /* No fewer than BE_SIDE_BY_SIDE. */

typedef struct prediction {
    const be_glvq_model *model;
    be_samples samples;
    uint32_t *labels; /* Any of these three may be NULL. */
    float *scores, *distances;
    float *scratch;
    size_t scratch_stride, at_once;
} prediction;

/* Positive if `own` is the nearer. */
static float score_of(double own, double other) {
    double sum = other + own, score = (other - own) / sum;
    return sum > 0 && sum < INFINITY ? (float)score : 0;
}

/* `nearest` has the distance to each class. */
static void classify(const prediction *job, size_t sample, const float *nearest) {
    const be_kernels *kernels = be_kernels_active();
    const be_glvq_model *model = job->model;
    size_t winner = kernels->find_least(nearest, model->classes);
    job->labels[sample] = (uint32_t)winner;
    if (!job->scores)
        return;
    float *scores = job->scores + sample * model->classes, runner_up = INFINITY;
    size_t classes = model->classes;
    for (size_t c = 0; c < classes; c++)
        runner_up = c != winner && nearest[c] < runner_up ? nearest[c] : runner_up;
    double least = nearest[winner];
    for (size_t c = 0; c < classes; c++)
        scores[c] = score_of(nearest[c], least);
    scores[winner] = score_of(least, runner_up);
}

/* These two fill in a row of `nearest` for each sample. */
static void measure_euclidean(const be_glvq_model *model, const float *const *rows, size_t count,
                              float *distances, float *nearest) {
    const be_kernels *kernels = be_kernels_active();
    kernels->distances(&model->weights, rows, count, distances);
    for (size_t i = 0; i < count; i++, distances += be_tile_stride(model->weights.rows)) {
        for (size_t c = 0; c < model->classes; c++) {
            const float *own = distances + model->class_starts[c];
            size_t size = model->class_starts[c + 1] - model->class_starts[c];
            *nearest++ = own[size == 1 ? 0 : kernels->find_least(own, size)];
        }
    }
}

static void measure_in_metric(const be_glvq_model *model, const float *const *rows, size_t count,
                              float *memory, float *nearest) {
    be_metric_search search = be_metric_search_in(&model->metric, memory);
    be_metric_find_nearest(&model->metric, model->class_starts, model->projected, rows, count,
                           &search);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < model->classes; c++)
            *nearest++ = search.distances[c * BE_SIDE_BY_SIDE + i];
}

static be_status predict_some(size_t index, size_t worker, void *user) {
    const prediction *job = user;
    const be_glvq_model *model = job->model;
    size_t first = index * job->at_once, count = be_min(job->at_once, job->samples.count - first);
    float *scaled = job->scratch + worker * job->scratch_stride;
    float *nearest = scaled + SAMPLES_AT_ONCE * model->weights.columns;
    const float *rows[SAMPLES_AT_ONCE] = {0};
    for (size_t i = 0; i < count; i++, scaled += model->weights.columns) {
        be_scaling_apply(&model->scaling, job->samples.values + (first + i) * job->samples.features,
                         scaled);
        rows[i] = scaled;
    }
    (model->metric.kind == BE_RELEVANCE_NONE ? measure_euclidean : measure_in_metric)(
        model, rows, count, nearest + SAMPLES_AT_ONCE * model->classes, nearest);
    if (job->distances)
        memcpy(job->distances + first * model->classes, nearest,
               count * model->classes * sizeof *nearest);
    for (size_t i = 0; job->labels && i < count; i++)
        classify(job, first + i, nearest + i * model->classes);
    return BE_OK;
}

static be_status predict(prediction job, be_team *team, const be_samples *samples) {
    const be_glvq_model *model = job.model;
    BE_TRY(be_glvq_adopt_samples(model, samples, false, &job.samples));
    bool is_euclidean = model->metric.kind == BE_RELEVANCE_NONE;
    size_t working = is_euclidean ? SAMPLES_AT_ONCE * be_tile_stride(model->weights.rows)
                                  : be_metric_search_size(&model->metric);
    job.at_once = is_euclidean ? SAMPLES_AT_ONCE : BE_SIDE_BY_SIDE;
    job.scratch_stride =
        be_round_up(SAMPLES_AT_ONCE * (model->weights.columns + model->classes) + working,
                    BE_APART / sizeof(float));
    job.scratch = be_allocate_untouched(job.scratch_stride * be_team_size(team), sizeof(float));
    if (!job.scratch)
        return BE_ERROR_MEMORY;
    be_status status =
        be_parallel_for(team, be_divide_up(job.samples.count, job.at_once), predict_some, &job);
    free(job.scratch);
    return status;
}

be_status be_glvq_predict(const be_glvq_model *model, be_team *team, const be_samples *samples,
                          uint32_t *labels, float *scores) {
    BE_REQUIRE(model, samples, labels);
    return predict((prediction){.model = model, .labels = labels, .scores = scores}, team, samples);
}

be_status be_glvq_distances(const be_glvq_model *model, be_team *team, const be_samples *samples,
                            float *distances) {
    BE_REQUIRE(model, samples, distances);
    return predict((prediction){.model = model, .distances = distances}, team, samples);
}
