/* Reads the items' names and classes. */
#include "rerank/collection.h"

#include "base/number.h"
#include "stream/array.h"

static be_text without_quotes(be_text text) {
    text = be_text_trim(text);
    bool is_quoted = text.length >= 2 && text.data[0] == '"' && text.data[text.length - 1] == '"';
    return is_quoted ? (be_text){text.data + 1, text.length - 2} : text;
}

static be_status next_entry(be_lines *lines, be_text *entry) {
    do
        BE_TRY(be_lines_next_data(lines, ""));
    while (lines->line.data && lines->line.data[0] == '#' && strchr(" \t", lines->line.data[1]));
    *entry = lines->line.data ? without_quotes(lines->line) : (be_text){0};
    return BE_OK;
}

static be_status add_name(be_owned_collection *self, const be_lines *lines, be_text name) {
    if (be_find_item(&self->shown, name) != BE_NOT_FOUND)
        return BE_FAIL_AT(lines, "the name '%.*s' comes twice", BE_QUOTE(name));
    return be_lexicon_append(&self->names, name.data, name.length);
}

static be_status read_names(be_owned_collection *self, be_lines *lines, const char *path) {
    BE_TRY(be_lines_open(lines, path));
    for (;;) {
        be_text name;
        BE_TRY(next_entry(lines, &name));
        if (!name.data)
            break;
        BE_TRY(add_name(self, lines, name));
    }
    return self->names.strings.count > 0 ? BE_OK
                                         : BE_FAIL(BE_ERROR_INPUT, "%s: has no names", path);
}

/* A name may hold colons too, so it is the longest start of the line that is one. */
static bool split_entry(const be_owned_collection *self, bool has_names, be_text entry,
                        be_text *name, be_text *label) {
    bool is_split = false;
    for (size_t at = entry.length; at-- > 0;) {
        if (entry.data[at] != ':' && !(has_names && strchr("\t,;", entry.data[at])))
            continue;
        be_text start = without_quotes((be_text){entry.data, at});
        bool is_known = has_names && be_find_item(&self->shown, start) != BE_NOT_FOUND;
        if (is_known || (!is_split && entry.data[at] == ':')) {
            *name = start;
            *label = without_quotes((be_text){entry.data + at + 1, entry.length - at - 1});
            is_split = true;
        }
        if (is_known)
            break;
    }
    return is_split;
}

/* With no list of names, names that are the numbers from 0 say which item is which. */
static be_status order_by_names(be_owned_collection *self, const char *path, be_buffer *items) {
    size_t count = self->names.strings.count;
    for (size_t i = 0; i < count; i++) {
        const char *name = be_strings_get(&self->names.strings, i);
        uint64_t number;
        if (!be_parse_count(name, strlen(name), &number) || number >= count ||
            (name[0] == '0' && name[1])) {
            be_note("%s: without --names, its lines are taken to be in the order of the items",
                    path);
            return BE_OK;
        }
    }
    for (size_t i = 0; i < items->size / sizeof(uint32_t); i++)
        ((uint32_t *)items->data)[i] =
            (uint32_t)strtoul(be_strings_get(&self->names.strings, i), NULL, 10);
    be_lexicon_free(&self->names);
    self->names = (be_lexicon){0};
    return BE_OK;
}

static be_status place_classes(be_owned_collection *self, const char *path, size_t count,
                               const be_buffer *items) {
    be_buffer placed = {0};
    BE_TRY(be_buffer_reserve(&placed, count * sizeof(uint32_t)));
    uint32_t *classes = memset(placed.data, 0xff, placed.size = count * sizeof(uint32_t));
    const uint32_t *labels = self->labels.numbers.data;
    be_status status = BE_OK;
    for (size_t i = 0; status == BE_OK && i < be_labels_count(&self->labels); i++) {
        uint32_t item = ((const uint32_t *)items->data)[i];
        if (classes[item] != BE_NOT_FOUND && classes[item] != labels[i])
            status = BE_FAIL(BE_ERROR_INPUT, "%s: '%s' has two classes", path,
                             be_strings_get(&self->names.strings, item));
        classes[item] = labels[i];
    }
    for (size_t item = 0; status == BE_OK && item < count; item++)
        if (classes[item] == BE_NOT_FOUND)
            status = BE_FAIL(BE_ERROR_INPUT, "%s: has no class for '%s', name %zu", path,
                             be_strings_get(&self->names.strings, item), item + 1);
    be_buffer_free(&self->labels.numbers);
    self->labels.numbers = placed;
    return status;
}

