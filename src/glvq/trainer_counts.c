/* How many prototypes each class gets, when they start from its samples. */
#include "glvq/neighbours.h"
#include "glvq/trainer.h"

#include <math.h>

/* docs/benchmarks.md says how these were chosen. */
enum { MOST_PROTOTYPES = 64, MOST_RAISED_WITHOUT_A_METRIC = 16, SAMPLES_A_PROTOTYPE = 100 };
static const double LEAST_FACTOR = 0.25, LARGEST_FACTOR = 3, SENSITIVITY = 8;

/* Borders with fine detail need more prototypes. With noisy labels, more would learn the noise. */
static be_status choose_factor(be_glvq_trainer *self, double *factor) {
    double noise;
    BE_TRY(be_measure_label_noise(&self->steps.samples, self->samples.labels, &noise));
    /* Eighths are exact in a checkpoint's decimal text. */
    *factor = round(fmax(LEAST_FACTOR, fmin(pow(noise, -SENSITIVITY), LARGEST_FACTOR)) * 8) / 8;
    return BE_OK;
}

/* Many prototypes crowd a few dimensions, until every sample is near one of each class. That comes
 * sooner where a class has its dimensions to itself. */
static double most_at_rank(const be_glvq_trainer *self) {
    const be_glvq_options *options = &self->options;
    if (options->relevance < BE_RELEVANCE_MATRIX ||
        !be_is_low_rank(options->rank, self->samples.features))
        return MOST_PROTOTYPES;
    double rank = (double)options->rank;
    return options->relevance == BE_RELEVANCE_LOCAL ? fmax(1, pow(rank / 2, 3)) : 2 * rank * rank;
}

/* A large class can afford its usual number whatever the noise. */
static size_t default_count(const be_glvq_trainer *self, size_t class_size) {
    double usual = sqrt((double)class_size) * 2 / 3, count = usual * self->prototype_factor;
    count = fmax(count, fmin(usual, fmax(2, (double)class_size / SAMPLES_A_PROTOTYPE)));
    if (self->options.relevance == BE_RELEVANCE_NONE)
        count = fmin(count, fmax(usual, MOST_RAISED_WITHOUT_A_METRIC));
    count = fmin(count, most_at_rank(self));
    return be_min((size_t)lround(count), be_min(class_size, MOST_PROTOTYPES));
}

static be_status measure_centres(be_glvq_trainer *self) {
    size_t columns = self->steps.samples.columns;
    BE_TRY(BE_NEW(self->centres, self->samples.classes * columns));
    for (size_t i = 0; i < self->samples.count; i++) {
        size_t label = self->samples.labels[i];
        const float *sample = be_glvq_sample(&self->steps, i);
        float *centre = self->centres + label * columns,
              share = 1 / (float)be_glvq_class_size(self, label);
        for (size_t column = 0; column < columns; column++)
            centre[column] += share * sample[column];
    }
    self->steps.centres = self->centres;
    return BE_OK;
}

be_status be_glvq_count_prototypes(be_glvq_trainer *self, double factor) {
    const be_glvq_options *options = &self->options;
    uint32_t *starts = self->model->class_starts;
    size_t capped = 0;
    for (size_t c = 0; c < self->samples.classes; c++) {
        size_t size = be_glvq_class_size(self, c);
        size_t wanted = options->class_prototypes ? options->class_prototypes[c] : 0;
        if (wanted == 0)
            wanted = options->prototypes;
        if (wanted == 0 && factor == 0)
            BE_TRY(choose_factor(self, &factor));
        if (wanted == 0) {
            self->prototype_factor = factor;
            wanted = default_count(self, size);
        }
        if (size == 0)
            return BE_FAIL(BE_ERROR_INPUT, "the class '%s' has no samples",
                           self->samples.class_names[c]);
        capped += wanted > size;
        if (be_min(wanted, size) > BE_GLVQ_MAX_PROTOTYPES - starts[c])
            return BE_FAIL(BE_ERROR_ARGUMENT, "a model has at most %d prototypes",
                           BE_GLVQ_MAX_PROTOTYPES);
        starts[c + 1] = starts[c] + (uint32_t)be_min(wanted, size);
    }
    if (capped > 0)
        be_note("%zu of the %zu classes get fewer prototypes than asked: one for each sample",
                capped, self->samples.classes);
    BE_TRY(measure_centres(self));
    self->steps.members = self->members;
    self->steps.member_starts = self->member_starts;
    return be_glvq_model_allocate(self->model);
}
