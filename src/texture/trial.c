/* Whether maps go to a device. A sample is an image of noise, mapped with the same options. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "texture/texture.h"

#include <besteffort/random.h>

#include <math.h>

enum { LONGEST_SIDE = 1024, SAMPLES_IN_THE_WHOLE = 16 };

typedef struct sampling {
    const be_texture_plan *plan;
    be_team *team;
    size_t side;
} sampling;

static be_status map_noise(be_device *device, const void *user, be_sample *sample) {
    const sampling *self = user;
    char names[BE_MAX_TEXTURE_FEATURES * 24];
    for (size_t f = 0, length = 0; f < self->plan->feature_count; f++)
        length += be_format(names + length, sizeof names - length, f > 0 ? ",%s" : "%s",
                            be_texture_feature_name(self->plan->features[f]));
    be_texture_options options = self->plan->options;
    options.features = names;
    options.band = 0;
    options.no_data = options.low = options.high = NAN;
    options.equal_probability = false;
    options.device = device;
    options.on_progress = NULL;
    uint8_t *pixels;
    size_t count = self->side * self->side;
    BE_TRY(BE_NEW(pixels, count));
    be_random random = be_random_stream(1, 0);
    for (size_t i = 0; i < count; i++)
        pixels[i] = (uint8_t)(i % self->side / 8 + be_random_below(&random, 128));
    be_image image = {sizeof image, self->side, self->side, 1, BE_DEPTH_8, pixels};
    be_texture_result *result;
    double start = be_now();
    be_status status =
        be_texture_maps(&(be_texture_source){sizeof(be_texture_source), .image = &image}, &options,
                        self->team, NULL, NULL, &result);
    *sample = (be_sample){be_now() - start, 0};
    /* The exponential of imc2 may differ in its last bit. */
    for (size_t c = 0; status == BE_OK && c < result->channels; c++)
        if (strncmp(result->names[c], "imc2", 4) != 0)
            sample->digest = XXH3_64bits_withSeed(result->values + c * count, count * sizeof(float),
                                                  sample->digest);
    be_texture_result_destroy(result);
    free(pixels);
    return status;
}

be_device *be_device_for_maps(const be_texture_plan *plan, size_t pixels, be_team *team) {
    sampling sample = {
        plan, team, be_min((size_t)sqrt((double)pixels / SAMPLES_IN_THE_WHOLE) + 1, LONGEST_SIDE)};
    /* Only counts cost more in a larger window. */
    uint32_t counted =
        1U << BE_SUM_LOG | 1U << BE_GAP_LOG | 1U << BE_FIRST_LOG | ~0U << BE_SECOND_LOG;
    double steps = (double)plan->options.offset_count *
                   ((double)plan->options.window * __builtin_popcount(plan->needs & counted) +
                    2 * __builtin_popcount(plan->needs));
    be_trial trial = {BE_GPU_FOR_MAPS, 2e-9 * steps * (double)pixels / (double)be_team_size(team),
                      (double)(sample.side * sample.side) / (double)pixels, map_noise, &sample};
    be_device *device = be_device_for(plan->options.device, &trial);
    if (!device || device->site.has_doubles)
        return device;
    be_note("%s: has no double precision, which maps need; using the CPU instead",
            device->site.name);
    device->is_in_use = false;
    return NULL;
}
