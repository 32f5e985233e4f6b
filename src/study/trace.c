/* Figures 6, 7 and 12a of Meng et al., from a trace of sequential iterations: how much of the model
 * each writes, how often the writes of a batch collide, and how the weights are distributed. */
#include "study/experiment.h"
#include "study/statistics.h"

enum { BATCHES = 9, BINS = 16, MOST_WEIGHTS = 1000000 }; /* Batches of 1, 2, 4 ... 256. */

typedef struct row_use {
    uint32_t batch, writers; /* The latest batch, from 1, that wrote it. */
} row_use;

typedef struct tracer {
    be_algorithm algorithm;
    be_probe *probe;
    row_use *uses; /* For each size of batch, and each row. */
    double writes, rows[BATCHES], shared_rows[BATCHES];
    double *values;
    size_t count;
} tracer;

/* [{from, to, share}], in bins of a round width. The last takes all that lies beyond. */
static json_t *describe_distribution(double *values, size_t count) {
    json_t *bins = json_array();
    if (count == 0)
        return bins;
    be_median(values, count);
    double wanted = fmax(values[count * 99 / 100], 1e-30) / (BINS - 1);
    double width = pow(10, floor(log10(wanted)));
    width *= wanted <= width ? 1 : wanted <= 2 * width ? 2 : wanted <= 5 * width ? 5 : 10;
    for (size_t bin = 0, first = 0; first < count; bin++) {
        size_t end = first;
        bool is_last = bin == BINS - 1;
        while (end < count && (is_last || values[end] < width * (double)(bin + 1)))
            end++;
        json_array_append_new(bins,
                              json_pack("{sfsosf}", "from", width * (double)bin, "to",
                                        be_json_number(is_last ? NAN : width * (double)(bin + 1)),
                                        "share", (double)(end - first) / (double)count));
        first = end;
    }
    return bins;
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

static be_status trace(tracer *self, json_t *findings) {
    size_t length = be_experiment_length(&self->algorithm, self->probe), rows = 0;
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        rows = be_max(rows, be_probe_view(self->probe)->tables[t].end_row);
    BE_TRY(BE_NEW(self->uses, rows * BATCHES));
    for (uint32_t number = 0; number < length; number++) {
        BE_TRY(be_probe_decide(self->probe));
        if (!be_probe_iteration(self->probe)->settled)
            self->values[self->count++] = (double)note_rows(self, number) / (double)rows;
        BE_TRY(be_probe_write(self->probe));
    }
    json_t *collisions = json_array();
    for (size_t b = 0; b < BATCHES; b++)
        json_array_append_new(
            collisions, json_pack("{sisoso}", "batch", 1 << b, "writes_colliding",
                                  be_json_number(1 - self->rows[b] / self->writes), "rows_shared",
                                  be_json_number(self->shared_rows[b] / self->rows[b])));
    double share = self->writes > 0 ? self->writes / (double)self->count / (double)rows : NAN;
    json_t *found =
        json_pack("{s{sIsososo}so}", "writes", "iterations", (json_int_t)length, "share_that_write",
                  be_json_number((double)self->count / (double)length), "share_of_model",
                  be_json_number(share), "distribution",
                  describe_distribution(self->values, self->count), "collisions", collisions);
    return json_object_update_new(findings, found) == 0 ? BE_OK : be_fail_memory();
}

static be_status describe_weights(const be_subject *subject, tracer *self, json_t *findings) {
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
    json_t *found = json_pack("{ssso}", "of", subject->weights ? "data" : "model", "distribution",
                              describe_distribution(self->values, count));
    return json_object_set_new(findings, "weights", found) == 0 ? BE_OK : be_fail_memory();
}

static be_status measure(const be_study *study, tracer *self, json_t *findings) {
    BE_TRY(be_experiment_begin(study, &self->algorithm, &self->probe));
    BE_TRY(BE_NEW(self->values, MOST_WEIGHTS));
    BE_TRY(trace(self, findings));
    BE_TRY(be_probe_check_finite(self->probe));
    return describe_weights(&study->subject, self, findings);
}

be_status be_trace_writes(const be_study *study, json_t *findings) {
    tracer self = {0};
    be_status status = measure(study, &self, findings);
    be_probe_destroy(self.probe);
    free(self.uses);
    free(self.values);
    return status;
}
