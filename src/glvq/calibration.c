/* Temperature scaling (Guo et al.), without holding any samples back from the model.
 *
 * On its own training samples a model looks surer than it should be. So, unless there are
 * validation samples, a small pilot model is trained on a part of them and fitted on the rest.
 * Being less trained, the pilot is a little too unsure, and the model takes a sharpness between the
 * two. */
#include "glvq/calibration.h"

#include "base/shuffle.h"
#include "glvq/subsets.h"

#include <math.h>

enum { FEWEST_VALIDATION = 100, MOST_PILOT = 3000, MOST_FITTED = 2000, MOST_SCORES = 1 << 16 };
enum { FEWEST_FITTED = 200, MOST_STEPS = 30 };
static const double PILOT_SHARE = 0.25, MOST_ABOVE_PILOT = 1.3;

/* The first and second derivatives, by the sharpness, of the samples' log loss. */
static void add_derivatives(const be_samples *fitted, const float *scores, double sharpness,
                            double *slope, double *curvature) {
    size_t classes = fitted->classes;
    for (size_t i = 0; i < fitted->count; i++, scores += classes) {
        double total = 0, sum = 0, squares = 0;
        for (size_t c = 0; c < classes; c++) {
            double score = scores[c] < 0 ? scores[c] : 0, odds = exp(sharpness * score);
            total += odds;
            sum += odds * score;
            squares += odds * score * score;
        }
        *slope += sum / total - fminf(scores[fitted->labels[i]], 0);
        *curvature += squares / total - sum * sum / (total * total);
    }
}

/* Newton's method on the logarithm. A normal prior on that keeps it finite with no mistakes. */
static double minimize_loss(const be_samples *fitted, const float *scores) {
    double logarithm = 0;
    for (size_t step = 0; step < MOST_STEPS; step++) {
        double sharpness = BE_USUAL_SHARPNESS * exp(logarithm), slope = 0, curvature = 0;
        add_derivatives(fitted, scores, sharpness, &slope, &curvature);
        double change = (sharpness * slope + logarithm) /
                        (sharpness * sharpness * curvature + fmax(sharpness * slope, 0) + 1);
        logarithm -= fmax(fmin(change, 0.7), -0.7);
        if (fabs(change) < 0.005)
            break;
    }
    return BE_USUAL_SHARPNESS * exp(logarithm);
}

/* Fits on a random choice of the `count` samples that `chosen` lists, or of all if it is NULL. */
static be_status fit(const be_glvq_model *model, be_team *team, const be_samples *samples,
                     const uint32_t *chosen, size_t count, double *sharpness) {
    size_t some =
        be_min(count, be_min(MOST_FITTED, be_max(MOST_SCORES / model->classes, FEWEST_FITTED)));
    be_shuffle order = be_shuffle_make(count, 0, 0);
    uint32_t rows[MOST_FITTED], predictions[MOST_FITTED];
    for (size_t i = 0; i < some; i++) {
        size_t place = be_shuffle_at(&order, i);
        rows[i] = chosen ? chosen[place] : (uint32_t)place;
    }
    be_samples *fitted;
    float *scores = NULL;
    be_status status = be_samples_take(samples, rows, some, &fitted);
    if (status == BE_OK)
        status = BE_NEW(scores, some * model->classes);
    if (status == BE_OK)
        status = be_glvq_predict(model, team, fitted, predictions, scores);
    if (status == BE_OK)
        *sharpness = minimize_loss(fitted, scores);
    free(scores);
    be_samples_destroy(fitted);
    return status;
}

typedef struct pilot {
    be_strata strata;
    uint32_t *rows; /* Those that it is trained on. */
    be_samples *samples;
    size_t *prototypes; /* For each class. */
    size_t left_over; /* The samples that it is not trained on, which then begin strata.members. */
    be_glvq_model *model;
} pilot;

