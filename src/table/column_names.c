#include "table/column_names.h"

#include "base/number.h"
#include "stream/encoding.h"

#include <utf8proc.h>

static be_status fold(be_buffer *folded, be_text name) {
    while (name.length > 1 && strchr("#%/' ", name.data[0]))
        name = (be_text){name.data + 1, name.length - 1};
    folded->size = 0;
    BE_TRY(be_append_printable(folded, name.data, name.length));
    BE_TRY(be_buffer_terminate(folded));
    return be_map_unicode(folded, UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE);
}

be_status be_column_names_index(be_column_names *index, const be_strings *names, size_t width) {
    index->width = width;
    for (size_t column = 0; column < names->count; column++) {
        be_text name = be_text_of(be_strings_get(names, column));
        BE_TRY(be_lexicon_append(&index->exact, name.data, name.length));
        BE_TRY(fold(&index->spelling, name));
        BE_TRY(be_lexicon_append(&index->folded, index->spelling.data, index->spelling.size));
    }
    return BE_OK;
}

void be_column_names_free(be_column_names *index) {
    be_lexicon_free(&index->exact);
    be_lexicon_free(&index->folded);
    be_buffer_free(&index->spelling);
}

be_status be_find_column(be_column_names *index, be_text name, size_t *column) {
    uint32_t found = be_lexicon_find(&index->exact, be_key_of(name.data, name.length));
    if (found == BE_NOT_FOUND) {
        BE_TRY(fold(&index->spelling, name));
        found =
            be_lexicon_find(&index->folded, be_key_of(index->spelling.data, index->spelling.size));
    }
    *column = be_min(found, index->width);
    return BE_OK;
}

static be_status find_name_or_number(be_column_names *index, be_text value, size_t *column) {
    uint64_t number;
    BE_TRY(be_find_column(index, value, column));
    if (*column == index->width && be_parse_count(value.data, value.length, &number) && number > 0)
        *column = be_min(number - 1, index->width);
    return BE_OK;
}

static be_status fail_unknown(const be_column_names *index, const char *option, be_text value) {
    return BE_FAIL(BE_ERROR_INPUT, "--%s names '%.*s', which is none of the %zu columns", option,
                   BE_QUOTE(value), index->width);
}

be_status be_find_option_column(be_column_names *index, const char *option, be_text value,
                                size_t *column) {
    BE_TRY(find_name_or_number(index, value, column));
    return *column < index->width || index->passes_over_unknown
               ? BE_OK
               : fail_unknown(index, option, value);
}

/* Names may hold dashes too, so each dash is tried. `first` is the width if it is no range. */
static be_status find_range(be_column_names *index, be_text entry, size_t *first, size_t *last) {
    BE_TRY(find_name_or_number(index, entry, first));
    *last = *first;
    for (size_t dash = 1; *first == index->width && dash < entry.length; dash++) {
        if (entry.data[dash] != '-')
            continue;
        BE_TRY(find_name_or_number(index, (be_text){entry.data, dash}, first));
        *last = index->width - 1;
        if (dash + 1 < entry.length)
            BE_TRY(find_name_or_number(
                index, (be_text){entry.data + dash + 1, entry.length - dash - 1}, last));
        if (*last == index->width || *last < *first)
            *first = index->width;
    }
    return BE_OK;
}

be_status be_list_columns(be_column_names *index, const char *option, const char *list,
                          be_buffer *columns) {
    while (list && *list) {
        size_t length = strcspn(list, ","), first, last;
        be_text entry = be_text_trim((be_text){list, length});
        BE_TRY(find_range(index, entry, &first, &last));
        if (first == index->width && !index->passes_over_unknown)
            return fail_unknown(index, option, entry);
        for (; first <= last && first < index->width; first++)
            BE_TRY(be_buffer_append(columns, &first, sizeof first));
        list += length + (list[length] == ',');
    }
    return BE_OK;
}
