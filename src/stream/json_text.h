#ifndef BE_STREAM_JSON_TEXT_H
#define BE_STREAM_JSON_TEXT_H

#include "base/json.h"
#include "stream/encoding.h"

#include <string.h>

/* A JSON string from text that may not be UTF-8, such as a file's name. */
static inline json_t *be_json_text(const char *text) {
    be_buffer valid = {0};
    json_t *string = be_append_utf8(&valid, text, strlen(text)) == BE_OK
                         ? json_stringn(valid.size ? valid.data : "", valid.size)
                         : NULL;
    be_buffer_free(&valid);
    return string;
}

#endif
