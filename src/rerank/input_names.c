/* Puts the rows and columns of a table that names them into the order of the items. */
#include "base/number.h"
#include "rerank/input.h"

/* Where each of the names is among `items`. Gives how many of them are there, each counted once. */
static be_status locate(const char *const *names, size_t count, const be_lexicon *items,
                        uint32_t *places, size_t *known) {
    bool *is_seen;
    BE_TRY(BE_NEW(is_seen, items->strings.count));
    *known = 0;
    for (size_t i = 0; i < count; i++) {
        places[i] = be_lexicon_find(items, be_key_of(names[i], strlen(names[i])));
        if (places[i] != BE_NOT_FOUND && is_seen[places[i]])
            places[i] = BE_NOT_FOUND;
        if (places[i] != BE_NOT_FOUND) {
            is_seen[places[i]] = true;
            ++*known;
        }
    }
    free(is_seen);
    return BE_OK;
}

/* Either list of places may be NULL, to leave that order as it is. */
static be_status move(be_owned_input *input, const uint32_t *rows, const uint32_t *columns) {
    size_t width = input->shown.columns;
    float *moved;
    BE_TRY(BE_NEW(moved, input->shown.items * width));
    for (size_t row = 0; row < input->shown.items; row++)
        for (size_t column = 0; column < width; column++)
            moved[(rows ? rows[row] : row) * width + (columns ? columns[column] : column)] =
                input->shown.values[row * width + column];
    free(input->values);
    input->shown.values = input->values = moved;
    return BE_OK;
}

static bool is_in_order(const uint32_t *places, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (places[i] != i)
            return false;
    return true;
}

static be_status align(be_owned_input *input, be_lexicon *row_names, uint32_t *places) {
    const be_samples *table = input->samples;
    size_t known;
    for (size_t row = 0; row < table->count; row++)
        BE_TRY(be_lexicon_append(row_names, table->kept[row], strlen(table->kept[row])));
    BE_TRY(locate(table->feature_names, table->count, row_names, places, &known));
    return known < table->count || is_in_order(places, known) ? BE_OK : move(input, NULL, places);
}

be_status be_align_columns(be_owned_input *input) {
    const be_samples *table = input->samples;
    if (!table->kept || !table->feature_names || table->count != table->features)
        return BE_OK;
    be_lexicon row_names = {0};
    uint32_t *places;
    BE_TRY(BE_NEW(places, table->count));
    be_status status = align(input, &row_names, places);
    be_lexicon_free(&row_names);
    free(places);
    return status;
}

bool be_are_row_numbers(const char *const *names, size_t count) {
    uint64_t first, number;
    for (size_t i = 0; i < count; i++)
        if (!be_parse_count(names[i], strlen(names[i]), i ? &number : &first) ||
            (i && number != first + i))
            return false;
    return true;
}

static be_status order(be_owned_input *input, const be_owned_collection *collection,
                       const char *const *names, uint32_t *places) {
    size_t count = input->shown.items, known, stranger = 0;
    BE_TRY(locate(names, count, &collection->names, places, &known));
    if (known == count && !is_in_order(places, count)) {
        be_note("%s: its rows are matched by name with %s", input->shown.name, collection->path);
        return move(input, places, input->shown.kind == BE_INPUT_FEATURES ? NULL : places);
    }
    if (known == count || be_are_row_numbers(names, count))
        return BE_OK;
    while (places[stranger] != BE_NOT_FOUND)
        stranger++;
    if (known > 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: the name '%.*s' is not in %s, or comes twice",
                       input->shown.name, BE_QUOTE(be_text_of(names[stranger])), collection->path);
    if (input->samples->kept)
        be_note(
            "%s: its names, such as '%.*s', are not those in %s, so its rows are taken in order",
            input->shown.name, BE_QUOTE(be_text_of(names[0])), collection->path);
    return BE_OK;
}

be_status be_order_by_names(be_owned_input *input, const be_collection *collection) {
    const be_samples *table = input->samples;
    if (!table || !collection || !collection->names || collection->items != table->count ||
        input->shown.items != table->count || input->shown.kind == BE_INPUT_LISTS)
        return BE_OK;
    bool is_matrix = input->shown.kind != BE_INPUT_FEATURES;
    const char *const *names = table->kept && !(is_matrix && table->feature_names &&
                                                be_are_row_numbers(table->kept, table->count))
                                   ? table->kept
                               : is_matrix && table->features == table->count ? table->feature_names
                                                                              : NULL;
    if (!names)
        return BE_OK;
    uint32_t *places;
    BE_TRY(BE_NEW(places, table->count));
    be_status status = order(input, (const be_owned_collection *)collection, names, places);
    free(places);
    return status;
}

static be_status order_columns(be_owned_input *input, const be_lexicon *names, const char *owner,
                               uint32_t *places) {
    const char *const *own = input->samples->feature_names;
    size_t count = input->shown.columns, known, same = 0, stranger = 0;
    for (size_t i = 0; i < count; i++)
        same += strcmp(own[i], be_strings_get(&names->strings, i)) == 0;
    BE_TRY(locate(own, count, names, places, &known));
    if (same == count || known == 0)
        return BE_OK;
    if (known == count)
        return move(input, NULL, places);
    while (places[stranger] != BE_NOT_FOUND)
        stranger++;
    return BE_FAIL(BE_ERROR_INPUT, "%s: the column '%.*s' is not in %s, or comes twice",
                   input->shown.name, BE_QUOTE(be_text_of(own[stranger])), owner);
}

be_status be_order_columns(be_owned_input *input, const be_lexicon *names, const char *owner) {
    uint32_t *places;
    BE_TRY(BE_NEW(places, input->shown.columns));
    be_status status = order_columns(input, names, owner, places);
    free(places);
    return status;
}
