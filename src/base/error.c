#include "base/error.h"

#include "base/notes.h"
#include "base/number.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[BE_MESSAGE_SIZE];
static _Thread_local bool notes_are_muted;
static be_note_fn *note_handler;
static void *note_user;

/* Messages quote user text, which must not break the line or steer a terminal. */
__attribute__((format(printf, 2, 0))) static void format_line(char *line, const char *format,
                                                              va_list arguments) {
    line[0] = '\0';
    if (format)
        be_vformat(line, BE_MESSAGE_SIZE, format, arguments);
    for (unsigned char *byte = (unsigned char *)line; *byte; byte++) {
        if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0)
            byte[0] = byte[1] = '?';
        else if (*byte < ' ' || *byte == 0x7f)
            *byte = *byte == '\t' ? ' ' : '?';
    }
}

const char *be_last_error(void) {
    return last_error;
}

void be_clear_error(void) {
    last_error[0] = '\0';
}

be_status be_fail(be_status status, const char *format, ...) {
    char line[BE_MESSAGE_SIZE]; /* The arguments may include the previous message. */
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    memcpy(last_error, line, strlen(line) + 1);
    return status;
}

void be_record_errno(const char *path, const char *action) {
    char text[128];
    be_fail(BE_ERROR_SYSTEM, "%s: cannot %s: %s", path, action,
            strerror_r(errno, text, sizeof text));
}

void be_set_note_handler(be_note_fn *handler, void *user) {
    note_handler = handler;
    note_user = user;
}

void be_mute_notes(bool mutes) {
    notes_are_muted = mutes;
}

void be_note(const char *format, ...) {
    if (!note_handler || notes_are_muted)
        return;
    char line[BE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    note_handler(line, note_user);
}

const char *be_version(void) {
    return PACKAGE_VERSION;
}