/* The prototypes go as the root of the samples, as they do by default. */
static be_status choose_samples(const be_glvq_trainer *trainer, pilot *self) {
    const be_samples *samples = &trainer->samples;
    const uint32_t *class_starts = trainer->model->class_starts;
    double share = fmin(PILOT_SHARE, MOST_PILOT / (double)samples->count);
    BE_TRY(be_strata_create(&self->strata, samples, 0));
    BE_TRY(BE_NEW(self->rows, samples->count));
    BE_TRY(BE_NEW(self->prototypes, samples->classes));
    size_t count = 0;
    for (size_t c = 0; c < samples->classes; c++) {
        size_t first = self->strata.starts[c], size = self->strata.starts[c + 1] - first;
        size_t taken = (size_t)ceil(share * (double)size);
        self->prototypes[c] =
            be_min((size_t)ceil(sqrt(share) * (class_starts[c + 1] - class_starts[c])), taken);
        for (size_t i = first; i < first + size; i++) {
            if (i < first + taken)
                self->rows[count++] = self->strata.members[i];
            else
                self->strata.members[self->left_over++] = self->strata.members[i];
        }
    }
    return be_samples_take(samples, self->rows, count, &self->samples);
}

/* Leaves `sharpness` as it is if the samples allow no pilot. It always runs in lockstep, so that
 * the modes and ranks that give the same weights also give the same sharpness. */
static be_status fit_pilot(const be_glvq_trainer *trainer, be_run *run, pilot *self,
                           double *sharpness) {
    BE_TRY(choose_samples(trainer, self));
    bool has_every_class = true;
    for (size_t c = 0; c < trainer->samples.classes; c++)
        has_every_class &= self->prototypes[c] > 0;
    if (!has_every_class || self->left_over < self->samples->count)
        return BE_OK;
    be_glvq_options own = trainer->options;
    own.size = sizeof own;
    own.class_prototypes = self->prototypes;
    own.validation = own.start = NULL;
    own.initial = NULL;
    own.rank = own.relevance >= BE_RELEVANCE_MATRIX ? own.rank : 0;
    const be_options *given = be_run_options(run);
    be_options options;
    be_options_init(&options, sizeof options);
    options.backend = given->backend == BE_BACKEND_MPI ? options.backend : given->backend;
    options.threads = given->threads;
    options.seed = given->seed;
    options.epochs = be_max(be_run_progress(run)->epochs, 1);
    options.precision = given->precision;
    options.quiet = true;
    be_status status =
        be_glvq_train_aside(self->samples, &own, &trainer->model->scaling, &options, &self->model);
    if (status != BE_OK)
        return status == BE_ERROR_DIVERGED ? BE_OK : status;
    return fit(self->model, be_run_team(run), &trainer->samples, self->strata.members,
               self->left_over, sharpness);
}

static be_status fit_without_validation(const be_glvq_trainer *trainer, be_run *run,
                                        double *sharpness) {
    pilot self = {0};
    double seen, unseen = BE_USUAL_SHARPNESS;
    BE_TRY(fit(trainer->model, be_run_team(run), &trainer->samples, NULL, trainer->samples.count,
               &seen));
    be_status status = fit_pilot(trainer, run, &self, &unseen);
    *sharpness = fmin(sqrt(seen * unseen), MOST_ABOVE_PILOT * unseen);
    be_strata_free(&self.strata);
    be_samples_destroy(self.samples);
    free(self.rows);
    free(self.prototypes);
    be_glvq_model_destroy(self.model);
    return status;
}

be_status be_glvq_calibrate(const be_glvq_trainer *trainer, be_run *run) {
    const be_samples *validation = &trainer->validation;
    double sharpness;
    if (be_run_progress(run)->stop == BE_STOP_INTERRUPTED)
        return BE_OK;
    BE_TRY(
        trainer->options.validation && validation->count >= FEWEST_VALIDATION
            ? fit(trainer->model, be_run_team(run), validation, NULL, validation->count, &sharpness)
            : fit_without_validation(trainer, run, &sharpness));
    /* Further digits mean nothing, and would differ between mathematical libraries. */
    trainer->model->sharpness = fmax(round(sharpness * 8), 1) / 8;
    return BE_OK;
}
