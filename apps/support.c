#include "support.h"

#include <libgen.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

double seconds_now(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void format_text(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
}

bool has_ending(const char *path, const char *ending) {
    size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

void find_folder(const char *path, char *folder) {
    char copy[PATH_MAX];
    format_text(copy, sizeof copy, "%s", path);
    format_text(folder, PATH_MAX, "%s", dirname(copy));
}

be_status add_to_list(text_list *list, const char *text) {
    if (list->count == list->room) {
        char **items = realloc(list->items, (2 * list->room + 16) * sizeof *items);
        if (!items)
            return FAIL_MEMORY();
        list->items = items;
        list->room = 2 * list->room + 16;
    }
    if (!(list->items[list->count] = strdup(text)))
        return FAIL_MEMORY();
    list->count++;
    return BE_OK;
}

void clear_list(text_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (text_list){0};
}
