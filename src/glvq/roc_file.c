/* ROC curves as CSV, with a row for every threshold. */
#include "base/sort.h"
#include "glvq/evaluation.h"
#include "stream/encoding.h"
#include "table/array_write.h"

#include <math.h>

enum { MOST_SCORES = 1 << 22 };

/* All the samples' scores for a range of the classes. */
typedef struct strip {
    const be_assessment *self;
    size_t first, end;
    float *scores; /* For each class, for each sample. */
    uint64_t *keys;
    be_output *output;
} strip;

static void keep_columns(size_t first, size_t count, const float *scores, void *user) {
    const strip *job = user;
    const be_evaluation *shown = &job->self->shown;
    for (size_t i = first; i < first + count; i++, scores += shown->classes)
        for (size_t c = job->first; c < job->end; c++)
            job->scores[(c - job->first) * shown->samples + i] = scores[c];
}

static void write_curve(const strip *job, size_t label) {
    const be_assessment *self = job->self;
    size_t count = self->shown.samples, positives = be_class_size(self, label);
    const float *scores = job->scores + (label - job->first) * count;
    uint64_t *keys = job->keys;
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)~be_float_order(scores[i]) << 32 | i;
    be_sort_keys(keys, keys + count, count);
    double hits = 0, alarms = 0, threshold = INFINITY;
    for (size_t i = 0;;) {
        be_output_print(job->output, "%.9g,%.9g,%.9g,", alarms / (double)(count - positives),
                        hits / (double)positives, threshold);
        be_csv_write_text(job->output, self->shown.class_names[label]);
        be_output_print(job->output, "\n");
        if (i == count)
            return;
        threshold = scores[(uint32_t)keys[i]];
        for (uint64_t level = keys[i] >> 32; i < count && keys[i] >> 32 == level; i++)
            *(self->labels[(uint32_t)keys[i]] == label ? &hits : &alarms) += 1;
    }
}

static be_status write_curves(strip *job, size_t end) {
    const be_evaluation *shown = &job->self->shown;
    size_t width = be_min(be_divide_up(MOST_SCORES, shown->samples), end - job->first);
    BE_TRY(BE_NEW(job->keys, 2 * shown->samples));
    BE_TRY(BE_NEW(job->scores, width * shown->samples));
    be_output_print(job->output, "fpr,tpr,threshold,class\n");
    for (; job->first < end; job->first = job->end) {
        job->end = be_min(job->first + width, end);
        BE_TRY(be_visit_scores(job->self, NULL, keep_columns, job));
        for (size_t c = job->first; c < job->end; c++)
            if (!isnan(shown->class_auc[c]))
                write_curve(job, c);
    }
    return BE_OK;
}

be_status be_evaluation_write_roc(const be_evaluation *shown, const char *class_name,
                                  const char *path) {
    BE_REQUIRE(shown, path);
    size_t first = shown->classes == 2, end = shown->classes;
    if (class_name) {
        for (first = 0; first < end && !be_same_characters(shown->class_names[first], class_name);)
            first++;
        if (first == end)
            return BE_FAIL(BE_ERROR_ARGUMENT, "the model has no class '%s'", class_name);
        end = first + 1;
    }
    if (isnan(class_name ? shown->class_auc[first] : shown->auc))
        return BE_FAIL(BE_ERROR_INPUT, "a ROC curve needs samples of its class and of another");
    strip job = {.self = (const be_assessment *)shown, .first = first};
    be_status status = be_output_open(path, &job.output);
    if (status == BE_OK)
        status = write_curves(&job, end);
    free(job.keys);
    free(job.scores);
    return be_output_finish(job.output, status);
}
