/* How the command writes results and notes. */
#ifndef BE_APPS_PRINT_H
#define BE_APPS_PRINT_H

#include "command.h"
#include "stream/json_text.h"

/* A line on standard error. */
void print_note(const char *message, void *unused);

/* A line on standard error that the next one, or a note, overwrites. "" clears it. */
void print_status(const char *line);

/* Text from anyone, without what would steer a terminal or break a row. */
void print_clean(be_output *output, const char *text);

/* These take the JSON over; NULL stands for a failed allocation. */
be_status print_json(const invocation *call, json_t *value);
/* As JSON if that was asked for, or else as `name: value` lines. */
be_status print_facts(const invocation *call, json_t *facts);

json_t *json_floats(const float *values, size_t count);

/* Whether results are shown to a person, who wants a header, or passed to a program. */
bool results_are_on_a_terminal(const invocation *call);

#endif
