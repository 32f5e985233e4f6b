/* Numbers as spreadsheets show them: 1,277.5, 1.277,5, 1 277,5, 12%, $3 and TRUE.
 *
 * Most can be read in one way only. 1,277 and 1.277 cannot, and follow the decimal mark that the
 * file's other numbers have. */
#ifndef BE_TABLE_NUMBER_STYLE_H
#define BE_TABLE_NUMBER_STYLE_H

#include "stream/lines.h"

/* Zero is a file of which nothing is known. */
typedef struct be_number_style {
    bool has_points, has_commas; /* As decimal marks, in numbers that leave no doubt. */
    bool is_given;               /* The user has set one of those, so that cells do not. */
    bool commas_separate_cells;  /* So without other signs, "1,277" is taken for thousands. */
    /* The first number in doubt that no sign settled, and the decimal mark that was assumed. */
    char doubtful[32], assumed;
} be_number_style;

/* False if the cell is no number. */
bool be_parse_styled(be_number_style *style, be_text cell, double *value);

static inline bool be_is_number(be_text cell) {
    double value;
    return be_parse_styled(&(be_number_style){0}, cell, &value);
}

/* After the last cell: fails if a later number belied what was assumed, or notes the doubt. */
be_status be_number_style_check(const be_number_style *style, const char *name, char separator);

#endif
