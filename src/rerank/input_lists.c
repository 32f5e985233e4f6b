/* Ranked lists, of names or of numbers. */
#include "base/number.h"
#include "rerank/input.h"
#include "table/number_style.h"
#include "table/sheet.h"

#include <math.h>

static size_t count_names(const be_text *cells, size_t count, void *user) {
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += be_find_item(user, cells[i]) != BE_NOT_FOUND;
    return known;
}

static be_status next_list(be_sheet *sheet, const be_collection *collection) {
    do
        BE_TRY(be_sheet_next(sheet));
    while (sheet->count > 0 && sheet->looks_like_comment &&
           be_find_item(collection, sheet->cells[0]) == BE_NOT_FOUND);
    return BE_OK;
}

static be_status begin(be_sheet *sheet, const be_whole_file *file,
                       const be_collection *collection) {
    BE_TRY(be_whole_file_stream(file, &sheet->lines.stream));
    BE_TRY(be_sheet_begin(sheet, count_names, (void *)collection));
    BE_TRY(next_list(sheet, collection));
    if (sheet->count == 0 || count_names(sheet->cells, sheet->count, (void *)collection) > 0)
        return BE_OK;
    /* A row without any name is a header, if one follows that ends in a name which is no number. */
    be_sheet next = {0};
    be_status status = be_sheet_look_ahead(sheet, &next);
    if (status == BE_OK)
        status = next_list(&next, collection);
    be_text last = be_sheet_cell(&next, next.count - 1);
    bool is_header = be_find_item(collection, last) != BE_NOT_FOUND && !be_is_number(last);
    be_sheet_close(&next);
    if (status == BE_OK && is_header)
        status = be_sheet_take_header(sheet);
    return status == BE_OK && is_header ? next_list(sheet, collection) : status;
}

be_status be_starts_with_names(const be_whole_file *file, const be_collection *collection,
                               bool *does) {
    be_sheet sheet = {0};
    be_status status = begin(&sheet, file, collection);
    *does = status == BE_OK && sheet.count > 0 &&
            2 * count_names(sheet.cells, sheet.count, (void *)collection) > sheet.count &&
            (sheet.header.count > 0 || !be_text_equals(sheet.cells[0], "0"));
    /* A matrix under a header of names starts with them too. */
    if (*does && (status = next_list(&sheet, collection)) == BE_OK && sheet.count > 0)
        *does = 2 * count_names(sheet.cells, sheet.count, (void *)collection) > sheet.count;
    be_sheet_close(&sheet);
    return status;
}

/* Lists that each start with another item are those items' own, in another order. Pairs that start
 * each other's lists show no such thing: they are duplicates, or nearest neighbours. */
static be_status order_by_first_items(be_owned_input *input) {
    size_t items = input->shown.items, length = input->shown.columns, found = 0, paired = 0;
    const uint32_t *lists = input->lists.data;
    bool *is_first;
    BE_TRY(BE_NEW(is_first, items));
    for (size_t row = 0; row < items && lists[row * length] < items; row++) {
        uint32_t first = lists[row * length];
        found += !is_first[first];
        is_first[first] = true;
        paired += lists[first * length] == row;
    }
    free(is_first);
    if (found < items || paired == items)
        return BE_OK;
    be_note("%s: each list is taken for that of its first item", input->shown.name);
    be_buffer ordered = {0};
    BE_TRY(be_buffer_reserve(&ordered, input->lists.size));
    for (size_t row = 0; row < items; row++)
        memcpy((uint32_t *)ordered.data + lists[row * length] * length, lists + row * length,
               length * sizeof *lists);
    ordered.size = input->lists.size;
    be_buffer_free(&input->lists);
    input->lists = ordered;
    return BE_OK;
}

/* Search libraries often leave the query out of its list, or put a duplicate before it. */
static be_status put_queries_first(be_owned_input *input) {
    size_t items = input->shown.items, length = input->shown.columns, lacking = 0;
    BE_TRY(order_by_first_items(input));
    BE_TRY(be_buffer_reserve(&input->lists, items * sizeof(uint32_t)));
    uint32_t *lists = input->lists.data;
    for (uint32_t row = 0; row < items; row++) {
        uint32_t *list = lists + row * length, *own = list;
        while (own < list + length && *own != row)
            own++;
        if (own == list + length) {
            lacking++;
            continue;
        }
        *own = *list;
        *list = row;
    }
    size_t longer = length + (lacking == items);
    for (size_t row = items; lacking > 0 && row-- > 0;) {
        if (lists[row * length] == row)
            continue;
        memmove(lists + row * longer + 1, lists + row * length, (longer - 1) * sizeof *lists);
        lists[row * longer] = (uint32_t)row;
    }
    if (lacking > 0)
        be_note("%s: %zu of the lists lack their own item, which is put first", input->shown.name,
                lacking);
    input->shown = (be_rerank_input){
        sizeof input->shown, BE_INPUT_LISTS, input->shown.name, items, longer, .lists = lists};
    return BE_OK;
}

