#include "image_list.h"

#include "print.h"

#include <sys/stat.h>

static be_status add_path(const char *path, void *paths) {
    return add_to_list(paths, path);
}

be_status add_images(const invocation *call, const char *place, text_list *paths) {
    struct stat facts;
    size_t first = paths->count;
    bool is_folder = stat(place, &facts) == 0 && S_ISDIR(facts.st_mode);
    BE_TRY(is_folder ? be_images_find(place, add_path, paths) : add_to_list(paths, place));
    for (size_t i = first; call->output && i < paths->count; i++)
        if (be_path_same(paths->items[i], call->output))
            return FAIL(BE_ERROR_INPUT, "%s: is both an input and an output", call->output);
    return BE_OK;
}

be_status list_images(const invocation *call, size_t first, text_list *paths) {
    for (size_t i = first; i < call->operand_count; i++)
        BE_TRY(add_images(call, call->operands[i], paths));
    return BE_OK;
}

json_t *describe_images_done(const invocation *call, size_t count, double seconds) {
    double startup = be_device_startup_seconds(call->device);
    double transfer = be_device_transfer_seconds(call->device);
    return add_device_costs(call,
                            json_pack("{sIsosfsfsf}", "images", (json_int_t)count, "device",
                                      json_text(be_device_name(call->device)), "compute_seconds",
                                      seconds - transfer - startup, "transfer_seconds", transfer,
                                      "startup_seconds", startup));
}
