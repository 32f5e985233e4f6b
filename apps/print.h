/* How the command writes results and notes. */
#ifndef BE_APPS_PRINT_H
#define BE_APPS_PRINT_H

#include "command.h"

#include <math.h>

/* A line on standard error. */
void print_note(const char *message, void *unused);
/* The same for a note of the command's own, which may quote anyone's text. Only rank 0 prints it.
 */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For when memory runs out in the middle of a result, which would pass for whole without the lost
 * part. No output replaces its file before it is complete, so ending at once spoils none. */
_Noreturn void exit_for_memory(void);

/* A line on standard error that the next one, or a note, overwrites. "" clears it. */
void print_status(const char *line);

/* Progress of a long job that is not training. `user` points to seconds_now() at its start. */
void show_share(double share, void *user);

/* Text from anyone, without what would steer a terminal or break a row. */
void print_clean(FILE *output, const char *text);

/* Whether the results go to a file whose name ends in .csv. */
bool results_are_csv(const invocation *call);
/* Text from anyone as a cell of the results, and then `end`. In CSV a tab stands for a comma. */
void print_cell(const invocation *call, const char *text, char end);

/* These take the JSON over; NULL stands for a failed allocation. */
be_status print_json(const invocation *call, json_t *value);
/* As JSON if that was asked for, or else as `name: value` lines. */
be_status print_facts(const invocation *call, json_t *facts);

/* Where a device did the work, adds its kernels' seconds, the host's, and the bytes that were
 * moved. */
json_t *add_device_costs(const invocation *call, json_t *facts);

/* A string from text that may not be UTF-8, such as a file's name. */
json_t *json_text(const char *text);
/* A number, or null for one that is not finite. */
json_t *json_finite(double value);
/* Parses and releases the text that a be_info function gave. */
json_t *json_take(char *text);
json_t *json_floats(const float *values, size_t count);

/* Whether results are shown to a person, who wants a header, or passed to a program. */
bool results_are_on_a_terminal(const invocation *call);

#endif
