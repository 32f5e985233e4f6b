#include "eyes.h"
#include "print.h"

static const option_spec OPTIONS[] = {
    EYES_OPTION,
    {"roc", "FILE.csv", "Write the ROC curve of the crops", OUTPUT_FILE},
    {0},
};

typedef struct resources {
    be_eye_model *model;
    be_faces *faces;
    be_samples *crops;
    be_evaluation *result;
    double *errors;
} resources;

static double share_within(const resources *held, double limit) {
    size_t count = 0;
    for (size_t i = 0; i < held->faces->count; i++)
        count += held->errors[i] <= limit;
    return 100 * (double)count / (double)held->faces->count;
}

static be_status evaluate(invocation *call, resources *held) {
    be_detect_options options;
    BE_TRY(get_detect_options(call, &options));
    BE_TRY(read_faces(call, call->operands[1], "eyes", &held->faces));
    BE_TRY(be_eye_model_open(call->operands[0], &held->model));
    BE_TRY(need_team(call));
    BE_TRY(be_eyes_crop(held->faces, call->team, call->runtime.seed, 0, 0, &held->crops));
    BE_TRY(be_glvq_evaluate(be_eye_model_classifier(held->model), call->team, held->crops,
                            &held->result));
    BE_TRY(NEW(held->errors, held->faces->count));
    BE_TRY(be_eyes_measure(held->model, call->team, held->faces, &options, held->errors));
    if (get_text(call, "roc"))
        BE_TRY(be_evaluation_write_roc(held->result, NULL, get_text(call, "roc")));
    return print_facts(call,
                       json_pack("{sIsfsfsIsfsf}", "crops", (json_int_t)held->crops->count,
                                 "accuracy", held->result->accuracy, "auc", held->result->auc,
                                 "faces", (json_int_t)held->faces->count, "within_25",
                                 share_within(held, 0.25), "within_10", share_within(held, 0.10)));
}

static be_status run(invocation *call) {
    resources held = {0};
    be_status status = evaluate(call, &held);
    free(held.errors);
    be_evaluation_destroy(held.result);
    be_samples_destroy(held.crops);
    be_faces_destroy(held.faces);
    be_eye_model_destroy(held.model);
    return status;
}

const command eyes_eval_command = {
    .name = "eyes eval",
    .operands = "MODEL IMAGE_DIR",
    .summary = "Measure an eye detector, on crops and on whole images",
    .details = "within_25 and within_10 are the percentages of faces whose two eyes are both found "
               "within 0.25 and 0.10 of the distance between them.",
    .example = "besteffort eyes eval eyes.model yalefaces --eyes test.tsv",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 1,
    .options = {OPTIONS, DETECT_OPTIONS},
    .run = run,
};
