#include "table/number_style.h"

#include "base/decimal.h"
#include "base/number.h"

enum { LONGEST_NUMBER = 400, GROUP = 3 };

static bool take_prefix(be_text *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->data, prefix, length) != 0)
        return false;
    *text = (be_text){text->data + length, text->length - length};
    return true;
}

static bool take_suffix(be_text *text, const char *suffix) {
    size_t length = strlen(suffix);
    if (text->length < length || memcmp(text->data + text->length - length, suffix, length) != 0)
        return false;
    text->length -= length;
    return true;
}

static bool take_minus(be_text *text) {
    return take_prefix(text, "-") || take_prefix(text, "−");
}

/* Takes off the sign and any unit, and returns the factor that they stand for. */
static double strip(be_text *text) {
    static const char *const CURRENCIES[] = {"$", "€", "£", "¥", "₹"};
    if (be_is_digit(text->data[0]) && be_is_digit(text->data[text->length - 1]))
        return 1;
    bool is_negative = take_minus(text), is_percent = take_suffix(text, "%");
    if (!is_negative)
        take_prefix(text, "+");
    for (size_t i = 0; i < BE_COUNT(CURRENCIES); i++) {
        if (take_prefix(text, CURRENCIES[i]) || take_suffix(text, CURRENCIES[i])) {
            is_negative = is_negative || take_minus(text);
            break;
        }
    }
    take_suffix(text, "\u202f");
    *text = be_text_trim(*text);
    return (is_negative ? -1 : 1) * (is_percent ? 0.01 : 1);
}

static size_t count_digits(be_text text) {
    size_t count = 0;
    while (count < text.length && be_is_digit(text.data[count]))
        count++;
    return count;
}

/* Takes a mark and the three digits after it. Returns the mark, a space for any that is never a
 * decimal mark, or 0. */
static char take_group(be_text *text) {
    static const char *const MARKS[] = {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < BE_COUNT(MARKS); i++) {
        be_text rest = *text;
        if (take_prefix(&rest, MARKS[i]) && count_digits(rest) == GROUP) {
            *text = (be_text){rest.data + GROUP, rest.length - GROUP};
            return MARKS[be_min(i, 2)][0];
        }
    }
    return 0;
}

static char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

static void learn(be_number_style *style, char decimal_mark) {
    if (!style->is_given)
        *(decimal_mark == '.' ? &style->has_points : &style->has_commas) = true;
}

static bool groups_thousands(be_number_style *style, char mark, be_text cell) {
    if (style->has_points != style->has_commas)
        return mark == (style->has_points ? ',' : '.');
    bool does = mark == ',' && style->commas_separate_cells && !style->has_commas;
    if (!style->assumed) {
        be_format(style->doubtful, sizeof style->doubtful, "%.*s", BE_QUOTE(cell));
        style->assumed = (char)(does ? '.' : mark);
    }
    return does;
}

/* Copies the digits before the decimal mark, and leaves the rest. Returns their count. */
static size_t take_whole_part(be_number_style *style, be_text *text, char *digits) {
    const be_text cell = *text;
    size_t count = count_digits(cell), first = count;
    memcpy(digits, cell.data, count);
    const be_text ungrouped = *text = (be_text){cell.data + count, cell.length - count};
    be_text rest = ungrouped;
    if (count == 0 || count > GROUP || digits[0] == '0' || rest.length <= GROUP)
        return count;
    char mark = take_group(&rest);
    if (!mark)
        return count;
    do {
        memcpy(digits + count, rest.data - GROUP, GROUP);
        count += GROUP;
        *text = rest;
    } while (take_group(&rest) == mark);
    bool is_doubtful = mark != ' ' && count == first + GROUP && text->length == 0;
    bool ends_well = text->length == 0 || (text->data[0] != mark && strchr(".,", text->data[0]));
    if (!ends_well || (is_doubtful && !groups_thousands(style, mark, cell))) {
        *text = ungrouped;
        return first;
    }
    return count;
}

bool be_parse_styled(be_number_style *style, be_text cell, double *value) {
    if (cell.length == 0 || cell.length > LONGEST_NUMBER)
        return false;
    char first = (char)(cell.data[0] | 0x20);
    if (first >= 'a' && first <= 'z') {
        bool is_true = be_text_is(cell, "true");
        *value = is_true;
        return is_true || be_text_is(cell, "false");
    }
    double factor = strip(&cell);
    if (cell.length == 0 || !(be_is_digit(cell.data[0]) || strchr(".,", cell.data[0])))
        return false;
    char plain[LONGEST_NUMBER];
    be_text rest = cell;
    size_t whole = take_whole_part(style, &rest, plain);
    char mark = (char)(rest.length > 0 && strchr(".,", rest.data[0]) ? rest.data[0] : 0);
    memcpy(plain + whole, rest.data, rest.length);
    if (mark)
        plain[whole] = '.';
    if (!be_parse_real(plain, whole + rest.length, value))
        return false;
    *value *= factor;
    size_t group_marks = cell.length - rest.length - whole;
    bool is_doubtful = group_marks == 0 && whole > 0 && whole <= GROUP && plain[0] != '0' &&
                       rest.length == GROUP + 1 &&
                       count_digits((be_text){rest.data + 1, GROUP}) == GROUP;
    if (mark && !is_doubtful)
        learn(style, mark);
    else if (!mark && group_marks > 1 && strchr(".,", cell.data[count_digits(cell)]))
        learn(style, other_mark(cell.data[count_digits(cell)]));
    return true;
}

be_status be_number_style_check(const be_number_style *style, const char *name, char separator) {
    bool is_settled = style->has_points != style->has_commas;
    if (!style->assumed || (is_settled && style->has_points == (style->assumed == '.')))
        return BE_OK;
    if (is_settled)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: '%s' may have decimals or thousands; give --decimal point or --decimal "
                       "comma",
                       name, style->doubtful);
    /* Semicolons go with decimal commas, and other separators with points. */
    if ((strchr(style->doubtful, ',') != NULL) != (separator == ';'))
        be_note("%s: '%s' is read with %s; --decimal %s says otherwise", name, style->doubtful,
                strchr(style->doubtful, style->assumed) ? "decimals" : "thousands",
                style->assumed == '.' ? "comma" : "point");
    return BE_OK;
}
