#include "glvq/trainer.h"

#include "glvq/neighbours.h"

#include <math.h>
#include <string.h>

enum { MOST_DEFAULT_RANK = 128, CLOSENESS_SAMPLES = 128 };
static const double DEFAULT_STEEPNESS = 7;
/* A wide margin guards against having few samples. With plenty, it pays to shift the sigmoid
 * towards the mistakes. docs/benchmarks.md has the comparison. */
enum { PLENTY_OF_SAMPLES = 1 << 15 };
static const float OFFSET_FOR_PLENTY = 0.4F;

static be_status sort_by_class(be_glvq_trainer *self) {
    const be_samples *samples = &self->samples;
    if (!samples->labels || samples->count == 0 || samples->count > UINT32_MAX)
        return BE_FAIL(BE_ERROR_INPUT, "training needs labelled samples, up to 4 billion");
    BE_TRY(BE_NEW(self->member_starts, samples->classes + 2));
    BE_TRY(BE_NEW(self->members, samples->count));
    size_t *next = self->member_starts + 1, present = 0;
    for (size_t i = 0; i < samples->count; i++)
        present += next[samples->labels[i] + 1]++ == 0;
    if (present < 2)
        return BE_FAIL(BE_ERROR_INPUT, "every sample is of the class '%s'; training needs two",
                       samples->class_names[samples->labels[0]]);
    for (size_t c = 0; c < samples->classes; c++)
        next[c + 1] += next[c];
    for (uint32_t i = 0; i < samples->count; i++)
        self->members[next[samples->labels[i]]++] = i;
    return BE_OK;
}

static be_status take_given_prototypes(be_glvq_trainer *self) {
    be_glvq_model *model = self->model;
    be_samples start;
    BE_TRY(be_glvq_adopt_samples(model, self->options.start, true, &start));
    if (start.count > BE_GLVQ_MAX_PROTOTYPES)
        return BE_FAIL(BE_ERROR_INPUT, "a model has at most %d prototypes", BE_GLVQ_MAX_PROTOTYPES);
    model->class_starts[model->classes] = (uint32_t)start.count;
    BE_TRY(be_glvq_model_allocate(model));
    uint32_t row = 0;
    for (size_t c = 0; c < model->classes; c++) {
        for (size_t i = 0; i < start.count; i++)
            if (start.labels[i] == c)
                be_scaling_apply(&model->scaling, start.values + i * start.features,
                                 model->weights.values + row++ * model->weights.stride);
        if (row == model->class_starts[c])
            return BE_FAIL(BE_ERROR_INPUT, "the starting prototypes have none of the class '%s'",
                           start.class_names[c]);
        model->class_starts[c + 1] = row;
    }
    return BE_OK;
}

static be_status copy_initial_model(be_glvq_trainer *self) {
    const be_glvq_model *from = self->options.initial;
    be_glvq_model *model = self->model;
    be_samples checked;
    BE_TRY(be_glvq_adopt_samples(from, &self->samples, true, &checked));
    be_scaling_copy(&model->scaling, &from->scaling);
    memcpy(model->class_starts, from->class_starts, (model->classes + 1) * sizeof(uint32_t));
    BE_TRY(be_glvq_model_allocate(model));
    memcpy(model->weights.values, from->weights.values,
           from->weights.rows * from->weights.stride * sizeof(float));
    return BE_OK;
}

static be_status start_model(be_glvq_trainer *self, const be_scaling *scaling) {
    const be_glvq_options *options = &self->options;
    bool has_counts = options->prototypes > 0 || options->class_prototypes;
    if (has_counts + (options->start != NULL) + (options->initial != NULL) > 1)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "give only one of --prototypes, --init-prototypes and --init");
    if (options->initial && options->standardize != BE_AUTO &&
        (options->standardize == BE_YES) != options->initial->scaling.is_standardized)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--init keeps its model's standardisation");
    BE_TRY(be_glvq_model_create(&self->samples, &self->model));
    if (options->initial)
        return copy_initial_model(self);
    if (!scaling)
        return be_scaling_fit(&self->model->scaling, &self->samples, options->standardize);
    be_scaling_copy(&self->model->scaling, scaling);
    return BE_OK;
}

