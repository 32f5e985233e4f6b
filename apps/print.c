#include "print.h"

#include "stream/encoding.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAME_WIDTH = 22 };

static bool status_is_shown;

void print_status(const char *line) {
    if (status_is_shown || line[0] != '\0')
        fprintf(stderr, "\r\033[K%.79s", line);
    status_is_shown = line[0] != '\0';
}

void print_note(const char *message, void *unused) {
    (void)unused;
    print_status("");
    fprintf(stderr, "besteffort: %s\n", message);
}

be_status print_json(const invocation *call, json_t *value) {
    char *text = value ? json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9)) : NULL;
    json_decref(value);
    if (!text)
        return be_fail_memory();
    be_output_write(call->results, text, strlen(text));
    free(text);
    return BE_OK;
}

void print_clean(be_output *output, const char *text) {
    be_buffer clean = {0};
    if (be_append_printable(&clean, text, strlen(text)) == BE_OK)
        be_output_write(output, clean.data, clean.size);
    else
        be_output_fail_memory(output);
    be_buffer_free(&clean);
}

static void print_scalar(be_output *output, const json_t *value) {
    if (json_is_string(value))
        print_clean(output, json_string_value(value));
    else if (json_is_integer(value))
        be_output_print(output, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        be_output_print(output, "%.6g", json_real_value(value));
    else if (json_is_boolean(value))
        be_output_print(output, "%s", json_is_true(value) ? "yes" : "no");
    else if (json_is_null(value))
        be_output_print(output, "missing");
}

static void print_fact(be_output *output, int indent, void *at) {
    const char *name = json_object_iter_key(at);
    const json_t *value = json_object_iter_value(at);
    be_output_print(output, "%*s", indent, "");
    print_clean(output, name);
    int padding = json_is_object(value) ? 0 : NAME_WIDTH - indent - (int)strlen(name);
    be_output_print(output, ":%*s", padding > 0 ? padding : !json_is_object(value), "");
    print_scalar(output, value);
    for (size_t i = 0; i < json_array_size(value) && !json_is_object(json_array_get(value, i));
         i++) {
        be_output_print(output, "%s", i > 0 ? ", " : "");
        print_scalar(output, json_array_get(value, i));
    }
    be_output_print(output, "\n");
}

/* Jansson limits the depth of what it parses. NOLINTNEXTLINE(misc-no-recursion) */
static void print_object(be_output *output, int indent, json_t *object) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        print_fact(output, indent, at);
        json_t *value = json_object_iter_value(at), *element;
        print_object(output, indent + 2, value);
        BE_EACH(element, value) {
            if (json_is_object(element))
                be_output_print(output, "%*s%zu:\n", indent + 2, "", element_index);
            print_object(output, indent + 4, element);
        }
    }
}

be_status print_facts(const invocation *call, json_t *facts) {
    if (call->json || !facts) {
        BE_TRY(print_json(call, facts));
        be_output_print(call->results, "\n");
        return BE_OK;
    }
    print_object(call->results, 0, facts);
    json_decref(facts);
    return BE_OK;
}

json_t *json_floats(const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, be_json_number(values[i]));
    return array;
}

bool results_are_on_a_terminal(const invocation *call) {
    return !call->output && isatty(STDOUT_FILENO);
}
