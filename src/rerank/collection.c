/* Reads the items' names and classes. */
#include "rerank/collection.h"

#include "base/number.h"
#include "table/label_file.h"
#include "table/number_style.h"

static be_text without_quotes(be_text text) {
    text = be_text_trim(text);
    bool is_quoted = text.length >= 2 && text.data[0] == '"' && text.data[text.length - 1] == '"';
    return is_quoted ? (be_text){text.data + 1, text.length - 2} : text;
}

/* Makes a row of the file the place of the next message. */
static const be_lines *place_of(be_label_file *file, size_t row) {
    file->sheet.lines.number = be_label_file_line(file, row);
    return &file->sheet.lines;
}

static be_status add_name(be_owned_collection *self, const be_lines *lines, be_text name) {
    if (be_find_item(&self->shown, name) != BE_NOT_FOUND)
        return BE_FAIL_AT(lines, "the name '%.*s' comes twice", BE_QUOTE(name));
    return be_lexicon_append(&self->names, name.data, name.length);
}

static be_status read_names(be_owned_collection *self, be_label_file *file, const char *path) {
    file->wants_names = true;
    BE_TRY(be_label_file_read(file, path));
    for (size_t row = 0; row < file->texts.count; row++)
        BE_TRY(add_name(self, place_of(file, row),
                        without_quotes(be_text_of(be_strings_get(&file->texts, row)))));
    return self->names.strings.count > 0 ? BE_OK
                                         : BE_FAIL(BE_ERROR_INPUT, "%s: has no names", path);
}

/* A name may hold colons and other separators, so it is the longest start of the row that is one.
 */
