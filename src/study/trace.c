/* Figures 6, 7 and 12a of Meng et al., from a trace of sequential iterations: how much of the model
 * each writes, how often the writes of a batch collide, and how the weights are distributed. */
#include "study/experiment.h"
#include "study/statistics.h"

enum { BATCHES = 9, BINS = 16, MOST_WEIGHTS = 1000000 }; /* The batches are 1, 2, 4 ... 256. */

typedef struct row_use {
    uint32_t batch;   /* The latest batch that wrote the row, counted from 1. */
    uint32_t writers; /* How many iterations of that batch wrote it. */
} row_use;

typedef struct tracer {
    be_algorithm algorithm;
    be_probe *probe;
    row_use *uses; /* There is one for each row and each size of batch. */
    double writes, rows[BATCHES], shared_rows[BATCHES];
    double *values; /* The sample that the next histogram is made of. */
    size_t count;
} tracer;

/* The bins have a round width, and the last takes all that lies beyond. This sorts the values. */
static be_status make_histogram(be_arena *arena, double *values, size_t count,
                                be_distribution *bins) {
    if (count == 0)
        return BE_OK;
    be_median(values, count);
    double wanted = fmax(values[count * 99 / 100], 1e-30) / (BINS - 1);
    double width = pow(10, floor(log10(wanted)));
    width *= wanted <= width ? 1 : wanted <= 2 * width ? 2 : wanted <= 5 * width ? 5 : 10;
    for (size_t bin = 0, first = 0; first < count; bin++) {
        size_t end = first;
        bool is_last = bin == BINS - 1;
        while (end < count && (is_last || values[end] < width * (double)(bin + 1)))
            end++;
        be_bin found = {width * (double)bin, is_last ? NAN : width * (double)(bin + 1),
                        (double)(end - first) / (double)count};
        BE_TRY(BE_APPEND(arena, *bins, found));
        first = end;
    }
    return BE_OK;
}

/* Gives how many different rows the iteration writes. */
static size_t note_rows(tracer *self, uint32_t number) {
    const be_iteration *iteration = be_probe_iteration(self->probe);
    size_t distinct = 0;
    for (size_t l = 0; l < iteration->row_list_count; l++) {
        for (size_t i = 0; i < iteration->row_lists[l].count; i++) {
            row_use *uses = self->uses + (size_t)iteration->row_lists[l].rows[i] * BATCHES;
            if (uses[0].batch == number + 1)
                continue;
            distinct++;
            for (size_t b = 0; b < BATCHES; b++) {
                if (uses[b].batch != (number >> b) + 1)
                    uses[b] = (row_use){(number >> b) + 1, 0};
                self->rows[b] += uses[b].writers == 0;
                self->shared_rows[b] += uses[b].writers++ == 1;
            }
        }
    }
    self->writes += (double)distinct;
    return distinct;
}

static be_status trace(be_arena *arena, tracer *self, be_write_findings *found) {
    size_t length = be_experiment_length(&self->algorithm, self->probe), rows = 0;
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        rows = be_max(rows, be_probe_view(self->probe)->tables[t].end_row);
    BE_TRY(BE_NEW(self->uses, rows * BATCHES));
    for (uint32_t number = 0; number < length; number++) {
        BE_TRY(be_probe_decide(self->probe));
        if (!be_probe_iteration(self->probe)->settled)
            self->values[self->count++] = (double)note_rows(self, number) / (double)be_max(rows, 1);
        BE_TRY(be_probe_write(self->probe));
    }
    for (size_t b = 0; b < BATCHES; b++) {
        be_collisions collisions = {(size_t)1 << b, 1 - self->rows[b] / self->writes,
                                    self->shared_rows[b] / self->rows[b]};
        BE_TRY(BE_APPEND(arena, found->collisions, collisions));
    }
    found->iterations = length;
    found->share_that_write = (double)self->count / (double)length;
    found->share_of_model =
        self->writes > 0 ? self->writes / (double)self->count / (double)rows : NAN;
    return make_histogram(arena, self->values, self->count, &found->distribution);
}

static be_status sample_weights(be_study *study, tracer *self, be_write_findings *found) {
    const be_subject *subject = &study->subject;
    const be_table *table = &self->algorithm.tables[0];
    size_t total = subject->weights ? subject->weight_count : table->rows * table->columns;
    size_t count = be_min(total, MOST_WEIGHTS);
    be_random random = be_random_stream(0, 0);
    for (size_t i = 0; i < count; i++) {
        size_t at = count < total ? be_random_below(&random, total) : i;
        self->values[i] =
            fabsf(subject->weights ? subject->weights[at]
                                   : be_row(be_probe_view(self->probe), 0,
                                            at / table->columns)[at % table->columns]);
    }
    found->weights_of = subject->weights ? "data" : "model";
    return make_histogram(&study->arena, self->values, count, &found->weights);
}

static be_status measure(be_study *study, tracer *self, be_write_findings *found) {
    BE_TRY(be_experiment_begin(study, &self->algorithm, &self->probe));
    BE_TRY(BE_NEW(self->values, MOST_WEIGHTS));
    BE_TRY(trace(&study->arena, self, found));
    BE_TRY(be_probe_check_finite(self->probe));
    return sample_weights(study, self, found);
}

be_status be_trace_writes(be_study *study, be_findings *findings) {
    tracer self = {0};
    be_status status = measure(study, &self, &findings->writes);
    be_probe_destroy(self.probe);
    free(self.uses);
    free(self.values);
    return status;
}
