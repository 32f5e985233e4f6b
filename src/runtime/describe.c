#include "runtime/describe.h"

json_t *be_describe_run(const be_run *run, json_t *own) {
    const be_options *options = be_run_options(run);
    const be_progress *progress = be_run_progress(run);
    bool is_exact = options->batch == 1; /* Every mode then gives the same weights. */
    json_t *facts = json_pack(
        "{sssssIsIsIsfsfsIsIsIsIsf}", "mode", is_exact ? "in order" : be_mode_name(options->mode),
        "mitigate", be_mitigation_name(is_exact ? BE_MITIGATE_NONE : options->mitigation), "batch",
        (json_int_t)options->batch, "precision", (json_int_t)options->precision, "seed",
        (json_int_t)options->seed, "rate", options->rate, "drop_share", options->drop_share,
        "drop_settled", (json_int_t)options->drop_settled, "patience",
        (json_int_t)options->patience, "epochs", (json_int_t)progress->epochs, "iterations",
        (json_int_t)progress->iterations, progress->quality_name, progress->quality);
    if (json_object_update_new(facts, own) == 0)
        return facts;
    json_decref(facts);
    return NULL;
}