/* Leaves no labels if the file is not of this form. */
static be_status read_pairs(be_owned_collection *self, be_lines *lines, const char *path,
                            be_buffer *items) {
    bool has_names = self->names.strings.count > 0;
    for (;;) {
        be_text entry, name, label;
        BE_TRY(next_entry(lines, &entry));
        if (!entry.data)
            break;
        bool is_split = split_entry(self, has_names, lines->line, &name, &label) && name.length > 0;
        if (!is_split && items->size == 0)
            return BE_OK;
        if (!is_split)
            return BE_FAIL_AT(lines, "expected name:class, with a known name, not '%.*s'",
                              BE_QUOTE(entry));
        if (entry.length < be_text_trim(lines->line).length && name.data[0] == '"')
            split_entry(self, has_names, entry, &name, &label);
        if (!has_names)
            BE_TRY(add_name(self, lines, name));
        uint32_t item = be_find_item(&self->shown, name);
        if (item == BE_NOT_FOUND && items->size == 0 && be_is_label_name(label))
            continue;
        if (item == BE_NOT_FOUND)
            return BE_FAIL_AT(lines, "'%.*s' is not among the names in %s", BE_QUOTE(name),
                              self->path);
        if (be_labels_add(&self->labels, label) != BE_OK)
            return BE_FAIL_AT(lines, "%s", be_last_error());
        BE_TRY(be_buffer_append(items, &item, sizeof item));
    }
    size_t count = self->names.strings.count;
    if (!has_names && count > 0)
        BE_TRY(order_by_names(self, path, items));
    return items->size > 0 ? place_classes(self, path, count, items) : BE_OK;
}

static be_status read_classes(be_owned_collection *self, be_lines *lines, const char *path) {
    be_bytes head;
    be_buffer items = {0};
    BE_TRY(be_stream_open(path, &lines->stream));
    BE_TRY(be_stream_peek(lines->stream, BE_STREAM_WINDOW, &head));
    be_status status = BE_OK;
    if (!be_is_array(head) && (status = be_stream_decode(&lines->stream)) == BE_OK)
        status = read_pairs(self, lines, path, &items);
    be_buffer_free(&items);
    if (status != BE_OK || be_labels_count(&self->labels) > 0)
        return status;
    return be_labels_read(&self->labels, path, self->names.strings.count);
}

static be_status read_both(be_owned_collection *self, be_lines lines[2], const char *names,
                           const char *classes) {
    if (!(self->path = strdup(names ? names : classes ? classes : "")))
        return be_fail_memory();
    if (names)
        BE_TRY(read_names(self, &lines[0], names));
    if (classes)
        BE_TRY(read_classes(self, &lines[1], classes));
    size_t count = self->names.strings.count;
    BE_TRY(BE_NEW(self->pointers, count));
    for (size_t i = 0; i < count; i++)
        self->pointers[i] = be_strings_get(&self->names.strings, i);
    self->shown =
        (be_collection){be_max(count, be_labels_count(&self->labels)),
                        count ? self->pointers : NULL, classes ? self->labels.numbers.data : NULL};
    return BE_OK;
}

be_status be_collection_read(const char *names, const char *classes, be_collection **collection) {
    BE_REQUIRE(collection);
    *collection = NULL;
    be_owned_collection *self;
    be_lines lines[2] = {{0}};
    BE_TRY(BE_NEW(self, 1));
    be_status status = read_both(self, lines, names, classes);
    be_lines_close(&lines[0]);
    be_lines_close(&lines[1]);
    if (status == BE_OK)
        *collection = &self->shown;
    else
        be_collection_destroy(&self->shown);
    return status;
}

void be_collection_destroy(be_collection *collection) {
    be_owned_collection *self = (be_owned_collection *)collection;
    if (!self)
        return;
    be_lexicon_free(&self->names);
    be_labels_free(&self->labels);
    free(self->pointers);
    free(self->path);
    free(self);
}
