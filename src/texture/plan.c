/* Texture's options, and the description of a result. */
#include "base/json.h"
#include "base/number.h"
#include "texture/texture.h"

#include <string.h>

void be_texture_options_init(be_texture_options *options, size_t size) {
    be_texture_options defaults = {.size = size,
                                   .levels = 32,
                                   .window = 7,
                                   .no_data = NAN,
                                   .low = NAN,
                                   .high = NAN,
                                   .flat_correlation = 1};
    if (options)
        memcpy(options, &defaults, be_min(size, sizeof defaults));
}

be_status be_texture_plan_create(be_texture_plan *plan, const be_texture_options *given) {
    static const be_offset DIRECTIONS[] = {{1, 0}, {1, -1}, {0, 1}, {1, 1}};
    be_texture_options *options = &plan->options;
    be_texture_options_init(options, sizeof *options);
    BE_TRY(be_adopt_struct(options, sizeof *options, given, "be_texture_options"));
    if (!options->offsets) {
        options->offsets = DIRECTIONS;
        options->offset_count = BE_COUNT(DIRECTIONS);
    }
    if (options->levels < 2 || options->levels > BE_MAX_LEVELS ||
        options->offset_count - 1 >= BE_MAX_OFFSETS || options->rule > BE_OFFSETS_EACH)
        return BE_FAIL(BE_ERROR_ARGUMENT, "texture takes 2 to %d levels, and 1 to %d offsets",
                       BE_MAX_LEVELS, BE_MAX_OFFSETS);
    if (isnan(options->low) != isnan(options->high) || options->low > options->high ||
        isinf(options->high - options->low))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--range takes a low value and a high one, in that order");
    for (size_t i = 0; i < options->offset_count; i++) {
        be_offset offset = plan->offsets[i] = options->offsets[i];
        if ((offset.dx == 0 && offset.dy == 0) ||
            fabs((double)offset.dx) + fabs((double)offset.dy) > BE_MAX_IMAGE_SIDE)
            return BE_FAIL(BE_ERROR_ARGUMENT, "the offset %d,%d joins no two pixels", offset.dx,
                           offset.dy);
    }
    options->offsets = plan->offsets;
    BE_TRY(be_choose_features(plan));
    plan->groups = options->rule == BE_OFFSETS_MERGED ? 1 : options->offset_count;
    plan->channels = plan->feature_count * (options->rule == BE_OFFSETS_EACH ? plan->groups : 1);
    return BE_OK;
}

static be_status name_channels(const be_texture_plan *plan, be_owned_texture *result) {
    for (size_t channel = 0; channel < plan->channels; channel++) {
        char name[96];
        be_offset offset = plan->offsets[channel / plan->feature_count];
        const char *feature =
            be_texture_feature_name(plan->features[channel % plan->feature_count]);
        size_t length =
            plan->channels > plan->feature_count
                ? be_format(name, sizeof name, "%s(%d,%d)", feature, offset.dx, offset.dy)
                : be_format(name, sizeof name, "%s", feature);
        BE_TRY(be_strings_add(&result->names, name, length));
    }
    BE_TRY(BE_NEW(result->pointers, plan->channels));
    for (size_t channel = 0; channel < plan->channels; channel++)
        result->pointers[channel] = be_strings_get(&result->names, channel);
    return BE_OK;
}

be_status be_texture_result_create(const be_texture_plan *plan, double low, double high,
                                   bool has_window, be_owned_texture **result) {
    static const char *const RULES[] = {"average", "merged", "each"};
    const be_texture_options *options = &plan->options;
    BE_TRY(BE_NEW(*result, 1));
    be_owned_texture *made = *result;
    BE_TRY(name_channels(plan, made));
    json_t *names = json_array(), *offsets = json_array();
    for (size_t i = 0; i < plan->channels; i++)
        json_array_append_new(names, json_string(made->pointers[i]));
    for (size_t i = 0; i < options->offset_count; i++)
        json_array_append_new(offsets,
                              json_sprintf("%d,%d", plan->offsets[i].dx, plan->offsets[i].dy));
    json_t *facts = json_pack(
        "{soso*sIsosososssbsbsssi}", "features", names, "window",
        has_window ? json_integer((json_int_t)options->window) : NULL, "levels",
        (json_int_t)options->levels, "low", be_json_number(low), "high", be_json_number(high),
        "offsets", offsets, "combine", RULES[options->rule], "symmetric", !options->directed,
        "equal_probability", options->equal_probability, "log_base",
        options->natural_log ? "e" : "2", "first_level", options->levels_from_one);
    made->description = facts ? json_dumps(facts, 0) : NULL;
    json_decref(facts);
    made->shown = (be_texture_result){.width = 1,
                                      .height = 1,
                                      .channels = plan->channels,
                                      .names = made->pointers,
                                      .low = low,
                                      .high = high,
                                      .description = made->description};
    return made->description ? BE_OK : be_fail_memory();
}

void be_texture_result_destroy(be_texture_result *result) {
    be_owned_texture *self = (be_owned_texture *)result;
    if (!self)
        return;
    be_strings_free(&self->names);
    free(self->pointers);
    free(self->description);
    free(self->values);
    free(self);
}
