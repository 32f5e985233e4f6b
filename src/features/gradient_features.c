/* Histograms of gradients for whole images. */
#include "device/device.h"
#include "features/gradient.h"

enum { PATCH_PIXELS = BE_PATCH * BE_PATCH };
_Static_assert((int)BE_PATCH == (int)BE_GRADIENT_PATCH, "devices take the same patches");

typedef struct batch {
    const be_image *const *images;
    float *patches, *vectors;
} batch;

static be_status cut_patch(size_t index, size_t worker, void *user) {
    (void)worker;
    const batch *job = user;
    be_image own;
    BE_TRY(be_image_adopt(&own, job->images[index]));
    double width = (double)own.width, height = (double)own.height;
    be_frame whole = {.centre = {width / 2, height / 2},
                      .across.x = width / BE_WINDOW,
                      .down.y = height / BE_WINDOW};
    be_pyramid pyramid = {0};
    be_status status = be_pyramid_create(&pyramid, &own);
    if (status == BE_OK)
        status = be_pyramid_cut(
            &pyramid, &whole, &(be_grey){BE_PATCH, BE_PATCH, job->patches + index * PATCH_PIXELS});
    be_pyramid_free(&pyramid);
    return status;
}

static be_status describe_patch(size_t index, size_t worker, void *user) {
    (void)worker;
    const batch *job = user;
    return be_patch_vector(job->patches + index * PATCH_PIXELS,
                           job->vectors + index * BE_GRADIENT_FEATURES);
}

static be_status gradient_histograms_on_cpu(be_site *site, const float *patches, size_t count,
                                            float *vectors) {
    return be_parallel_for(site->team, count, describe_patch,
                           &(batch){NULL, (float *)patches, vectors});
}

be_status be_gradient_features(const be_image *const *images, size_t count, be_device *device,
                               be_team *team, float *features) {
    if (count > 0)
        BE_REQUIRE(images, features);
    batch job = {images, be_allocate_untouched(count, PATCH_PIXELS * sizeof(float)), features};
    be_status status =
        job.patches ? be_parallel_for(team, count, cut_patch, &job) : BE_ERROR_MEMORY;
    device = be_device_for_counting(device);
    if (status == BE_OK)
        status = BE_OPERATE(device, team, gradient_histograms, gradient_histograms_on_cpu,
                            job.patches, count, features);
    free(job.patches);
    return status;
}