static bool split_entry(const be_owned_collection *self, bool has_names, be_text entry,
                        be_text *name, be_text *label) {
    bool is_split = false;
    for (size_t at = entry.length; at-- > 0;) {
        if (entry.data[at] != ':' && !(has_names && strchr("\t,;| ", entry.data[at])))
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
    return is_split && name->length > 0;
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

/* False if the row is no pair of a name and a class. */
static bool find_pair(const be_owned_collection *self, const be_label_file *file, size_t row,
                      be_text *name, be_text *label) {
    bool is_table = file->column != BE_NO_COLUMN && (file->has_header || file->key_column > 0);
    if (!is_table) {
        const be_strings *rows = file->rows.count > 0 ? &file->rows : &file->texts;
        be_text entry = be_text_of(be_strings_get(rows, row));
        if (split_entry(self, file->names, entry, name, label))
            return name->data[0] != '"' ||
                   split_entry(self, file->names, without_quotes(entry), name, label);
    }
    if (file->key_column == BE_NO_COLUMN || (file->names && !is_table))
        return false;
    *name = be_text_of(be_strings_get(&file->keys, row));
    *label = be_text_of(be_strings_get(&file->texts, row));
    /* A first column that has none of the names may just number the rows. */
    if (!file->names && file->has_header && row == 0 && be_is_number(*name))
        return be_text_is(be_sheet_name(&file->sheet, file->key_column), "name");
    return !file->names || row > 1 || be_find_item(&self->shown, *name) != BE_NOT_FOUND;
}

/* Leaves no labels if the file is not of this form. */
static be_status read_pairs(be_owned_collection *self, be_label_file *file, const char *path,
                            be_buffer *items) {
    bool has_names = file->names;
    for (size_t row = 0; row < file->texts.count; row++) {
        const be_lines *lines = place_of(file, row);
        be_text name, label;
        bool is_pair = find_pair(self, file, row, &name, &label);
        if (!is_pair && row == 0 && has_names) /* It may be a header. */
            continue;
        if (!is_pair && items->size == 0)
            return BE_OK;
        if (!is_pair)
            return BE_FAIL_AT(lines, "expected name:class, with a known name, not '%.*s'",
                              BE_QUOTE(be_text_of(be_strings_get(
                                  file->rows.count ? &file->rows : &file->texts, row))));
        if (row == 0 && be_is_label_name(label) && be_find_item(&self->shown, name) == BE_NOT_FOUND)
            continue;
        if (!has_names)
            BE_TRY(add_name(self, lines, name));
        uint32_t item = be_find_item(&self->shown, name);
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

/* A file's name without its folders and its extension. */
static be_text stem_of(const char *name) {
    for (const char *at = name; *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    const char *dot = strrchr(name, '.');
    return (be_text){name, dot && dot > name ? (size_t)(dot - name) : strlen(name)};
}

/* Leaves `rows` short unless every item has a row of its own. */
static be_status find_stems(const be_owned_collection *self, const be_label_file *file,
                            be_lexicon *stems, be_buffer *rows) {
    for (size_t row = 0; row < file->keys.count; row++) {
        be_text stem = stem_of(be_strings_get(&file->keys, row));
        if (be_lexicon_find(stems, be_key_of(stem.data, stem.length)) != BE_NOT_FOUND ||
            (row == 0 && strchr("01", stem.data[0]) && stem.length == 1))
            return BE_OK;
        BE_TRY(be_lexicon_append(stems, stem.data, stem.length));
    }
    for (size_t item = 0; item < self->names.strings.count; item++) {
        be_text stem = stem_of(be_strings_get(&self->names.strings, item));
        uint32_t row = be_lexicon_find(stems, be_key_of(stem.data, stem.length));
        if (row == BE_NOT_FOUND)
            break;
        BE_TRY(be_buffer_append(rows, &row, sizeof row));
    }
    return BE_OK;
}

/* For a table that has none of the names as they stand. */
static be_status match_stems(const be_owned_collection *self, be_label_file *file,
                             const char *path) {
    be_lexicon stems = {0};
    be_buffer rows = {0};
    be_status status = find_stems(self, file, &stems, &rows);
    if (status == BE_OK && rows.size / sizeof(uint32_t) == self->names.strings.count) {
        be_note("%s: its names are matched with those in %s without folders and extensions", path,
                self->path);
        status = be_label_file_arrange(file, rows.data, self->names.strings.count);
    } else if (status == BE_OK) {
        be_note("%s: has none of the names in %s, so its rows are taken in order", path,
                self->path);
    }
    be_lexicon_free(&stems);
    be_buffer_free(&rows);
    return status;
}

static be_status read_classes(be_owned_collection *self, be_label_file *file, const char *path) {
    file->expected_count = self->names.strings.count;
    file->names = file->expected_count > 0 ? &self->names : NULL;
    BE_TRY(be_label_file_read(file, path));
    be_buffer items = {0};
    be_status status = file->is_array ? BE_OK : read_pairs(self, file, path, &items);
    be_buffer_free(&items);
    if (status != BE_OK || be_labels_count(&self->labels) > 0)
        return status;
    if (file->names && file->column != BE_NO_COLUMN)
        BE_TRY(match_stems(self, file, path));
    BE_TRY(be_labels_add_file(&self->labels, file));
    size_t count = be_labels_count(&self->labels), classes = self->labels.classes.strings.count;
    if (10 * classes > 9 * count && count > 2)
        be_note("%s: has %zu classes in %zu rows, so the measures will say little", path, classes,
                count);
    return BE_OK;
}

/* The file that has the items' names, and those names if they have been read from it already. */
typedef struct naming {
    const char *path, *const *names;
    size_t count;
} naming;

static be_status take_names(be_owned_collection *self, naming given) {
    for (size_t i = 0; i < given.count; i++) {
        be_text name = be_text_of(given.names[i]);
        if (be_find_item(&self->shown, name) != BE_NOT_FOUND) {
            be_lexicon_free(&self->names);
            self->names = (be_lexicon){0};
            break;
        }
        BE_TRY(be_lexicon_append(&self->names, name.data, name.length));
    }
    return BE_OK;
}

static be_status read_both(be_owned_collection *self, be_label_file files[2], naming names,
                           const char *classes) {
    if (!(self->path = strdup(names.path ? names.path : classes ? classes : "")))
        return be_fail_memory();
    if (names.path)
        BE_TRY(names.names ? take_names(self, names) : read_names(self, &files[0], names.path));
    if (classes)
        BE_TRY(read_classes(self, &files[1], classes));
    size_t count = self->names.strings.count;
    BE_TRY(BE_NEW(self->pointers, count));
    for (size_t i = 0; i < count; i++)
        self->pointers[i] = be_strings_get(&self->names.strings, i);
    self->shown =
        (be_collection){be_max(count, be_labels_count(&self->labels)),
                        count ? self->pointers : NULL, classes ? self->labels.numbers.data : NULL};
    return BE_OK;
}

static be_status make_collection(naming names, const char *classes, be_collection **collection) {
    BE_REQUIRE(collection);
    *collection = NULL;
    be_owned_collection *self;
    be_label_file files[2] = {{0}};
    BE_TRY(BE_NEW(self, 1));
    be_status status = read_both(self, files, names, classes);
    be_label_file_close(&files[0]);
    be_label_file_close(&files[1]);
    if (status == BE_OK)
        *collection = &self->shown;
    else
        be_collection_destroy(&self->shown);
    return status;
}

be_status be_collection_read(const char *names, const char *classes, be_collection **collection) {
    return make_collection((naming){names, NULL, 0}, classes, collection);
}

be_status be_collection_read_classes(const char *classes, const char *owner,
                                     const char *const *names, size_t count,
                                     be_collection **collection) {
    return make_collection((naming){names ? owner : NULL, names, count}, classes, collection);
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
