#include "arrays.h"
#include "image_list.h"
#include "print.h"
#include "texture_options.h"

#include <math.h>

static const option_spec OPTIONS[] = {
    {"merge-images", NULL,
     "Add up all the images' matrices, as of one volume's slices, for one row", SETTING},
    {0},
};

typedef struct job {
    be_texture_options options;
    text_list paths;
    be_cooccurrence *matrices;
    be_texture_result *result;
    array_file output;
    double seconds;
} job;

static be_status describe_all(invocation *call, job *self) {
    bool merges = get_text(call, "merge-images");
    for (size_t i = 0; i < self->paths.count; i++) {
        be_texture_source source = {sizeof source, .path = self->paths.items[i],
                                    .mask_path = get_text(call, "mask")};
        if (!self->matrices)
            BE_TRY(be_cooccurrence_create(&self->options, &self->matrices));
        BE_TRY(be_cooccurrence_add(self->matrices, &source, NULL, call->team));
        if (merges && i + 1 < self->paths.count)
            continue;
        double low = self->result ? self->result->low : NAN,
               high = self->result ? self->result->high : NAN;
        be_texture_result_destroy(self->result);
        BE_TRY(be_cooccurrence_features(self->matrices, &self->result));
        if (i == 1 && !merges && (low != self->result->low || high != self->result->high))
            note("each image's levels cover its own range; --range makes them comparable");
        if (isnan(self->result->values[0]))
            note("%s: has no valid pair of pixels, so its features are NaN", source.path);
        if (!self->output.file)
            BE_TRY(begin_array(call->output, false, merges ? 1 : self->paths.count,
                               self->result->channels, &self->output));
        write_array_row(&self->output, self->result->values);
        self->seconds += self->result->compute_seconds;
        be_cooccurrence_destroy(self->matrices);
        self->matrices = NULL;
    }
    return BE_OK;
}

static be_status describe(invocation *call, job *self) {
    be_offset offsets[BE_MAX_OFFSETS];
    BE_TRY(get_texture_options(call, &self->options, offsets));
    BE_TRY(list_images(call, 0, &self->paths));
    BE_TRY(need_team(call));
    double opening = be_device_startup_seconds(call->device);
    be_status status = describe_all(call, self);
    BE_TRY(be_outfile_finish(self->output.file, status));
    const be_texture_result *result = self->result;
    if (!result)
        return FAIL(BE_ERROR_ARGUMENT, "there are no images");
    json_t *facts = json_loads(result->description, 0, NULL);
    json_object_update_new(facts,
                           describe_images_done(call, self->paths.count, self->seconds + opening));
    return print_facts(call, facts);
}

static be_status run(invocation *call) {
    job self = {0};
    be_status status = describe(call, &self);
    clear_list(&self.paths);
    be_cooccurrence_destroy(self.matrices);
    be_texture_result_destroy(self.result);
    return status;
}

const command features_texture_command = {
    .name = "features texture",
    .operands = "IMAGE...",
    .summary = "Describe each image by features of its co-occurrence matrix",
    .details = TEXTURE_FEATURES,
    .example = "besteffort features texture tiles/ --levels 64 --features haralick -o features.csv",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .output = PRODUCT_FILE,
    .output_help = "The array to write: .npy or .csv",
    .options = {TEXTURE_OPTIONS, OPTIONS},
    .run = run,
};
