/* Finds the images in a folder. */
#include "stream/folder.h"
#include "base/path.h"
#include "image/image.h"

#include <besteffort/files.h>

static be_status pick_images(const char *folder, const be_strings *names, size_t skipped,
                             be_path_fn *found, void *user) {
    size_t images = 0;
    for (size_t i = 0; i < names->count; i++) {
        char path[PATH_MAX];
        bool is_image;
        BE_TRY(be_path_join(folder, be_strings_get(names, i), path));
        BE_TRY(be_file_is_image(path, &is_image));
        images += is_image;
        if (is_image)
            BE_TRY(found(path, user));
    }
    if (images == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: holds no images", folder);
    skipped += names->count - images;
    if (skipped > 0)
        be_note("%s: skipped %zu hidden or other file%s", folder, skipped, be_plural(skipped));
    return BE_OK;
}

be_status be_images_find(const char *folder, be_path_fn *found, void *user) {
    BE_REQUIRE(folder, found);
    be_strings names = {0};
    size_t skipped = 0;
    be_status status = be_list_folder(folder, &names, &skipped);
    if (status == BE_OK)
        status = pick_images(folder, &names, skipped, found, user);
    be_strings_free(&names);
    return status;
}
