/* Runs GLVQ's training, and makes a model of the result. */
#include "glvq/trainer.h"
#include "runtime/describe.h"

static be_status finish_model(be_glvq_trainer *trainer, be_run *run) {
    be_glvq_model *model = trainer->model;
    const be_glvq_options *options = &trainer->options;
    BE_TRY(be_run_read_table(run, 0, model->weights.values));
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
    BE_TRY(be_run_converge(*run));
    return finish_model(trainer, *run);
}

be_status be_glvq_train(const be_samples *samples, const be_glvq_options *glvq_options,
                        const be_options *options, be_glvq_model **model) {
    be_glvq_trainer trainer;
    be_run *run = NULL;
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(samples, glvq_options, options);
    be_status status = be_glvq_trainer_create(&trainer, samples, glvq_options);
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
