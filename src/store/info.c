/* Describes a stored file of any kind. */
#include "base/json_dump.h"
#include "store/container.h"

#include <besteffort/info.h>

be_status be_info_file(const char *path, char **json) {
    BE_REQUIRE(json);
    *json = NULL;
    BE_REQUIRE(path);
    be_container *file;
    BE_TRY(be_container_open(path, BE_KIND_ANY, &file));
    json_t *facts = json_pack("{sssIsI}", "kind", be_kind_describe(file->kind).name, "format",
                              (json_int_t)file->version, "bytes", (json_int_t)file->size);
    if (json_object_update(facts, file->meta) != 0) {
        json_decref(facts);
        facts = NULL;
    }
    be_container_close(file);
    return be_json_dump(facts, json);
}