static be_status read_rows(be_owned_input *input, be_sheet *sheet,
                           const be_collection *collection) {
    BE_TRY(begin(sheet, &input->file, collection));
    /* Under a header, the first column may number the rows, or name the item that comes next. */
    size_t first =
        sheet->header.count > 0 && sheet->count > 1 &&
        (be_find_item(collection, sheet->cells[0]) == BE_NOT_FOUND ||
         be_find_item(collection, sheet->cells[0]) == be_find_item(collection, sheet->cells[1]));
    if (sheet->header.count > 0)
        be_note("%s: lists of names, under a header%s", input->shown.name,
                first ? "; column 1 is left out" : "");
    for (input->shown.columns = sheet->count - first; sheet->count > 0; input->shown.items++) {
        if (sheet->count - first != input->shown.columns)
            return BE_FAIL_AT(&sheet->lines, "the list has %zu items, but the first has %zu",
                              sheet->count - first, input->shown.columns);
        for (size_t i = first; i < sheet->count; i++) {
            uint32_t item = be_find_item(collection, sheet->cells[i]);
            if (item == BE_NOT_FOUND)
                return BE_FAIL_AT(&sheet->lines, "column %zu: '%.*s' is not among the names", i + 1,
                                  BE_QUOTE(sheet->cells[i]));
            BE_TRY(be_buffer_append(&input->lists, &item, sizeof item));
        }
        BE_TRY(next_list(sheet, collection));
    }
    return put_queries_first(input);
}

be_status be_read_named_lists(be_owned_input *input, const be_collection *collection) {
    be_sheet sheet = {0};
    be_status status = read_rows(input, &sheet, collection);
    be_sheet_close(&sheet);
    return status;
}

/* R and MATLAB count from 1, which shows in lists that have the last item and no 0. */
static float find_base(const float *values, size_t count, size_t items) {
    bool has_last = false;
    for (size_t i = 0; i < count; i++) {
        if (values[i] == 0)
            return 0;
        has_last |= values[i] == (float)items;
    }
    return has_last;
}

static bool is_item(float value, size_t items) {
    return value >= 0 && value < (float)items && value == floorf(value);
}

bool be_are_neighbor_lists(const be_rerank_input *input) {
    enum { SHORTEST = 4 };
    size_t count = input->items * input->columns;
    float base = find_base(input->values, count, input->items), highest = 0;
    for (size_t row = 0, i = 0; row < input->items; row++) {
        for (size_t end = i + input->columns; i < end; i++) {
            float item = input->values[i] - base;
            if (!is_item(item, input->items) || item == (float)row)
                return false;
            highest = fmaxf(highest, item);
        }
    }
    return input->columns >= SHORTEST && highest + 1 >= 0.9F * (float)input->items;
}

be_status be_take_numbered_lists(be_owned_input *input, const float *values) {
    size_t items = input->shown.items, length = input->shown.columns;
    float base = find_base(values, items * length, items);
    BE_TRY(be_buffer_reserve(&input->lists, items * length * sizeof(uint32_t)));
    for (size_t i = 0; i < items * length; i++) {
        if (!is_item(values[i] - base, items))
            return BE_FAIL(BE_ERROR_INPUT,
                           "%s: row %zu, column %zu: %.9g is out of range: there are %zu lists, so "
                           "items run from %.0f to %zu",
                           input->shown.name, i / length + 1, i % length + 1, (double)values[i],
                           items, (double)base, items - (base == 0));
        ((uint32_t *)input->lists.data)[i] = (uint32_t)(values[i] - base);
    }
    if (base > 0)
        be_note("%s: numbers the items from 1; the results number them from 0", input->shown.name);
    input->lists.size = items * length * sizeof(uint32_t);
    return put_queries_first(input);
}
