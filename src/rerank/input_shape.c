/* Matrices that were saved with their rows or columns numbered, or with one triangle alone. */
#include "rerank/input.h"

/* Whether values count up from 0 or 1. */
static bool count_up(const float *values, size_t count, size_t stride) {
    for (size_t i = 0; i < count; i++)
        if (values[i * stride] != values[0] + (float)i)
            return false;
    return values[0] == 0 || values[0] == 1;
}

static bool is_constant(const float *values, size_t count, size_t stride) {
    for (size_t i = 0; i < count; i++)
        if (values[i * stride] != values[0])
            return false;
    return true;
}

be_status be_drop_numbering(be_owned_input *input) {
    be_rerank_input *shown = &input->shown;
    size_t width = shown->columns, side = be_min(shown->items, width);
    bool has_row = shown->items == width + 1, has_column = width == shown->items + 1;
    const float *matrix = shown->values + (has_row ? width : 1);
    if (side < 3 || !(has_row || has_column) ||
        !count_up(shown->values, side, has_row ? 1 : width) ||
        !is_constant(matrix, side, width + 1))
        return BE_OK;
    be_note("%s: its first %s only numbers the items, and is left out", shown->name,
            has_row ? "row" : "column");
    BE_TRY(BE_NEW(input->values, side * side));
    for (size_t row = 0; row < side; row++)
        memcpy(input->values + row * side, matrix + row * width, side * sizeof *matrix);
    shown->values = input->values;
    shown->items = shown->columns = side;
    return BE_OK;
}

void be_warn_of_numbering(const be_owned_input *input) {
    enum { ENOUGH_TO_JUDGE = 10 };
    const be_rerank_input *shown = &input->shown;
    /* The reader of tables has warned of a column with a name. */
    if (input->samples && !input->samples->feature_names && shown->items >= ENOUGH_TO_JUDGE &&
        shown->columns > 1 && count_up(shown->values, shown->items, shown->columns))
        be_note("%s: its first column of numbers counts the rows, yet is a feature; if it is an "
                "id, give --ignore-columns",
                shown->name);
}

/* Whether all of the first rows' values on one side of the diagonal are 0, and most on the other
 * are not. */
static bool is_triangle(const float *values, size_t rows, size_t side, bool is_upper) {
    size_t counts[2] = {0}, filled[2] = {0};
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < side; column++) {
            counts[column > row] += column != row;
            filled[column > row] += column != row && values[row * side + column] != 0;
        }
    }
    return side > 2 && filled[!is_upper] == 0 && 2 * filled[is_upper] > counts[is_upper];
}

be_status be_mirror_triangle(be_owned_input *input, be_team *team, const float *rows,
                             size_t count) {
    be_rerank_input *shown = &input->shown;
    size_t side = shown->items;
    bool is_upper = is_triangle(rows, count, side, true);
    if (!is_upper && !is_triangle(rows, count, side, false))
        return BE_OK;
    if (!input->values) {
        BE_TRY(BE_NEW(input->values, side * side));
        if (shown->values)
            memcpy(input->values, shown->values, side * side * sizeof(float));
        else
            BE_TRY(shown->read_rows(shown->user, team, 0, side, input->values));
        shown->values = input->values;
        shown->read_rows = NULL;
    }
    if (!is_triangle(input->values, side, side, is_upper))
        return BE_OK;
    be_note("%s: is 0 %s its diagonal, so the other triangle is mirrored there", shown->name,
            is_upper ? "below" : "above");
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < row; column++) {
            float *lower = &input->values[row * side + column],
                  *upper = &input->values[column * side + row];
            *lower = *upper = is_upper ? *upper : *lower;
        }
    }
    return BE_OK;
}
