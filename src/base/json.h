/* Jansson, for values that may be missing. */
#ifndef BE_BASE_JSON_H
#define BE_BASE_JSON_H

#include <jansson.h>
#include <math.h>
#include <stdbool.h>

/* null for a value that is not finite. */
static inline json_t *be_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

/* NAN for anything but a number. */
static inline double be_json_real(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline double be_real_at(const json_t *object, const char *key) {
    return be_json_real(json_object_get(object, key));
}

/* 0, "" or false where the key is missing or of another type. */
static inline size_t be_count_at(const json_t *object, const char *key) {
    return (size_t)json_integer_value(json_object_get(object, key));
}

static inline const char *be_text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline bool be_flag_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

#define BE_EACH(element, array)                                                                    \
    for (size_t element##_index = 0; ((element) = json_array_get(array, element##_index));         \
         element##_index++)

#endif