/* The heaviest class gets the full rate, so that no weight can make a step overshoot. */
static be_status weigh_classes(be_glvq_trainer *self) {
    const be_glvq_options *options = &self->options;
    size_t classes = self->samples.classes;
    BE_TRY(BE_NEW(self->class_weights, classes));
    double heaviest = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t c = 0; c < classes; c++) {
            double weight = options->class_weights ? options->class_weights[c] : 1;
            if (!(weight >= 0 && isfinite(weight)))
                return BE_FAIL(BE_ERROR_ARGUMENT, "a class's weight is negative or not finite");
            if (be_glvq_class_size(self, c) == 0)
                continue;
            weight /= options->balanced ? (double)be_glvq_class_size(self, c) : 1;
            heaviest = fmax(heaviest, weight);
            self->class_weights[c] = heaviest > 0 ? (float)(weight / heaviest) : 0;
        }
    }
    return heaviest > 0 ? BE_OK : BE_FAIL(BE_ERROR_ARGUMENT, "every class has the weight 0");
}

static be_status scale_samples(be_glvq_trainer *self) {
    const be_samples *samples = &self->samples;
    const be_scaling *scaling = &self->model->scaling;
    size_t columns = scaling->columns;
    float *values = be_allocate_untouched(samples->count, columns * sizeof *values);
    self->steps.samples = (be_matrix){values, samples->count, columns, columns};
    if (!values)
        return BE_ERROR_MEMORY;
    BE_TRY(BE_NEW(self->squares, samples->count));
    float *origin;
    BE_TRY(BE_NEW(origin, columns));
    double total = 0, portable_total = 0;
    for (size_t i = 0; i < samples->count; i++, values += columns) {
        be_scaling_apply(scaling, samples->values + i * samples->features, values);
        self->squares[i] = self->steps.kernels->dot(values, values, columns);
        /* Unlike that product, this is the same on every instruction set. */
        portable_total += self->steps.nearest->squared_distance(values, origin, columns);
        total += self->squares[i];
    }
    free(origin);
    self->steps.reach = (float)(total / (double)samples->count);
    self->steps.reach_for_bytes = (float)(portable_total / (double)samples->count);
    return BE_OK;
}

static be_status choose_arithmetic(be_glvq_trainer *self) {
    be_glvq_steps *steps = &self->steps;
    be_neighbours found;
    BE_TRY(be_find_neighbours(&self->model->scaling, &self->samples, CLOSENESS_SAMPLES, &found));
    steps->squares = found.too_close_for_products > found.count / 32 ? NULL : self->squares;
    steps->are_bytes_too_coarse = found.too_close_for_bytes > found.count / 4;
    size_t columns = steps->samples.columns, rows = self->model->weights.rows;
    unsigned char *bytes =
        be_allocate_untouched(rows + steps->samples.rows, be_rounded_size(columns));
    if (!bytes)
        return BE_ERROR_MEMORY;
    steps->rounded_prototypes = (be_rounded_rows){bytes, rows, columns};
    steps->rounded_samples =
        (be_rounded_rows){bytes + rows * be_rounded_size(columns), steps->samples.rows, columns};
    return BE_OK;
}

static be_status check_metric(be_glvq_options *options, size_t features) {
    if (!be_relevance_name(options->relevance))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--relevance takes none, diagonal, matrix or local");
    const be_metric *kept = options->initial ? &options->initial->metric : NULL;
    if (kept && kept->kind != BE_RELEVANCE_NONE) {
        if ((options->relevance != BE_RELEVANCE_NONE && options->relevance != kept->kind) ||
            (options->rank > 0 && options->rank != kept->rank))
            return BE_FAIL(BE_ERROR_ARGUMENT, "--init keeps its model's --relevance and --rank");
        options->relevance = kept->kind;
        options->rank = kept->rank;
        return BE_OK;
    }
    if (options->rank > 0 && options->relevance < BE_RELEVANCE_MATRIX)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--rank applies to --relevance matrix or local");
    if (options->rank > features)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--rank is at most the number of features, %zu",
                       features);
    if (options->rank == 0)
        options->rank = be_min(features, MOST_DEFAULT_RANK);
    return BE_OK;
}

