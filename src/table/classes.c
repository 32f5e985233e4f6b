#include "table/classes.h"

#include "base/number.h"
#include "stream/encoding.h"

#include <math.h>
#include <string.h>
#include <utf8proc.h>

bool be_is_missing_value(be_text cell) {
    static const char *const MARKS[] = {"",        "?",     "na",    "n/a",    "#n/a",
                                        "nan",     "-nan",  "null",  "<na>",   "#div/0!",
                                        "#value!", "#ref!", "#num!", "#name?", "#null!"};
    if (cell.length > 0 && !strchr("?nN#-<", cell.data[0]))
        return false;
    return be_text_is_one_of(cell, MARKS, BE_COUNT(MARKS));
}

bool be_is_label_name(be_text cell) {
    return be_text_is(cell, "label") || be_text_is(cell, "class");
}

be_status be_labels_close(be_labels *labels, const char *const *names, size_t count) {
    labels->is_closed = true;
    be_buffer *name = &labels->spelling;
    for (size_t i = 0; i < count; i++) {
        name->size = 0;
        BE_TRY(be_append_utf8(name, names[i], strlen(names[i])));
        BE_TRY(be_lexicon_append(&labels->classes, name->data, name->size));
    }
    return BE_OK;
}

static bool is_all_digits(be_text text) {
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
    return true;
}

/* Plain digits are kept as they are, since 007 or a long number is more a name than a quantity. */
static be_text spell_number(be_text label, char canonical[32]) {
    double number;
    if (is_all_digits(label) || !be_parse_real(label.data, label.length, &number))
        return label;
    return (be_text){canonical, be_format(canonical, 32, "%.15g", number + 0.0)};
}

be_status be_spell_label(be_buffer *spelling, be_text label) {
    char canonical[32];
    label = spell_number(label, canonical);
    spelling->size = 0;
    BE_TRY(be_append_printable(spelling, label.data, label.length));
    BE_TRY(be_buffer_terminate(spelling));
    return be_is_ascii(spelling->data, spelling->size) ? BE_OK
                                                       : be_map_unicode(spelling, UTF8PROC_COMPOSE);
}

static uint32_t find_class(const be_labels *labels, be_text name) {
    return be_lexicon_find(&labels->classes, be_key_of(name.data, name.length));
}

/* Our CSV has an apostrophe before what could be a formula, and C4.5's rows end in a stop. */
static uint32_t find_unadorned(const be_labels *labels, be_text name) {
    if (name.length > 1 && name.data[0] == '\'')
        return find_class(labels, (be_text){name.data + 1, name.length - 1});
    if (name.length > 1 && name.data[name.length - 1] == '.')
        return find_class(labels, (be_text){name.data, name.length - 1});
    return BE_NOT_FOUND;
}

bool be_labels_have(const be_labels *labels, be_text label) {
    char canonical[32];
    return find_class(labels, label) != BE_NOT_FOUND ||
           find_unadorned(labels, label) != BE_NOT_FOUND ||
           find_class(labels, spell_number(label, canonical)) != BE_NOT_FOUND;
}

static be_status classify(be_labels *labels, be_text label, uint32_t *number) {
    if (labels->is_closed && (*number = find_class(labels, label)) != BE_NOT_FOUND)
        return BE_OK;
    if (labels->are_literal ? label.length == 0 : be_is_missing_value(label))
        return BE_FAIL(BE_ERROR_INPUT, "the label is missing ('%.*s')", BE_QUOTE(label));
    if (label.length > BE_MAX_LABEL)
        return BE_FAIL(BE_ERROR_INPUT, "the label is longer than %d bytes", BE_MAX_LABEL);
    BE_TRY(be_spell_label(&labels->spelling, label));
    be_text name = {labels->spelling.data, labels->spelling.size};
    double value;
    if ((*number = find_class(labels, name)) != BE_NOT_FOUND) {
        if (be_parse_real(name.data, name.length, &value) && value != floor(value))
            be_format(labels->merged, sizeof labels->merged, "%.*s", BE_QUOTE(label));
        return BE_OK;
    }
    if (!labels->is_closed)
        return be_lexicon_intern(&labels->classes, name.data, name.length, number);
    if ((*number = find_unadorned(labels, name)) != BE_NOT_FOUND)
        return BE_OK;
    return BE_FAIL(BE_ERROR_INPUT, "the class '%.*s' is unknown: training had no such class",
                   BE_QUOTE(label));
}

