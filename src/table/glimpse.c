#include "table/glimpse.h"

#include "table/classes.h"
#include "table/number_style.h"

#include <math.h>

be_status be_glimpse_add(be_glimpse *glimpse, const be_text *cells, size_t count, size_t width,
                         size_t line) {
    glimpse->rows[glimpse->end].start = glimpse->cells.count;
    glimpse->rows[glimpse->end].count = count;
    glimpse->rows[glimpse->end].width = width;
    glimpse->rows[glimpse->end++].line = line;
    for (size_t i = 0; i < count; i++)
        BE_TRY(be_strings_add(&glimpse->cells, cells[i].data, cells[i].length));
    return BE_OK;
}

be_text be_glimpse_cell(const be_glimpse *glimpse, size_t row, size_t column) {
    return be_text_of(column < glimpse->rows[row].count
                          ? be_strings_get(&glimpse->cells, glimpse->rows[row].start + column)
                          : "");
}

be_contents be_glimpse_column(const be_glimpse *glimpse, size_t column) {
    be_contents found = {0};
    size_t rises = 0;
    double last = -1, value;
    for (size_t row = glimpse->first; row < glimpse->end; row++) {
        be_text cell = be_glimpse_cell(glimpse, row, column);
        if (be_parse_styled(&(be_number_style){0}, cell, &value)) {
            found.numbers++;
            found.fractions += value != floor(value);
            rises += value > last;
            last = value;
        } else {
            found.words += !be_is_missing_value(cell);
        }
    }
    found.counts_rows = rises > 0 && rises == glimpse->end - glimpse->first && found.fractions == 0;
    return found;
}

size_t be_glimpse_count(const be_glimpse *glimpse, size_t column, be_text cell) {
    size_t count = 0;
    for (size_t row = glimpse->first; row < glimpse->end; row++)
        count += be_text_equals(cell, be_glimpse_cell(glimpse, row, column).data);
    return count;
}

bool be_glimpse_has_repeats(const be_glimpse *glimpse, size_t column) {
    for (size_t row = glimpse->first; row < glimpse->end; row++)
        if (be_glimpse_count(glimpse, column, be_glimpse_cell(glimpse, row, column)) > 1)
            return true;
    return false;
}

bool be_glimpse_has_ids(const be_glimpse *glimpse, size_t column) {
    be_contents contents = be_glimpse_column(glimpse, column);
    return contents.words + contents.numbers == glimpse->end - glimpse->first &&
           (contents.words > 0 || contents.fractions == 0) && glimpse->first < glimpse->end &&
           !be_glimpse_has_repeats(glimpse, column);
}
