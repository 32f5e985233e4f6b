#include "print.h"

#include "corpus/titles.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAME_WIDTH = 22 };

static bool status_is_shown;

void print_status(const char *line) {
    if (status_is_shown || line[0] != '\0')
        fprintf(stderr, "\r\033[K%s", line);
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

/* Stored files may come from anyone, so their text is cleaned on its way to a terminal. */
static void print_clean(be_output *output, const char *text) {
    be_buffer clean = {0};
    if (be_title_clean((be_text){text, strlen(text)}, &clean) == BE_OK)
        be_output_write(output, clean.data, clean.size);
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
}

static void print_fact(be_output *output, int indent, void *at) {
    const char *name = json_object_iter_key(at);
    const json_t *value = json_object_iter_value(at);
    be_output_print(output, "%*s", indent, "");
    print_clean(output, name);
    int padding = json_is_object(value) ? 0 : NAME_WIDTH - indent - (int)strlen(name);
    be_output_print(output, ":%*s", padding > 0 ? padding : !json_is_object(value), "");
    print_scalar(output, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        be_output_print(output, "%s", i > 0 ? ", " : "");
        print_scalar(output, json_array_get(value, i));
    }
    be_output_print(output, "\n");
}

be_status print_facts(const invocation *call, json_t *facts) {
    if (call->json || !facts) {
        BE_TRY(print_json(call, facts));
        be_output_print(call->results, "\n");
        return BE_OK;
    }
    for (void *at = json_object_iter(facts); at; at = json_object_iter_next(facts, at)) {
        print_fact(call->results, 0, at);
        json_t *inner = json_object_iter_value(at);
        for (void *in = json_object_iter(inner); in; in = json_object_iter_next(inner, in))
            print_fact(call->results, 2, in);
    }
    json_decref(facts);
    return BE_OK;
}

bool results_are_on_a_terminal(const invocation *call) {
    return !call->output && isatty(STDOUT_FILENO);
}
