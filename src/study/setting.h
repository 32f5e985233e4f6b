/* A setting is the options of one run, each a name and a value as on the command line. */
#ifndef BE_STUDY_SETTING_H
#define BE_STUDY_SETTING_H

#include <stdbool.h>
#include <stddef.h>

/* There is room for every option of the runtime and every knob. */
enum { BE_MOST_OPTIONS = 32, BE_VALUE_SIZE = 64 };

typedef struct be_option_value {
    const char *name; /* It must outlive the setting. */
    char value[BE_VALUE_SIZE];
} be_option_value;

/* Zero is an empty setting, and assignment copies one. Options stay in the order of their adding.
 */
typedef struct be_setting {
    be_option_value options[BE_MOST_OPTIONS];
    size_t count;
} be_setting;

/* A name that is not UTF-8 equals the form in which study.json holds it. */
bool be_same_name(const char *a, const char *b);

bool be_setting_has(const be_setting *setting, const char *name);
/* Gives "" for an option that the setting lacks. */
const char *be_setting_get(const be_setting *setting, const char *name);
bool be_setting_is(const be_setting *setting, const char *name, const char *value);
/* The order of the options does not matter. */
bool be_settings_equal(const be_setting *a, const be_setting *b);

/* Adds or replaces an option. Returns false if the setting is full, which only names that nothing
 * has checked can cause. */
bool be_setting_put(be_setting *setting, const char *name, const char *value);
void be_setting_put_count(be_setting *setting, const char *name, size_t value);
/* Removes the options that do not apply to the setting's mode, or that change nothing. */
void be_setting_trim(be_setting *setting);

#endif
