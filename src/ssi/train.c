/* Runs SSI's training, and makes a model of the result. */
#include "runtime/describe.h"
#include "ssi/trainer.h"

#include <string.h>

static json_t *describe_training(const be_ssi_trainer *self, be_run *run) {
    return be_describe_run(
        run, json_pack("{sfsbsIsI}", "drop_write", self->options.drop_write, "from_another_model",
                       self->options.initial != NULL, "links", (json_int_t)self->links->count,
                       "validation_links", (json_int_t)self->options.validation->count));
}

static be_status take_weights(const be_ssi_task *task, be_run *run, be_ssi_model *model) {
    size_t rows = be_ssi_model_rows(model);
    float *weights = be_allocate_untouched(rows * task->columns, sizeof *weights);
    if (!weights)
        return BE_ERROR_MEMORY;
    model->weights = model->trained_weights = weights;
    BE_TRY(be_run_read_table(run, 0, weights));
    for (size_t row = 1; task->dimensions < task->columns && row < rows; row++)
        memmove(weights + row * task->dimensions, weights + row * task->columns,
                task->dimensions * sizeof *weights);
    return BE_OK;
}

static json_t *describe_signals(const be_ssi_model *model) {
    json_t *signals = json_object();
    for (size_t i = 0; model->variant == BE_SSI_FULL && i < BE_SIGNALS; i++) {
        if (json_object_set_new(signals, BE_SIGNAL_NAMES[i], json_real(model->signal_weights[i]))) {
            json_decref(signals);
            return NULL;
        }
    }
    return signals;
}

static be_status take_model(const be_ssi_trainer *self, be_run *run, be_ssi_model *model) {
    const be_ssi_task *task = &self->full.task;
    *model = (be_ssi_model){.variant = self->options.variant,
                            .words = task->words,
                            .dimensions = task->dimensions,
                            .drop_read = self->options.drop_read,
                            .progress = *be_run_progress(run)};
    memcpy(model->signal_weights, self->full.signal_weights, sizeof model->signal_weights);
    bool is_wanted_here = be_run_options(run)->backend != BE_BACKEND_MPI || be_rank() == 0;
    BE_TRY(is_wanted_here ? take_weights(task, run, model) : be_run_read_table(run, 0, NULL));
    model->meta = json_pack(
        "{sssIsIss?sfso}", "variant", be_ssi_variant_name(model->variant), "words",
        (json_int_t)model->words, "dimensions", (json_int_t)model->dimensions, "vocabulary",
        json_string_value(json_object_get(task->corpus->file->meta, "vocabulary")), "drop_read",
        model->drop_read, "training", describe_training(self, run));
    if (!model->meta || (model->variant == BE_SSI_FULL &&
                         json_object_set_new(model->meta, "signals", describe_signals(model)) != 0))
        return be_fail_memory();
    return BE_OK;
}

static be_status train(be_ssi_trainer *trainer, const be_options *options, be_run **run) {
    be_algorithm algorithm;
    BE_TRY(be_ssi_trainer_algorithm(trainer, options->mode, &algorithm));
    BE_TRY(be_run_create(&algorithm, options, run));
    if (trainer->options.initial && trainer->options.initial->file)
        be_container_release(trainer->options.initial->file);
    return be_run_converge(*run);
}

be_status be_ssi_train(const be_corpus *corpus, const be_ssi_options *ssi_options,
                       const be_options *options, be_ssi_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(corpus, ssi_options, options);
    BE_TRY(BE_NEW(*model, 1));
    be_ssi_trainer trainer;
    be_run *run = NULL;
    be_status status = be_ssi_trainer_create(&trainer, corpus, ssi_options);
    if (status == BE_OK)
        status = train(&trainer, options, &run);
    be_ssi_trainer_free_run(&trainer); /* Before the model is copied, to keep the peak low. */
    if (status == BE_OK)
        status = take_model(&trainer, run, *model);
    be_run_destroy(run);
    be_ssi_trainer_destroy(&trainer);
    if (status != BE_OK) {
        be_ssi_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
