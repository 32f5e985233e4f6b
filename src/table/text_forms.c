/* Makes a user's text safe for JSON, a terminal or a spreadsheet. */
#include "stream/encoding.h"
#include "table/array_write.h"

#include <besteffort/files.h>

#include <string.h>

static be_status convert(const char *text, be_text_form form, be_buffer *result) {
    switch (form) {
    case BE_TEXT_UTF8:
        return be_append_utf8(result, text, strlen(text));
    case BE_TEXT_PRINTABLE:
        return be_append_printable(result, text, strlen(text));
    case BE_TEXT_CSV:
        return be_csv_append_text(result, text);
    }
    return BE_FAIL(BE_ERROR_ARGUMENT, "the form is not a be_text_form");
}

be_status be_text_convert(const char *text, be_text_form form, char **converted) {
    BE_REQUIRE(converted);
    *converted = NULL;
    BE_REQUIRE(text);
    be_buffer result = {0};
    be_status status = convert(text, form, &result);
    if (status == BE_OK)
        status = be_buffer_terminate(&result);
    if (status != BE_OK)
        be_buffer_free(&result);
    *converted = result.data;
    return status;
}
