#include "eyes.h"
#include "print.h"

static be_status crop(invocation *call, be_faces **faces, be_samples **crops) {
    size_t eyes = 0, others = 0;
    if (has_ending(call->output, ".npy"))
        return FAIL(BE_ERROR_ARGUMENT, "a .npy file would lose the labels; write .csv");
    BE_TRY(get_crop_counts(call, &eyes, &others));
    BE_TRY(read_faces(call, call->operands[0], "eyes", faces));
    BE_TRY(need_team(call));
    BE_TRY(be_eyes_crop(*faces, call->team, call->runtime.seed, eyes, others, crops));
    BE_TRY(be_samples_write(*crops, call->output));
    return print_facts(call, json_pack("{sIsI}", "faces", (json_int_t)(*faces)->count, "crops",
                                       (json_int_t)(*crops)->count));
}

static be_status run(invocation *call) {
    be_faces *faces = NULL;
    be_samples *crops = NULL;
    be_status status = crop(call, &faces, &crops);
    be_samples_destroy(crops);
    be_faces_destroy(faces);
    return status;
}

const command eyes_crop_command = {
    .name = "eyes crop",
    .operands = "IMAGE_DIR",
    .summary = "Write the vectors of crops of eyes and other things, as a table",
    .details = "The label is 1 for an eye and 0 for anything else. Crops of one face are alike, so "
               "make a test set from other people, never from other rows.",
    .example = "besteffort eyes crop yalefaces --eyes train.tsv -o eyes.csv",
    .fewest_operands = 1,
    .most_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The CSV file to write",
    .options = {CROP_OPTIONS},
    .run = run,
};
