#include "study/setting.h"

#include "base/number.h"
#include "stream/encoding.h"

#include <string.h>

bool be_same_name(const char *a, const char *b) {
    const char *a_end = a + strlen(a), *b_end = b + strlen(b);
    int32_t left = 0, right = 0;
    while (left == right && a < a_end && b < b_end) {
        a += be_decode_character(a, a_end, &left);
        b += be_decode_character(b, b_end, &right);
    }
    return left == right && a == a_end && b == b_end;
}

/* Gives the count of options if there is none of this name. */
static size_t find(const be_setting *setting, const char *name) {
    size_t index = 0;
    while (index < setting->count && !be_same_name(setting->options[index].name, name))
        index++;
    return index;
}

bool be_setting_has(const be_setting *setting, const char *name) {
    return find(setting, name) < setting->count;
}

const char *be_setting_get(const be_setting *setting, const char *name) {
    size_t index = find(setting, name);
    return index < setting->count ? setting->options[index].value : "";
}

bool be_setting_is(const be_setting *setting, const char *name, const char *value) {
    return strcmp(be_setting_get(setting, name), value) == 0;
}

bool be_settings_equal(const be_setting *a, const be_setting *b) {
    for (size_t i = 0; i < a->count; i++)
        if (!be_setting_is(b, a->options[i].name, a->options[i].value))
            return false;
    return a->count == b->count;
}

bool be_setting_put(be_setting *setting, const char *name, const char *value) {
    size_t index = find(setting, name);
    if (index == BE_MOST_OPTIONS)
        return false;
    setting->options[index].name = name;
    be_format(setting->options[index].value, BE_VALUE_SIZE, "%s", value);
    setting->count = be_max(setting->count, index + 1);
    return true;
}

void be_setting_put_count(be_setting *setting, const char *name, size_t value) {
    char text[BE_VALUE_SIZE];
    be_format(text, sizeof text, "%zu", value);
    be_setting_put(setting, name, text);
}

static void remove_if(be_setting *setting, const char *name, bool condition) {
    size_t index = find(setting, name);
    if (!condition || index == setting->count)
        return;
    setting->count--;
    for (; index < setting->count; index++)
        setting->options[index] = setting->options[index + 1];
}

void be_setting_trim(be_setting *setting) {
    bool is_sequential = be_setting_is(setting, "mode", "sequential");
    bool is_relaxed = be_setting_is(setting, "mode", "relaxed");
    remove_if(setting, "batch", is_sequential || be_setting_is(setting, "mode", "conventional"));
    remove_if(setting, "mitigate", !is_relaxed || be_setting_is(setting, "mitigate", "none"));
    remove_if(setting, "owners", is_sequential || is_relaxed);
    remove_if(setting, "threads", is_sequential);
    remove_if(setting, "backend", is_sequential);
    remove_if(setting, "drop-share", be_setting_is(setting, "drop-share", "0"));
    remove_if(setting, "drop-settled", be_setting_is(setting, "drop-settled", "0"));
}
