#include "glvq/subsets.h"

#include "base/notes.h"
#include "base/shuffle.h"
#include "glvq/trainer.h"

#include <math.h>

be_status be_strata_create(be_strata *strata, const be_samples *samples, uint64_t seed) {
    *strata = (be_strata){0};
    BE_TRY(BE_NEW(strata->members, samples->count));
    BE_TRY(BE_NEW(strata->starts, samples->classes + 2));
    size_t *next = strata->starts + 1;
    for (size_t i = 0; i < samples->count; i++)
        next[samples->labels[i] + 1]++;
    for (size_t c = 0; c < samples->classes; c++)
        next[c + 1] += next[c];
    be_shuffle order = be_shuffle_make(samples->count, seed, 0);
    for (size_t place = 0; place < samples->count; place++) {
        size_t sample = be_shuffle_at(&order, place);
        strata->members[next[samples->labels[sample]]++] = (uint32_t)sample;
    }
    return BE_OK;
}

void be_strata_free(be_strata *strata) {
    free(strata->members);
    free(strata->starts);
}

static be_status train(be_glvq_trainer *trainer, const be_options *options, be_run **run) {
    be_algorithm algorithm = be_glvq_trainer_algorithm(trainer, options);
    if (options->patience == 0 && isnan(options->target))
        algorithm.evaluate = NULL;
    BE_TRY(be_run_create(&algorithm, options, run));
    BE_TRY(be_run_converge(*run));
    if (be_run_progress(*run)->stop == BE_STOP_INTERRUPTED)
        return BE_FAIL(BE_ERROR_SYSTEM, "interrupted");
    BE_TRY(be_glvq_read_run(*run, trainer->model));
    return be_glvq_model_seal(trainer->model);
}

be_status be_glvq_train_aside(const be_samples *samples, const be_glvq_options *glvq_options,
                              const be_scaling *scaling, const be_options *options,
                              be_glvq_model **model) {
    be_glvq_trainer trainer;
    be_run *run = NULL;
    *model = NULL;
    be_mute_notes(true);
    be_status status = be_glvq_trainer_create(&trainer, samples, glvq_options,
                                              (be_glvq_choices){.scaling = scaling});
    if (status == BE_OK)
        status = train(&trainer, options, &run);
    be_mute_notes(false);
    if (status == BE_OK) {
        *model = trainer.model;
        trainer.model = NULL;
    }
    be_run_destroy(run);
    be_glvq_trainer_destroy(&trainer);
    return status;
}
