#include "base/option.h"

#include "base/number.h"

#include <string.h>

be_status be_option_count(const char *name, const char *text, size_t low, size_t high,
                          size_t *value) {
    BE_REQUIRE(name, text, value);
    uint64_t parsed;
    if (!be_parse_count(text, strlen(text), &parsed) || parsed < low || parsed > high)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s takes a whole number from %zu to %zu, not '%s'",
                       name, low, high, text);
    *value = parsed;
    return BE_OK;
}

be_status be_option_real(const char *name, const char *text, be_range range, double *value) {
    static const char *const WANTED[] = {"a number", "a positive number",
                                         "a number that is at least 0 and below 1",
                                         "a percentage above 1 and up to 100, such as 93.5"};
    BE_REQUIRE(name, text, value);
    if ((size_t)range >= sizeof WANTED / sizeof *WANTED)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s: the range is not a be_range", name);
    double parsed = 0;
    bool is_number = be_parse_real(text, strlen(text), &parsed);
    const bool fits[] = {true, parsed > 0, parsed >= 0 && parsed<1, parsed> 1 && parsed <= 100};
    if (!is_number || !fits[range])
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s takes %s, not '%s'", name, WANTED[range], text);
    *value = parsed + 0.0; /* Turns -0 into 0. */
    return BE_OK;
}

be_status be_option_choice(const char *name, const char *text, const char *const *choices,
                           size_t count, size_t *choice) {
    BE_REQUIRE(name, text, choices, choice);
    char list[256] = "";
    for (size_t i = 0; i < count; i++) {
        BE_REQUIRE(choices[i]);
        if (strcmp(text, choices[i]) == 0) {
            *choice = i;
            return BE_OK;
        }
        size_t length = strlen(list);
        const char *joint = i + 1 == count ? " or " : ", ";
        be_format(list + length, sizeof list - length, "%s%s", i ? joint : "", choices[i]);
    }
    return BE_FAIL(BE_ERROR_ARGUMENT, "--%s takes %s, not '%s'", name, list, text);
}

bool be_option_take(int *argc, char **argv, bool (*is_flag)(const char *name, void *user),
                    void *user, char name[BE_OPTION_NAME_SIZE], const char **value) {
    int place = 1, taken = 1;
    while (place < *argc && strncmp(argv[place], "--", 2) != 0)
        place++;
    if (place >= *argc)
        return false;
    const char *word = argv[place] + 2, *equals = strchr(word, '=');
    be_format(name, BE_OPTION_NAME_SIZE, "%.*s", (int)strcspn(word, "="), word);
    *value = equals ? equals + 1 : NULL;
    if (!equals && !is_flag(name, user) && place + 1 < *argc)
        *value = argv[place + taken++];
    for (*argc -= taken; place < *argc; place++)
        argv[place] = argv[place + taken];
    argv[*argc] = NULL;
    return true;
}

void be_spell_command(char *text, size_t size, int argc, char *const *argv) {
    if (!text || size == 0)
        return;
    size_t length = 0;
    text[0] = '\0';
    for (int i = 0; argv && i < argc && argv[i] && length < size; i++) {
        bool is_plain = argv[i][0] && !strpbrk(argv[i], " \t\n!\"#$&'()*;<>?[\\]^`{|}~");
        length +=
            be_format(text + length, size - length, "%s%s", i ? " " : "", is_plain ? "" : "'");
        for (const char *c = argv[i]; *c && length < size; c++)
            length += *c == '\'' ? be_format(text + length, size - length, "'\\''")
                                 : be_format(text + length, size - length, "%c", *c);
        if (!is_plain && length < size)
            length += be_format(text + length, size - length, "'");
    }
}
