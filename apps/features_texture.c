#include "device/device.h"
#include "image_list.h"
#include "print.h"
#include "table/array_write.h"
#include "texture_options.h"

#include <math.h>

static const option_spec OPTIONS[] = {
    {"merge-images", NULL,
     "Add up all the images' matrices, as of one volume's slices, for one row", SETTING},
    {0},
};

typedef struct job {
    be_texture_options options;
    be_strings paths;
    be_cooccurrence *matrices;
    be_texture_result *result;
    be_buffer rows;
    double seconds;
} job;

static be_status describe_all(invocation *call, job *self) {
    bool merges = get_text(call, "merge-images");
    for (size_t i = 0; i < self->paths.count; i++) {
        be_texture_source source = {sizeof source, .path = be_strings_get(&self->paths, i),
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
            be_note("each image's levels cover its own range; --range makes them comparable");
        if (isnan(self->result->values[0]))
            be_note("%s: has no valid pair of pixels, so its features are NaN", source.path);
        BE_TRY(be_buffer_append(&self->rows, self->result->values,
                                self->result->channels * sizeof(float)));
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
    double opening = call->device->site.startup_seconds;
    BE_TRY(describe_all(call, self));
    const be_texture_result *result = self->result;
    if (!result)
        return BE_FAIL(BE_ERROR_ARGUMENT, "there are no images");
    BE_TRY(be_array_save(call->output, self->rows.data,
                         self->rows.size / sizeof(float) / result->channels, result->channels));
    json_t *facts = json_loads(result->description, 0, NULL);
    json_object_update_new(facts,
                           describe_images_done(call, self->paths.count, self->seconds + opening));
    return print_facts(call, facts);
}

static be_status run(invocation *call) {
    job self = {0};
    be_status status = describe(call, &self);
    be_strings_free(&self.paths);
    be_cooccurrence_destroy(self.matrices);
    be_texture_result_destroy(self.result);
    be_buffer_free(&self.rows);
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
