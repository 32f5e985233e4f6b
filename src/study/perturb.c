/* Figure 8 of Meng et al.: what a perturbation of the model does, as a multiple of a usual update.
 *
 *  - Recovery: the rows that one iteration writes are perturbed, and training goes on.
 *  - Wrong choices: every row is perturbed, and iterations decide again what to write. */
#include "base/hash.h"
#include "study/experiment.h"

#include <besteffort/vector.h>

#include <string.h>

enum { LARGEST_MAGNITUDE = 1024, UPDATES_MEASURED = 300, CHOICES = 2000, STAGES = 5 };

typedef struct experiment {
    be_study *study;
    be_algorithm algorithm;
    be_probe *probe;
    double usual_update[BE_MAX_TABLES]; /* The mean distance that a write moves a row. */
    be_buffer saved;
    uint64_t choices[CHOICES];
} experiment;

/* Visits the rows that the decided iteration will write, once each time that it names them. */
typedef be_status row_fn(experiment *self, size_t table, float *row, size_t columns, void *user);

static be_status visit_rows(experiment *self, row_fn *visit, void *user) {
    const be_iteration *iteration = be_probe_iteration(self->probe);
    const be_view *view = be_probe_view(self->probe);
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        for (size_t l = 0; l < iteration->row_list_count; l++)
            for (size_t i = 0; i < iteration->row_lists[l].count; i++)
                if (be_owns_row(view, t, iteration->row_lists[l].rows[i]))
                    BE_TRY(visit(self, t, be_row(view, t, iteration->row_lists[l].rows[i]),
                                 view->tables[t].columns, user));
    return BE_OK;
}

static be_status save_row(experiment *self, size_t table, float *row, size_t columns, void *user) {
    (void)table;
    (void)user;
    return be_buffer_append(&self->saved, row, columns * sizeof *row);
}

typedef struct row_comparison {
    const float *before;
    double rows[BE_MAX_TABLES];
} row_comparison;

static be_status compare_row(experiment *self, size_t table, float *row, size_t columns,
                             void *user) {
    row_comparison *job = user;
    self->usual_update[table] += sqrtf(be_vector_squared_distance(row, job->before, columns));
    job->before += columns;
    job->rows[table]++;
    return BE_OK;
}

static be_status measure_updates(experiment *self) {
    row_comparison job = {0};
    size_t length = be_experiment_length(&self->algorithm, self->probe);
    for (size_t i = 0, measured = 0; i < length && measured < UPDATES_MEASURED; i++) {
        BE_TRY(be_probe_decide(self->probe));
        self->saved.size = 0;
        BE_TRY(visit_rows(self, save_row, NULL));
        BE_TRY(be_probe_write(self->probe));
        job.before = self->saved.data;
        BE_TRY(visit_rows(self, compare_row, &job));
        measured += self->saved.size > 0;
    }
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        self->usual_update[t] /= fmax(job.rows[t], 1);
    return BE_OK;
}

typedef struct random_noise {
    double magnitude;
    be_random random;
} random_noise;

static be_status perturb_row(experiment *self, size_t table, float *row, size_t columns,
                             void *user) {
    random_noise *noise = user;
    float size = (float)(noise->magnitude * self->usual_update[table] / sqrt((double)columns));
    for (size_t i = 0; i < columns; i++)
        row[i] += be_random_next(&noise->random) & 1 ? size : -size;
    return BE_OK;
}

/* Fills `choices` with a digest of what each of some iterations would write, or counts those that
 * differ from it. */
static be_status digest_choices(experiment *self, bool records, double *wrong_share) {
    const be_iteration *iteration = be_probe_iteration(self->probe);
    be_random random = be_random_stream(1, 1);
    *wrong_share = 0;
    size_t count = be_min(CHOICES, be_experiment_length(&self->algorithm, self->probe));
    for (size_t i = 0; i < count; i++) {
        be_status status =
            be_probe_peek(self->probe, i, be_random_below(&random, self->algorithm.items));
        if (status != BE_ERROR_DIVERGED)
            BE_TRY(status);
        uint64_t digest = status == BE_OK ? iteration->settled : 2;
        for (size_t l = 0; status == BE_OK && l < iteration->row_list_count; l++)
            digest = XXH3_64bits_withSeed(iteration->row_lists[l].rows,
                                          iteration->row_lists[l].count * sizeof(uint32_t), digest);
        if (records)
            self->choices[i] = digest;
        *wrong_share += (self->choices[i] != digest) / (double)count;
    }
    return BE_OK;
}

