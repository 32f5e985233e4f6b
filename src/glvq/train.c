/* Runs GLVQ's training, and makes a model of the result. */
#include "base/json.h"
#include "base/number.h"
#include "glvq/calibration.h"
#include "runtime/describe.h"

#include <string.h>

static be_status finish_model(be_glvq_trainer *trainer, be_run *run) {
    be_glvq_model *model = trainer->model;
    const be_glvq_options *options = &trainer->options;
    BE_TRY(be_glvq_read_run(run, model));
    model->is_trained_here = true;
    model->progress = *be_run_progress(run);
    model->training = be_describe_run(
        run,
        json_pack("{sIsIsfsbsb}", "samples", (json_int_t)trainer->samples.count,
                  "validation_samples",
                  (json_int_t)(options->validation ? trainer->validation.count : 0), "steepness",
                  options->steepness, "weighted", options->class_weights || options->balanced,
                  "from_given_prototypes", options->initial || options->start));
    return model->training ? be_glvq_model_seal(model) : be_fail_memory();
}

static be_status train(be_glvq_trainer *trainer, const be_options *options, be_run **run) {
    be_algorithm algorithm = be_glvq_trainer_algorithm(trainer, options);
    BE_TRY(be_run_create(&algorithm, options, run));
    if (be_run_options(*run)->precision == 8 && trainer->steps.are_bytes_too_coarse)
        be_note("these samples lie close together for 8 bits, which may pick wrong prototypes; "
                "--precision 32 avoids that");
    BE_TRY(be_run_converge(*run));
    BE_TRY(finish_model(trainer, *run));
    return be_glvq_calibrate(trainer, *run);
}

/* These defaults have changed since version 0.1.0, so a run goes on as its checkpoint says. A file
 * that cannot be read is left for the runtime to report. */
static void adopt_saved_choices(const be_options *options, be_glvq_options *own,
                                be_glvq_choices *chosen) {
    be_container *file;
    if (!options->resume || !options->checkpoint ||
        be_container_open(options->checkpoint, BE_KIND_CHECKPOINT, &file) != BE_OK)
        return;
    const json_t *settings = json_object_get(file->meta, "settings");
    const char *saved = be_text_at(settings, "--standardize");
    if (own->standardize == BE_AUTO && !own->initial)
        own->standardize = strcmp(saved, "yes") == 0  ? BE_YES
                           : strcmp(saved, "no") == 0 ? BE_NO
                                                      : BE_AUTO;
    saved = be_text_at(settings, BE_FACTOR_SETTING);
    double *factor = &chosen->prototype_factor;
    if (!be_parse_real(saved, strlen(saved), factor) ||
        !(*factor > 0 && *factor <= BE_GLVQ_MAX_PROTOTYPES))
        *factor = 1;
    chosen->has_no_offset = !json_object_get(settings, BE_OFFSET_SETTING);
    chosen->precision = strcmp(be_text_at(settings, "--precision"), "8") == 0 ? 8 : 32;
    be_container_close(file);
}

be_status be_glvq_train(const be_samples *samples, const be_glvq_options *glvq_options,
                        const be_options *options, be_glvq_model **model) {
    be_glvq_trainer trainer;
    be_run *run = NULL;
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(samples, glvq_options, options);
    be_glvq_options own = {0};
    BE_TRY(be_adopt_struct(&own, sizeof own, glvq_options, "be_glvq_options"));
    be_glvq_choices chosen = {0};
    adopt_saved_choices(options, &own, &chosen);
    be_status status = be_glvq_trainer_create(&trainer, samples, &own, chosen);
    if (status == BE_OK)
        status = train(&trainer, options, &run);
    if (status == BE_OK) {
        *model = trainer.model;
        trainer.model = NULL;
    }
    be_run_destroy(run);
    be_glvq_trainer_destroy(&trainer);
    return status;
}
