/* features gradient, and features color: images are read in batches, for one call each. */
#include "arrays.h"
#include "image_list.h"
#include "print.h"

enum { MOST_IMAGES = 2048, BATCH_BYTES = 256 << 20 };

static const option_spec GRADIENT_OPTIONS[] = {DEVICE_OPTION, {0}};
static const option_spec COLOR_OPTIONS[] = {
    {"bins", "B", "Bins for each channel, 2 to 64 (default: 4)", SETTING},
    {"counts", NULL, "Write exact counts, not shares that sum to 1", SETTING},
    {"keep-transparent", NULL, "Count pixels of alpha 0 too", SETTING},
    DEVICE_OPTION,
    {0},
};

typedef struct job {
    be_color_options color; /* With no bins for gradients. */
    bool writes_counts;
    text_list paths;
    size_t first, columns;
    be_image *images[MOST_IMAGES];
    uint64_t *counts;
    float *rows;
    array_file output;
    double seconds;
} job;

static be_status read_image(size_t index, size_t worker, void *user) {
    (void)worker;
    job *self = user;
    const char *path = self->paths.items[self->first + index];
    BE_TRY(be_image_read(path, &self->images[(self->first + index) % MOST_IMAGES]));
    if (self->color.bins > 0 &&
        self->images[(self->first + index) % MOST_IMAGES]->depth == BE_DEPTH_FLOAT)
        return FAIL(BE_ERROR_INPUT,
                    "%s: colours can be counted only in unsigned samples of 8 or 16 bits", path);
    return BE_OK;
}

static void write_row(const job *self, size_t row) {
    const uint64_t *counts = self->counts + (self->color.bins > 0 ? row * self->columns : 0);
    float *values = self->rows + row * self->columns;
    double total = 0;
    for (size_t i = 0; self->color.bins > 0 && i < self->columns; i++)
        total += (double)counts[i];
    for (size_t i = 0; self->color.bins > 0 && i < self->columns; i++)
        values[i] = total > 0 ? (float)((double)counts[i] / total) : 0;
    write_array_row(&self->output, self->writes_counts ? (const void *)counts : values);
}

static size_t count_bytes(const be_image *image) {
    static const size_t SIZES[] = {[BE_DEPTH_8] = 1, [BE_DEPTH_16] = 2, [BE_DEPTH_FLOAT] = 4};
    return image->width * image->height * image->channels * SIZES[image->depth];
}

static be_status describe_batch(const invocation *call, job *self, size_t room) {
    size_t start = self->first, end = MIN(start + room, self->paths.count);
    end = MIN(end, start - start % MOST_IMAGES + MOST_IMAGES);
    be_image **images = self->images + start % MOST_IMAGES;
    for (size_t bytes = 0, step = be_team_size(call->team);
         self->first < end && bytes < BATCH_BYTES;) {
        size_t count = MIN(step, end - self->first);
        BE_TRY(be_parallel_for(call->team, count, read_image, self));
        for (size_t i = 0; i < count; i++, self->first++)
            bytes += count_bytes(images[self->first - start]);
    }
    size_t count = self->first - start;
    self->seconds -= seconds_now();
    BE_TRY(self->color.bins > 0 ? be_color_histograms((const be_image *const *)images, count,
                                                      &self->color, call->team, self->counts)
                                : be_gradient_features((const be_image *const *)images, count,
                                                       call->device, call->team, self->rows));
    self->seconds += seconds_now();
    for (size_t i = 0; i < count; i++) {
        write_row(self, i);
        be_image_destroy(images[i]);
        images[i] = NULL;
    }
    return be_outfile_flush(self->output.file);
}

static be_status describe_all(invocation *call, job *self) {
    BE_TRY(need_device(call));
    BE_TRY(list_images(call, 0, &self->paths));
    BE_TRY(need_team(call));
    size_t room =
        MIN(MIN(self->paths.count, MOST_IMAGES), BATCH_BYTES / (self->columns * sizeof(uint64_t)));
    self->color.device = call->device;
    self->seconds = be_device_startup_seconds(call->device);
    BE_TRY(NEW(self->rows, room * self->columns));
    BE_TRY(NEW(self->counts, self->color.bins > 0 ? room * self->columns : 1));
    BE_TRY(begin_array(call->output, self->writes_counts, self->paths.count, self->columns,
                       &self->output));
    while (self->first < self->paths.count)
        BE_TRY(describe_batch(call, self, room));
    return BE_OK;
}

static be_status run(invocation *call, job *self) {
    be_status status = describe_all(call, self);
    status = be_outfile_finish(self->output.file, status);
    if (status == BE_OK) {
        json_t *facts = json_pack("{sI}", "features", (json_int_t)self->columns);
        json_object_update_new(facts, describe_images_done(call, self->paths.count, self->seconds));
        status = print_facts(call, facts);
    }
    for (size_t i = 0; i < MOST_IMAGES; i++)
        be_image_destroy(self->images[i]);
    clear_list(&self->paths);
    free(self->rows);
    free(self->counts);
    return status;
}

static be_status run_gradient(invocation *call) {
    return run(call, &(job){.columns = BE_GRADIENT_FEATURES});
}

static be_status run_color(invocation *call) {
    job self = {.color = {sizeof self.color, 4, get_text(call, "keep-transparent"), NULL},
                .writes_counts = get_text(call, "counts")};
    BE_TRY(get_count(call, "bins", 2, BE_MAX_COLOR_BINS, &self.color.bins));
    self.columns = self.color.bins * self.color.bins * self.color.bins;
    return run(call, &self);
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
    .options = {GRADIENT_OPTIONS},
    .run = run_gradient,
};

const command features_color_command = {
    .name = "features color",
    .operands = "IMAGE...",
    .summary = "Describe each image by a histogram of its colours",
    .details = "A row has B x B x B bins, with red the slowest and blue the fastest. A folder "
               "stands for the images in it.",
    .example = "besteffort features color photos/ --bins 8 -o colours.npy",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .output = PRODUCT_FILE,
    .output_help = "The array to write: .npy or .csv",
    .options = {COLOR_OPTIONS},
    .run = run_color,
};
