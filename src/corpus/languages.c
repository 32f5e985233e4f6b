#include "corpus/languages.h"

#include "base/memory.h"
#include "base/number.h"
#include "stream/lines.h"

#include <string.h>

static const be_language LANGUAGES[] = {
    {"none", "", false, false, ""},
};

static bool has_code(const be_language *language, be_text code) {
    for (const char *at = language->codes; *at != '\0'; at += strspn(at, " ")) {
        char one[16];
        at += be_format(one, sizeof one, "%.*s", (int)strcspn(at, " "), at);
        if (be_text_is(code, one))
            return true;
    }
    return false;
}

const be_language *be_language_find(const char *name) {
    be_text code = {name, strcspn(name, "-_")};
    for (size_t i = 0; i < BE_COUNT(LANGUAGES); i++)
        if (be_text_is(be_text_of(name), LANGUAGES[i].name) || has_code(&LANGUAGES[i], code))
            return &LANGUAGES[i];
    return NULL;
}

be_status be_language_need(const char *name, const be_language **language) {
    if ((*language = be_language_find(name)))
        return BE_OK;
    char known[512];
    size_t length = 0;
    for (size_t i = 0; i < BE_COUNT(LANGUAGES); i++)
        length += be_format(known + length, sizeof known - length, "%s%s", i > 0 ? ", " : "",
                            LANGUAGES[i].name);
    return BE_FAIL(BE_ERROR_ARGUMENT, "--language '%.32s' is not one of: %s", name, known);
}
