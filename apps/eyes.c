#include "eyes.h"

enum { MOST_CROPS = 1000000 };

const option_spec CROP_OPTIONS[] = {
    EYES_OPTION,
    {"eye-crops", "N", "Crops of eyes to draw (default: 2400)", SETTING},
    {"other-crops", "N", "Crops of other things to draw (default: 3000)", SETTING},
    {0},
};

const option_spec DETECT_OPTIONS[] = {
    {"threshold", "X", "Report pairs that score this much (default: 0); lower finds more", SETTING},
    {"min-distance", "PIXELS", "The least distance between two eyes (default: 14)", SETTING},
    {"max-distance", "PIXELS", "The most (default: no limit)", SETTING},
    {"max-tilt", "DEGREES", "How far a head may lean either way, up to 180 (default: 30)", SETTING},
    {0},
};

be_status get_crop_counts(const invocation *call, size_t *eyes, size_t *others) {
    BE_TRY(get_count(call, "eye-crops", 1, MOST_CROPS, eyes));
    return get_count(call, "other-crops", 1, MOST_CROPS, others);
}

be_status get_detect_options(const invocation *call, be_detect_options *options) {
    *options = (be_detect_options){.size = sizeof *options};
    BE_TRY(get_real(call, "threshold", BE_RANGE_ANY, &options->threshold));
    BE_TRY(get_real(call, "min-distance", BE_RANGE_POSITIVE, &options->least_distance));
    BE_TRY(get_real(call, "max-distance", BE_RANGE_POSITIVE, &options->most_distance));
    double tilt = BE_EYE_DEFAULT_TILT;
    BE_TRY(get_real(call, "max-tilt", BE_RANGE_ANY, &tilt));
    if (tilt < 0 || tilt > BE_EYE_MAX_TILT)
        return FAIL(BE_ERROR_ARGUMENT, "--max-tilt must be from 0 to %d degrees", BE_EYE_MAX_TILT);
    options->most_tilt = tilt > 0 ? tilt : BE_EYE_UPRIGHT;
    return BE_OK;
}

be_status read_faces(const invocation *call, const char *folder, const char *option,
                     be_faces **faces) {
    const char *list;
    BE_TRY(need_text(call, option, &list));
    BE_TRY(be_faces_read(folder, list, faces));
    for (size_t i = 0; call->output && i < (*faces)->image_count; i++)
        if (be_path_same((*faces)->paths[i], call->output))
            return FAIL(BE_ERROR_INPUT, "%s: is both an input and an output", call->output);
    return BE_OK;
}
