#include "base/clock.h"
#include "image_list.h"
#include "io/array.h"
#include "print.h"

typedef struct job {
    be_strings paths;
    float *rows;
    double *seconds;
} job;

static be_status describe_image(size_t index, size_t worker, void *user) {
    const job *self = user;
    be_image *image;
    BE_TRY(be_image_read(be_strings_get(&self->paths, index), &image));
    double start = be_now();
    be_status status = be_gradient_features(image, self->rows + index * BE_GRADIENT_FEATURES);
    self->seconds[worker] += be_now() - start;
    be_image_destroy(image);
    return status;
}

static be_status describe_all(invocation *call, job *self) {
    BE_TRY(list_images(call, 0, &self->paths));
    BE_TRY(need_team(call));
    BE_TRY(BE_NEW(self->rows, self->paths.count * BE_GRADIENT_FEATURES));
    BE_TRY(BE_NEW(self->seconds, be_team_size(call->team)));
    BE_TRY(be_parallel_for(call->team, self->paths.count, describe_image, self));
    BE_TRY(be_array_save(call->output, self->rows, self->paths.count, BE_GRADIENT_FEATURES));
    double seconds = 0;
    for (size_t worker = 0; worker < be_team_size(call->team); worker++)
        seconds = seconds > self->seconds[worker] ? seconds : self->seconds[worker];
    return print_facts(call,
                       json_pack("{sIsisf}", "images", (json_int_t)self->paths.count, "features",
                                 BE_GRADIENT_FEATURES, "compute_seconds", seconds));
}

static be_status run(invocation *call) {
    job self = {0};
    be_status status = describe_all(call, &self);
    be_strings_free(&self.paths);
    free(self.rows);
    free(self.seconds);
    return status;
}

const command features_gradient_command = {
    .name = "features gradient",
    .operands = "IMAGE...",
    .summary = "Describe each image by a histogram of its gradients",
    .details = "An image is scaled to 48 x 48 grey pixels, and gives a row of 8 x 8 cells of 8 "
               "directions, of length 1. A folder stands for the images in it.",
    .example = "besteffort features gradient photos/*.jpg -o features.npy",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .output = PRODUCT_FILE,
    .output_help = "The array to write: .npy or .csv",
    .run = run,
};
