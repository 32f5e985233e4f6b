#include "print.h"

#include <math.h>
#include <stdarg.h>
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

void note(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    be_fail(BE_OK, "%s", text); /* The library makes a message safe for a terminal. */
    if (be_rank() == 0)
        print_note(be_last_error(), NULL);
}

void exit_for_memory(void) {
    fputs("besteffort: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

be_status print_json(const invocation *call, json_t *value) {
    char *text = value ? json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9)) : NULL;
    json_decref(value);
    if (!text)
        return FAIL_MEMORY();
    fputs(text, call->results);
    free(text);
    return BE_OK;
}

void show_share(double share, void *user) {
    static double next_line_at = 1;
    double seconds = seconds_now() - *(double *)user;
    char line[80];
    if (seconds < next_line_at)
        return;
    format_text(line, sizeof line, "%.0f%% in %.0f s, %.0f s left", 100 * share, seconds,
                seconds * (1 - share) / share);
    next_line_at = isatty(STDERR_FILENO) ? seconds + 0.2 : 2 * seconds;
    if (isatty(STDERR_FILENO))
        print_status(line);
    else
        fprintf(stderr, "%s\n", line);
}

void print_clean(FILE *output, const char *text) {
    char *clean;
    if (be_text_convert(text, BE_TEXT_PRINTABLE, &clean) != BE_OK)
        exit_for_memory();
    fputs(clean, output);
    be_free(clean);
}

static void print_scalar(FILE *output, const json_t *value) {
    if (json_is_string(value))
        print_clean(output, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(output, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(output, "%.6g", json_real_value(value));
    else if (json_is_boolean(value))
        fprintf(output, "%s", json_is_true(value) ? "yes" : "no");
    else if (json_is_null(value))
        fprintf(output, "missing");
}

static void print_fact(FILE *output, int indent, void *at) {
    const char *name = json_object_iter_key(at);
    const json_t *value = json_object_iter_value(at);
    fprintf(output, "%*s", indent, "");
    print_clean(output, name);
    int padding = json_is_object(value) ? 0 : NAME_WIDTH - indent - (int)strlen(name);
    fprintf(output, ":%*s", padding > 0 ? padding : !json_is_object(value), "");
    print_scalar(output, value);
    for (size_t i = 0; i < json_array_size(value) && !json_is_object(json_array_get(value, i));
         i++) {
        fprintf(output, "%s", i > 0 ? ", " : "");
        print_scalar(output, json_array_get(value, i));
    }
    fprintf(output, "\n");
}

/* Jansson limits the depth of what it parses. NOLINTNEXTLINE(misc-no-recursion) */
static void print_object(FILE *output, int indent, json_t *object) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        print_fact(output, indent, at);
        json_t *value = json_object_iter_value(at);
        print_object(output, indent + 2, value);
        for (size_t i = 0; i < json_array_size(value); i++) {
            json_t *element = json_array_get(value, i);
            if (json_is_object(element))
                fprintf(output, "%*s%zu:\n", indent + 2, "", i);
            print_object(output, indent + 4, element);
        }
    }
}

be_status print_facts(const invocation *call, json_t *facts) {
    if (call->json || !facts) {
        BE_TRY(print_json(call, facts));
        fprintf(call->results, "\n");
        return BE_OK;
    }
    print_object(call->results, 0, facts);
    json_decref(facts);
    return BE_OK;
}

json_t *json_text(const char *text) {
    char *valid;
    if (be_text_convert(text, BE_TEXT_UTF8, &valid) != BE_OK)
        exit_for_memory();
    json_t *string = json_string(valid);
    be_free(valid);
    return string;
}

json_t *json_finite(double value) {
    json_t *number = json_real(value); /* Jansson refuses NaN and infinities. */
    return number ? number : json_null();
}

json_t *json_take(char *text) {
    json_t *value = json_loads(text, 0, NULL);
    be_free(text);
    return value;
}

json_t *json_floats(const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_finite(values[i]));
    return array;
}

bool results_are_on_a_terminal(const invocation *call) {
    return !call->output && isatty(STDOUT_FILENO);
}

bool results_are_csv(const invocation *call) {
    return call->output && has_ending(call->output, ".csv");
}

void print_cell(const invocation *call, const char *text, char end) {
    bool is_csv = results_are_csv(call);
    char *cell;
    if (be_text_convert(text, is_csv ? BE_TEXT_CSV : BE_TEXT_PRINTABLE, &cell) != BE_OK)
        exit_for_memory();
    fputs(cell, call->results);
    putc(is_csv && end == '\t' ? ',' : end, call->results);
    be_free(cell);
}

json_t *add_device_costs(const invocation *call, json_t *facts) {
    double kernels = be_device_kernel_seconds(call->device),
           all = json_number_value(json_object_get(facts, "compute_seconds"));
    if (kernels > 0)
        json_object_update_new(
            facts, json_pack("{sfsfsI}", "kernel_seconds", kernels, "host_seconds", all - kernels,
                             "transfer_bytes", (json_int_t)be_device_transfer_bytes(call->device)));
    return facts;
}