/* This leaves the model as it was. */
static be_status count_wrong_choices(experiment *self, random_noise noise, double *share) {
    const be_view *view = be_probe_view(self->probe);
    BE_TRY(digest_choices(self, true, share));
    self->saved.size = 0;
    BE_TRY(be_buffer_reserve(&self->saved, be_model_bytes(&self->algorithm)));
    for (size_t t = 0; t < BE_MAX_TABLES; t++) {
        for (size_t row = 0; row < view->tables[t].end_row; row++) {
            BE_TRY(save_row(self, t, be_row(view, t, row), view->tables[t].columns, NULL));
            BE_TRY(perturb_row(self, t, be_row(view, t, row), view->tables[t].columns, &noise));
        }
    }
    be_status status = digest_choices(self, false, share);
    const float *saved = self->saved.data;
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        for (size_t row = 0; row < view->tables[t].end_row; row++, saved += view->tables[t].columns)
            memcpy(be_row(view, t, row), saved, view->tables[t].columns * sizeof *saved);
    return status;
}

/* Perturbs the rows of the next iteration that writes, and measures the quality as training goes
 * on. */
static be_status follow_recovery(experiment *self, random_noise noise, be_perturbation *found) {
    be_probe *probe = self->probe;
    for (size_t tries = be_experiment_length(&self->algorithm, probe) / 2; tries > 0; tries--) {
        BE_TRY(be_probe_decide(probe));
        BE_TRY(be_probe_write(probe));
        if (be_probe_iteration(probe)->row_list_count > 0)
            break;
    }
    BE_TRY(visit_rows(self, perturb_row, &noise));
    size_t length = be_experiment_length(&self->algorithm, probe), done = 0;
    be_status status = BE_OK;
    static const size_t PERCENT[STAGES] = {0, 3, 10, 30, 100};
    for (size_t stage = 0; stage < STAGES; stage++) {
        size_t next = length * PERCENT[stage] / 100;
        double quality = NAN;
        if (status == BE_OK)
            status = be_probe_advance(probe, next - done);
        if (status == BE_OK)
            status = be_probe_evaluate(probe, &quality);
        if (status != BE_ERROR_DIVERGED)
            BE_TRY(status);
        be_recovery_point point = {next, status == BE_OK && isfinite(quality) ? quality : NAN};
        BE_TRY(BE_APPEND(&self->study->arena, found->recovery, point));
        done = next;
    }
    return BE_OK;
}

static be_status try_magnitude(experiment *self, size_t magnitude,
                               be_perturbation_findings *found) {
    random_noise noise = {(double)magnitude, be_random_stream(self->study->seed, 0)};
    be_perturbation one = {.magnitude = magnitude};
    be_study_tell(self->study, "characterising: a disturbance of %zu updates", magnitude);
    be_probe_destroy(self->probe);
    BE_TRY(be_experiment_begin(self->study, &self->algorithm, &self->probe));
    if (magnitude > 0)
        BE_TRY(count_wrong_choices(self, noise, &one.wrong_choices));
    BE_TRY(follow_recovery(self, noise, &one));
    return BE_APPEND(&self->study->arena, found->magnitudes, one);
}

static be_status measure(experiment *self, be_perturbation_findings *found) {
    BE_TRY(be_experiment_begin(self->study, &self->algorithm, &self->probe));
    BE_TRY(measure_updates(self));
    double largest = 0;
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        largest = fmax(largest, self->usual_update[t]);
    found->usual_update = largest;
    for (size_t magnitude = 0; largest > 0 && magnitude <= LARGEST_MAGNITUDE;
         magnitude += be_max(magnitude, 1))
        BE_TRY(try_magnitude(self, magnitude, found));
    return BE_OK;
}

be_status be_perturb(be_study *study, be_findings *findings) {
    experiment self = {.study = study};
    be_status status = measure(&self, &findings->perturbations);
    be_probe_destroy(self.probe);
    be_buffer_free(&self.saved);
    return status;
}
