/* Decides, from all of a training table's rows, which columns are numbers, categories or ids. */
#include "table/intake.h"

#include "base/number.h"

#include <math.h>

enum { FEW_VALUES = 10, FEW_WORDS = 3 };

typedef struct cells {
    float *first;
    size_t rows, stride;
} cells;

/* Counts the different numbers, and stops at `enough`. */
static be_status count_distinct(cells column, size_t enough, size_t *count) {
    be_lexicon seen = {0};
    be_status status = BE_OK;
    for (size_t row = 0; status == BE_OK && row < column.rows && seen.strings.count < enough;
         row++) {
        uint32_t bits, number;
        memcpy(&bits, &column.first[row * column.stride], sizeof bits);
        char key[5]; /* A lexicon's strings hold no NUL. */
        for (size_t i = 0; i < sizeof key; i++)
            key[i] = (char)(0x80 | bits >> 7 * i);
        if (!isnan(column.first[row * column.stride]))
            status = be_lexicon_intern(&seen, key, sizeof key, &number);
    }
    *count = seen.strings.count;
    be_lexicon_free(&seen);
    return status;
}

static bool has_fractions(cells column) {
    for (size_t row = 0; row < column.rows; row++)
        if (column.first[row * column.stride] > floorf(column.first[row * column.stride]))
            return true;
    return false;
}

static bool is_nearly_unique(size_t distinct, size_t present) {
    return distinct > FEW_VALUES ? 2 * distinct > present : distinct == present && present > 2;
}

/* PASSENGERID may end as `humid` does, so under such a name only numbers that rise are ids. */
static be_status check_for_ids(const be_intake *self, size_t at, cells column) {
    size_t distinct;
    be_text name = be_intake_name(self, at);
    bool ends_in_id =
        name.length > 2 && be_text_is((be_text){name.data + name.length - 2, 2}, "id");
    if (!be_is_id_name(name) && !(ends_in_id && column.rows > FEW_VALUES &&
                                  be_glimpse_column(&self->glimpse, at).counts_rows))
        return BE_OK;
    if (has_fractions(column))
        return BE_OK;
    BE_TRY(count_distinct(column, column.rows, &distinct));
    const be_words *words = self->columns[at].words;
    size_t present = column.rows - (words ? words->missing : 0);
    if (self->used_count > 1 && distinct > 2 && 10 * distinct >= 9 * present)
        be_leave_out(&self->columns[at], "ids");
    return BE_OK;
}

/* Words among many different numbers are strays unless they too are many and various, as in a
 * column of codes. Among a few different numbers they are categories, as in 1, 2, 3+, unless rare.
 */
static be_status refuse_strays(be_intake *self, size_t at, cells column) {
    const be_words *words = self->columns[at].words;
    size_t numbers = column.rows - words->count - words->missing, distinct;
    BE_TRY(count_distinct(column, FEW_VALUES + 1, &distinct));
    bool are_strays = distinct > FEW_VALUES
                          ? 10 * words->count <= numbers ||
                                words->texts.strings.count <= FEW_WORDS ||
                                (words->count <= numbers && has_fractions(column))
                          : (words->count == 1 && numbers > 1) || 50 * words->count <= numbers;
    if (!are_strays)
        return BE_OK;
    self->line = words->first_line;
    be_text word =
        be_text_of(words->texts.strings.count ? be_strings_get(&words->texts.strings, 0) : "...");
    return be_intake_fail(self, at,
                          "'%.*s' is not a finite number, as %zu other cells of the column are; "
                          "if it is no mistake, see --missing, --categorical and --header",
                          BE_QUOTE(word), numbers);
}

typedef struct category {
    const char *name;
    size_t count;
    uint32_t word;
} category;

static int by_name(const void *left, const void *right) {
    return strcmp(((const category *)left)->name, ((const category *)right)->name);
}

static int by_count(const void *left, const void *right) {
    const category *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : by_name(a, b);
}

/* Keeps the commonest, in the order of their names, so that the order of the rows has no effect. */
static void choose_categories(be_column *column, category *found, size_t count) {
    qsort(found, count, sizeof *found, by_count);
    uint32_t commonest = found[0].word;
    size_t kept = be_min(count, BE_MAX_CATEGORIES);
    qsort(found, kept, sizeof *found, by_name);
    for (uint32_t i = 0; i < count; i++)
        column->words->places[found[i].word] = i < kept ? i : BE_NOT_FOUND;
    column->plan =
        (be_schema_column){BE_CATEGORIES, (uint32_t)kept, (float)column->words->places[commonest]};
}

static be_status make_categories(be_column *column, cells values) {
    be_words *words = column->words;
    size_t uncounted = 0;
    for (size_t row = 0; row < values.rows; row++) {
        float *cell = &values.first[row * values.stride];
        if (!isnan(*cell))
            BE_TRY(be_intake_spell_number(column, cell));
        uncounted += be_code_of(*cell) == BE_UNCOUNTED_WORD;
    }
    size_t count = words->texts.strings.count;
    if (count == 0 || (column->plan.role != BE_CATEGORIES &&
                       is_nearly_unique(count + uncounted, values.rows - words->missing))) {
        be_leave_out(column, "text that differs in most rows");
        return BE_OK;
    }
    category *found;
    BE_TRY(BE_NEW(words->places, count));
    BE_TRY(BE_NEW(found, count));
    for (uint32_t word = 0; word < count; word++)
        found[word] = (category){be_strings_get(&words->texts.strings, word), 0, word};
    for (size_t row = 0; row < values.rows; row++) {
        uint32_t code = be_code_of(values.first[row * values.stride]);
        if (code >= BE_FIRST_WORD)
            found[code - BE_FIRST_WORD].count++;
    }
    choose_categories(column, found, count);
    free(found);
    return BE_OK;
}

static be_status settle_kind(be_intake *self, size_t at, cells values) {
    be_column *column = &self->columns[at];
    if (!column->words)
        return check_for_ids(self, at, values);
    if (column->words->missing == values.rows) {
        be_leave_out(column, "empty");
        return BE_OK;
    }
    if (column->words->count == 0)
        return check_for_ids(self, at, values);
    if (column->plan.role != BE_CATEGORIES)
        BE_TRY(refuse_strays(self, at, values));
    return make_categories(column, values);
}

static be_status find_means(be_intake *self) {
    double *sums;
    BE_TRY(BE_NEW(sums, self->used_count));
    const float *row = self->samples->values.data;
    for (size_t left = self->rows; left > 0; left--, row += self->used_count)
        for (size_t i = 0; i < self->used_count; i++)
            sums[i] += isnan(row[i]) ? 0.0F : row[i];
    for (size_t i = 0; i < self->used_count; i++) {
        be_column *column = &self->columns[self->used[i]];
        size_t missing = column->words ? column->words->missing : 0;
        if (column->plan.role == BE_NUMBERS)
            column->plan.fill = (float)(sums[i] / (double)(self->rows - missing));
    }
    free(sums);
    return BE_OK;
}

be_status be_intake_settle_kinds(be_intake *self) {
    for (size_t i = 0; i < self->used_count; i++)
        BE_TRY(settle_kind(
            self, self->used[i],
            (cells){(float *)self->samples->values.data + i, self->rows, self->used_count}));
    return find_means(self);
}
