#include "image_list.h"

#include "base/path.h"
#include "device/device.h"
#include "image/image.h"
#include "stream/folder.h"
#include "stream/json_text.h"

#include <string.h>
#include <sys/stat.h>

static be_status add_images(const char *folder, const be_strings *names, size_t skipped,
                            be_strings *paths) {
    size_t before = paths->count;
    for (size_t i = 0; i < names->count; i++) {
        char path[PATH_MAX];
        bool is_image;
        BE_TRY(be_path_join(folder, be_strings_get(names, i), path));
        BE_TRY(be_file_is_image(path, &is_image));
        skipped += !is_image;
        if (is_image)
            BE_TRY(be_strings_add(paths, path, strlen(path)));
    }
    if (paths->count == before)
        return BE_FAIL(BE_ERROR_INPUT, "%s: holds no images", folder);
    if (skipped > 0)
        be_note("%s: skipped %zu hidden or other file%s", folder, skipped, be_plural(skipped));
    return BE_OK;
}

static be_status add_operand(const char *operand, be_strings *paths) {
    struct stat facts;
    if (stat(operand, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return be_strings_add(paths, operand, strlen(operand));
    be_strings names = {0};
    size_t skipped = 0;
    be_status status = be_list_folder(operand, &names, &skipped);
    if (status == BE_OK)
        status = add_images(operand, &names, skipped, paths);
    be_strings_free(&names);
    return status;
}

be_status list_images(const invocation *call, size_t first, be_strings *paths) {
    for (size_t i = first; i < call->operand_count; i++)
        BE_TRY(add_operand(call->operands[i], paths));
    for (size_t i = 0; call->output && i < paths->count; i++)
        if (be_path_same(be_strings_get(paths, i), call->output))
            return BE_FAIL(BE_ERROR_INPUT, "%s: is both an input and an output", call->output);
    return BE_OK;
}

json_t *describe_images_done(const invocation *call, size_t count, double seconds) {
    const be_site *site = &call->device->site;
    return json_pack("{sIsosfsfsf}", "images", (json_int_t)count, "device",
                     be_json_text(be_device_name(call->device)), "compute_seconds",
                     seconds - site->transfer_seconds - site->startup_seconds, "transfer_seconds",
                     site->transfer_seconds, "startup_seconds", site->startup_seconds);
}
