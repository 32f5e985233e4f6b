#include "eyes.h"
#include "image_list.h"
#include "print.h"
#include "training.h"

static const option_spec OPTIONS[] = {
    {"prototypes", "N", "Prototypes for each class of crops (default: 64)", SETTING},
    {"valid-eyes", "FILE", "Measure accuracy on these faces (default: on training crops)",
     INPUT_FILE},
    {"negatives", "DIR", "Learn from false alarms in these photographs, which have no faces",
     SETTING},
    {"init", "MODEL", "Start from this model's classifier of crops", INPUT_FILE},
    {0},
};

typedef struct resources {
    be_faces *faces, *validation;
    be_eye_model *initial, *model;
    text_list negatives;
} resources;

static be_status train(invocation *call, resources *held) {
    be_eye_options options = {.size = sizeof options};
    training job;
    BE_TRY(get_count(call, "prototypes", 1, BE_EYE_MAX_PROTOTYPES, &options.prototypes));
    BE_TRY(get_crop_counts(call, &options.eye_crops, &options.other_crops));
    BE_TRY(begin_training(call, &job));
    BE_TRY(read_faces(call, call->operands[0], "eyes", &held->faces));
    if (get_text(call, "valid-eyes"))
        BE_TRY(read_faces(call, call->operands[0], "valid-eyes", &held->validation));
    if (get_text(call, "init"))
        BE_TRY(be_eye_model_open(get_text(call, "init"), &held->initial));
    if (get_text(call, "negatives"))
        BE_TRY(add_images(call, get_text(call, "negatives"), &held->negatives));
    options.negative_count = held->negatives.count;
    options.negative_paths = (const char *const *)held->negatives.items;
    options.validation = held->validation;
    options.initial = held->initial;
    if (!call->quiet)
        note("learning to find faces from %zu of them, and then their eyes", held->faces->count);

    be_status status = be_eyes_train(held->faces, &options, &job.options, &held->model);
    const be_progress *progress =
        held->model ? be_glvq_model_progress(be_eye_model_classifier(held->model)) : NULL;
    BE_TRY(end_training(&job, status, progress));
    if (be_rank() > 0)
        return BE_OK;
    BE_TRY(be_eye_model_save(held->model, call->output));
    return report_training(call, &job, progress);
}

static be_status run(invocation *call) {
    resources held = {0};
    be_status status = train(call, &held);
    be_eye_model_destroy(held.model);
    be_eye_model_destroy(held.initial);
    clear_list(&held.negatives);
    be_faces_destroy(held.faces);
    be_faces_destroy(held.validation);
    return status;
}

const command eyes_train_command = {
    .name = "eyes train",
    .operands = "IMAGE_DIR",
    .summary = "Train an eye detector on faces whose eyes are labelled",
    .details = "Positions are in pixels from the top left, and left means the left of the image. "
               "The training options and the summary are those of the classifier of eye crops; the "
               "stages that find faces are trained before it, in a few seconds.",
    .example = "besteffort eyes train yalefaces --eyes train.tsv -o eyes.model",
    .fewest_operands = 1,
    .most_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The model to write",
    .options = {CROP_OPTIONS, OPTIONS, RUNTIME_OPTIONS, TRAINING_OPTIONS},
    .trains = true,
    .run = run,
};