static be_status start_metric(be_glvq_trainer *self) {
    const be_glvq_options *options = &self->options;
    be_glvq_model *model = self->model;
    BE_TRY(be_glvq_model_add_metric(model, options->relevance, options->rank));
    BE_TRY(be_measure_variances(&self->steps.samples, model->scaling.features, model->variances));
    if (!options->initial || options->initial->metric.kind == BE_RELEVANCE_NONE)
        return be_metric_start(&model->metric, &self->steps.samples);
    const be_matrix *kept = &options->initial->metric.rows;
    memcpy(model->metric.rows.values, kept->values, kept->rows * kept->stride * sizeof(float));
    return BE_OK;
}

static be_status choose_validation(be_glvq_trainer *self) {
    const be_samples *chosen = self->options.validation ? self->options.validation : &self->samples;
    /* Measuring on all the training samples would cost as much as training. */
    size_t enough = be_max(1500, be_min(chosen->count / 10, 5000));
    if (!self->options.validation && chosen->count > enough) {
        BE_TRY(be_samples_pick(chosen, enough, &self->validation_copy));
        chosen = self->validation_copy;
    }
    BE_TRY(be_glvq_adopt_samples(self->model, chosen, true, &self->validation));
    return BE_NEW(self->predictions, self->validation.count);
}

be_status be_glvq_trainer_create(be_glvq_trainer *trainer, const be_samples *samples,
                                 const be_glvq_options *options, be_glvq_choices chosen) {
    *trainer = (be_glvq_trainer){.saved_precision = chosen.precision,
                                 .steps.kernels = be_kernels_active(),
                                 .steps.nearest = be_nearest_kernels_for(be_active_isa())};
    BE_TRY(be_adopt_struct(&trainer->options, sizeof trainer->options, options, "be_glvq_options"));
    if (trainer->options.steepness == 0)
        trainer->options.steepness = DEFAULT_STEEPNESS;
    if (!(trainer->options.steepness > 0 && trainer->options.steepness <= 1000))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--steepness must be above 0 and at most 1000");
    BE_TRY(be_samples_adopt(&trainer->samples, samples));
    BE_TRY(sort_by_class(trainer));
    BE_TRY(check_metric(&trainer->options, trainer->samples.features));
    BE_TRY(start_model(trainer, chosen.scaling));
    BE_TRY(scale_samples(trainer));
    if (trainer->options.start)
        BE_TRY(take_given_prototypes(trainer));
    else if (!trainer->options.initial)
        BE_TRY(be_glvq_count_prototypes(trainer, chosen.prototype_factor));
    BE_TRY(weigh_classes(trainer));
    BE_TRY(trainer->options.relevance == BE_RELEVANCE_NONE ? choose_arithmetic(trainer)
                                                           : start_metric(trainer));
    trainer->steps.model = trainer->model;
    trainer->steps.labels = trainer->samples.labels;
    trainer->steps.class_weights = trainer->class_weights;
    trainer->steps.steepness = (float)trainer->options.steepness;
    if (trainer->samples.count >= PLENTY_OF_SAMPLES && !chosen.has_no_offset &&
        trainer->options.relevance == BE_RELEVANCE_NONE)
        trainer->steps.offset = OFFSET_FOR_PLENTY;
    return choose_validation(trainer);
}

void be_glvq_trainer_destroy(be_glvq_trainer *trainer) {
    be_glvq_model_destroy(trainer->model);
    be_samples_destroy(trainer->validation_copy);
    free(trainer->steps.samples.values);
    free(trainer->steps.rounded_prototypes.bytes);
    free(trainer->members);
    free(trainer->predictions);
    free(trainer->member_starts);
    free(trainer->squares);
    free(trainer->centres);
    free(trainer->class_weights);
}
