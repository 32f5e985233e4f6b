/* JSON as the public interface hands it over. */
#ifndef BE_BASE_JSON_DUMP_H
#define BE_BASE_JSON_DUMP_H

#include "base/memory.h"

#include <jansson.h>

/* Takes `value` over; NULL stands for a failed allocation. The text is in a block of our own,
 * because the host may have given Jansson an allocator that be_free does not match. */
static inline be_status be_json_dump(json_t *value, char **text) {
    size_t size = json_dumpb(value, NULL, 0, 0);
    *text = size > 0 ? calloc(size + 1, 1) : NULL;
    if (*text && json_dumpb(value, *text, size, 0) != size) {
        free(*text);
        *text = NULL;
    }
    json_decref(value);
    return *text ? BE_OK : be_fail_memory();
}

#endif
