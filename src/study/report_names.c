/* Short names for configurations, from only those options that tell them apart. */
#include "base/number.h"
#include "study/report.h"

#include <string.h>

static bool differs(const be_configuration *other, const be_option_value *option) {
    if (be_setting_has(&other->setting, option->name))
        return !be_setting_is(&other->setting, option->name, option->value);
    be_setting with = other->setting;
    be_setting_put(&with, option->name, option->value);
    be_setting_trim(&with);
    return be_setting_has(&with, option->name);
}

/* Looks only at the configurations of this name, unless that is NULL. */
static bool varies(const be_reporter *self, const be_option_value *option, const char *name) {
    for (size_t i = 0; i < self->count; i++) {
        const be_configuration *other = self->standings[i].configuration;
        if ((!name || strcmp(other->name, name) == 0) && differs(other, option))
            return true;
    }
    return false;
}

bool be_is_shared_option(const be_reporter *self, const be_option_value *option) {
    return !varies(self, option, NULL);
}

bool be_is_telling_option(const be_reporter *self, const be_configuration *configuration,
                          const be_option_value *option) {
    if (configuration->is_own_code)
        return false;
    if (strcmp(option->name, "mode") == 0)
        return true;
    return !be_setting_is(&self->standings[0].configuration->setting, option->name,
                          option->value) &&
           !be_is_shared_option(self, option);
}

static size_t spell(const be_option_value *option, char *text, size_t size) {
    if (strcmp(option->name, "mode") == 0 || strcmp(option->name, "mitigate") == 0 ||
        strcmp(option->name, "backend") == 0)
        return be_format(text, size, "%s", option->value);
    if (strcmp(option->name, "threads") == 0)
        return be_format(text, size, "%s thread%s", option->value,
                         strcmp(option->value, "1") == 0 ? "" : "s");
    return be_format(text, size, "%s %s", option->name, option->value);
}

/* A preset's name stands for all that its configurations have in common. */
void be_report_label(const be_reporter *self, size_t index, const char *omitted,
                     char label[BE_OPTIONS_SIZE]) {
    enum { LONGEST = BE_OPTIONS_SIZE - 3 };
    const be_configuration *own = self->standings[index].configuration;
    size_t length = be_format(label, BE_OPTIONS_SIZE, "%s", own->name);
    for (size_t i = 0; i < own->setting.count && length < LONGEST; i++) {
        const be_option_value *option = &own->setting.options[i];
        if ((omitted && strcmp(option->name, omitted) == 0) ||
            !be_is_telling_option(self, own, option) ||
            (own->name[0] && !varies(self, option, own->name)))
            continue;
        length += be_format(label + length, BE_OPTIONS_SIZE - length, "%s", length ? ", " : "");
        length += spell(option, label + length, BE_OPTIONS_SIZE - length);
    }
}
