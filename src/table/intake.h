/* Turns the rows of a table into samples, whatever they were read from.
 *
 * intake_columns.c gives each column its role, intake.c takes the cells, intake_kinds.c tells
 * numbers from categories once all rows are in, intake_encode.c makes the features, and
 * intake_report.c says what was understood. */
#ifndef BE_TABLE_INTAKE_H
#define BE_TABLE_INTAKE_H

#include "table/glimpse.h"
#include "table/label_file.h"
#include "table/number_style.h"
#include "table/samples.h"

/* Until the features are made, a cell that is no number is a NaN that carries one of these codes,
 * or BE_FIRST_WORD plus the number of its word. */
enum { BE_MISSING, BE_UNCOUNTED_WORD, BE_FIRST_WORD, BE_MOST_WORDS = 1 << 16 };
#define BE_QUIET_NAN UINT32_C(0x7fc00000)

static inline float be_coded(size_t code) {
    float value;
    memcpy(&value, &(uint32_t){BE_QUIET_NAN | (uint32_t)code}, sizeof value);
    return value;
}

static inline uint32_t be_code_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & ~BE_QUIET_NAN;
}

/* The cells of a column that are not numbers. */
typedef struct be_words {
    be_lexicon texts; /* The training table's categories come first. */
    size_t count, missing, unseen;
    size_t first_line; /* Of the first word. */
    uint32_t *places;  /* The category of each word, or BE_NOT_FOUND. */
} be_words;

typedef struct be_column {
    be_schema_column plan; /* Before its role is given, it is left out. */
    bool is_taken;         /* It has been given its role. */
    bool is_declared;      /* The user or the file says that it holds numbers, or categories. */
    const char *reason;    /* Why it is left out, if the user did not ask for that. */
    be_words *words;       /* NULL while it has only numbers. */
} be_column;

/* Set the fields down to `label_file`, leave the rest at zero, and call be_intake_free in any case.
 */
typedef struct be_intake {
    const be_samples_recipe *recipe;
    const char *name;
    /* For matrices and vectors: a word or a gap is an error, and row names are kept. */
    bool needs_numbers;
    bool may_lack_columns; /* The recipe's lists were written for another table. */
    be_owned_samples *samples;
    const be_label_file *label_file; /* Or NULL. */

    /* A reader may set these before be_intake_begin. */
    be_strings names; /* Through be_intake_add_name. */
    be_glimpse glimpse;
    be_number_style style;
    char separator;
    bool has_no_header_row; /* It is not text, so that none is expected. */
    bool has_literal_words; /* Only an empty cell is missing among categories and labels. */
    size_t comments, first_comment_line, repeated_headers;

    size_t width, rows, line, unlabelled_rows;
    be_column *columns;
    size_t label;             /* `width` if there is none. */
    bool is_label_guessed;    /* No name says which it is. */
    size_t *used, used_count; /* The columns that give features, in their order. */
    size_t *kept, kept_count;
    size_t key;                /* The column whose ids the label file has too, or `width`. */
    be_lexicon keys;           /* The label file's. */
    be_buffer label_rows;      /* With a key, a uint32_t for each row: its row in the label file. */
    const be_schema *expected; /* That of `like`, or NULL. */
    be_lexicon missing;        /* The user's marks. */
    be_buffer missing_numbers, spelling;
} be_intake;

be_status be_intake_add_name(be_intake *self, be_text name);
/* Gives the columns their roles. `declared` may be NULL, or have BE_NUMBERS, BE_CATEGORIES, or
 * BE_LEFT_OUT where that is not known. `self->line` is the place for any failure. */
be_status be_intake_begin(be_intake *self, size_t width, const be_role *declared);
/* Takes the row at `self->line`. Cells past `count` are empty. Where a cell's data is NULL, the
 * value is in `numbers`, with NAN for a missing one. */
be_status be_intake_row(be_intake *self, const be_text *cells, size_t count, const double *numbers);
be_status be_intake_finish(be_intake *self);
void be_intake_free(be_intake *self);

/* The rest is shared by the parts of the intake. */
be_status be_intake_assign(be_intake *self);
be_status be_intake_settle_kinds(be_intake *self);
be_status be_intake_encode(be_intake *self);
be_status be_intake_report(const be_intake *self);

be_status be_intake_need_words(be_column *column);
/* Replaces a number with the code of the word that spells it. */
be_status be_intake_spell_number(be_column *column, float *cell);
/* Returns BE_ERROR_INPUT, with "FILE: row R, column C ('NAME'): message". */
be_status be_intake_fail(const be_intake *self, size_t column, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline be_text be_intake_name(const be_intake *self, size_t column) {
    return be_text_of(column < self->names.count ? be_strings_get(&self->names, column) : "");
}

static inline void be_leave_out(be_column *column, const char *reason) {
    column->plan = (be_schema_column){BE_LEFT_OUT, 0, 0};
    column->is_taken = true;
    column->reason = reason;
}

/* The readers that feed it. The sheet's lines are open. */
be_status be_read_delimited(be_intake *self, be_sheet *sheet);
bool be_is_arff(be_bytes head);
be_status be_read_arff(be_intake *self, be_lines *lines);
be_status be_read_frame(be_intake *self);

#endif