be_status be_labels_add(be_labels *labels, be_text label) {
    label = be_text_trim(label);
    uint32_t alias = be_lexicon_find(&labels->aliases, be_key_of(label.data, label.length)), number;
    if (alias != BE_NOT_FOUND)
        return be_buffer_append(&labels->numbers, (uint32_t *)labels->alias_classes.data + alias,
                                sizeof number);
    BE_TRY(classify(labels, label, &number));
    if (number >= BE_MAX_CLASSES)
        return BE_FAIL(BE_ERROR_INPUT, "there are over %d classes; are these the labels?",
                       BE_MAX_CLASSES);
    BE_TRY(be_buffer_append(&labels->alias_classes, &number, sizeof number));
    BE_TRY(be_lexicon_append(&labels->aliases, label.data, label.length));
    return be_buffer_append(&labels->numbers, &number, sizeof number);
}

static be_status find_misspelling(const be_strings *names, be_buffer *folded, be_lexicon *seen,
                                  size_t pair[2]) {
    for (size_t i = 0; i < names->count; i++) {
        const char *name = be_strings_get(names, i);
        name += strspn(name, "\"'");
        size_t length = strlen(name);
        while (length > 0 && strchr(".\"'", name[length - 1]))
            length--;
        folded->size = 0;
        BE_TRY(be_buffer_append(folded, name, length));
        BE_TRY(be_buffer_terminate(folded));
        /* Single letters are codes, or the very things to be told apart. */
        if (length > 1)
            BE_TRY(be_map_unicode(folded, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_COMPOSE));
        uint32_t twin = be_lexicon_find(seen, be_key_of(folded->data, folded->size));
        if (twin != BE_NOT_FOUND) {
            pair[0] = twin;
            pair[1] = i;
            break;
        }
        BE_TRY(be_lexicon_append(seen, folded->data, folded->size));
    }
    return BE_OK;
}

be_status be_warn_of_misspellings(const char *file, const char *plural, const be_strings *names) {
    be_buffer folded = {0};
    be_lexicon seen = {0};
    size_t pair[2] = {0};
    be_status status = find_misspelling(names, &folded, &seen, pair);
    be_buffer_free(&folded);
    be_lexicon_free(&seen);
    if (pair[1] > 0)
        be_note("%s: '%.*s' and '%.*s' are taken for two %s", file,
                BE_QUOTE(be_text_of(be_strings_get(names, pair[0]))),
                BE_QUOTE(be_text_of(be_strings_get(names, pair[1]))), plural);
    return status;
}

typedef struct ranked_class {
    const char *name;
    double value;
    uint32_t number;
} ranked_class;

static int compare_classes(const void *left, const void *right) {
    const ranked_class *a = left, *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : strcmp(a->name, b->name);
}

static be_status renumber(be_labels *labels, ranked_class *ranked, uint32_t *places,
                          be_lexicon *sorted) {
    size_t count = labels->classes.strings.count;
    bool are_numbers = true;
    for (uint32_t i = 0; i < count; i++) {
        ranked[i] = (ranked_class){be_strings_get(&labels->classes.strings, i), 0, i};
        are_numbers &= be_parse_real(ranked[i].name, strlen(ranked[i].name), &ranked[i].value);
    }
    for (size_t i = 0; !are_numbers && i < count; i++)
        ranked[i].value = 0;
    qsort(ranked, count, sizeof *ranked, compare_classes);
    for (uint32_t i = 0; i < count; i++) {
        places[ranked[i].number] = i;
        BE_TRY(be_lexicon_append(sorted, ranked[i].name, strlen(ranked[i].name)));
    }
    uint32_t *numbers = labels->numbers.data;
    for (size_t i = 0; i < be_labels_count(labels); i++)
        numbers[i] = places[numbers[i]];
    uint32_t *aliased = labels->alias_classes.data;
    for (size_t i = 0; i < labels->aliases.strings.count; i++)
        aliased[i] = places[aliased[i]];
    be_lexicon unsorted = labels->classes;
    labels->classes = *sorted;
    *sorted = unsorted;
    return BE_OK;
}

be_status be_labels_sort(be_labels *labels) {
    size_t count = labels->classes.strings.count;
    ranked_class *ranked = be_allocate(count, sizeof *ranked);
    uint32_t *places = be_allocate(count, sizeof *places);
    be_lexicon spare = {0};
    be_status status =
        ranked && places ? renumber(labels, ranked, places, &spare) : BE_ERROR_MEMORY;
    be_lexicon_free(&spare);
    free(ranked);
    free(places);
    return status;
}

void be_labels_free(be_labels *labels) {
    be_lexicon_free(&labels->classes);
    be_buffer_free(&labels->numbers);
    be_buffer_free(&labels->spelling);
    be_lexicon_free(&labels->aliases);
    be_buffer_free(&labels->alias_classes);
}
