/* Samples from columns in memory. */
#include "table/intake.h"

#include "base/number.h"

#include <math.h>

typedef struct reader {
    be_intake *table;
    be_data_frame frame;
    be_text *cells;
    double *numbers;
    be_role *roles;
    char (*spellings)[32];
} reader;

static void fetch_row(reader *self, size_t row) {
    const be_data_frame *frame = &self->frame;
    for (size_t i = 0; i < frame->columns; i++) {
        if (self->roles[i] == BE_NUMBERS) {
            self->cells[i] = (be_text){0};
            self->numbers[i] = frame->numbers[i][row];
        } else {
            const char *text = frame->texts[i][row];
            self->cells[i] = be_text_trim(be_text_of(text ? text : ""));
        }
    }
}

static be_status fill_glimpse(reader *self) {
    size_t width = self->frame.columns;
    size_t rows = be_min(be_min(self->frame.rows, BE_GLIMPSED_ROWS), 1 + BE_STREAM_WINDOW / width);
    for (size_t row = 0; row < rows; row++) {
        fetch_row(self, row);
        for (size_t i = 0; i < width; i++)
            if (!self->cells[i].data)
                self->cells[i] = (be_text){self->spellings[i],
                                           be_format(self->spellings[i], sizeof *self->spellings,
                                                     "%.15g", self->numbers[i])};
        BE_TRY(be_glimpse_add(&self->table->glimpse, self->cells, width, width, row + 1));
    }
    return BE_OK;
}

static be_status read_rows(reader *self) {
    be_intake *table = self->table;
    const be_data_frame *frame = &self->frame;
    BE_TRY(
        be_adopt_struct(&self->frame, sizeof self->frame, table->recipe->frame, "be_data_frame"));
    if (frame->columns == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the frame has no columns");
    BE_TRY(BE_NEW(self->cells, frame->columns));
    BE_TRY(BE_NEW(self->numbers, frame->columns));
    BE_TRY(BE_NEW(self->roles, frame->columns));
    BE_TRY(BE_NEW(self->spellings, frame->columns));
    for (size_t i = 0; i < frame->columns; i++) {
        bool has_numbers = frame->numbers && frame->numbers[i];
        if (has_numbers == (frame->texts && frame->texts[i]) || (frame->names && !frame->names[i]))
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "the frame's column %zu needs either numbers or texts, and a name if "
                           "others have one",
                           i + 1);
        self->roles[i] = has_numbers ? BE_NUMBERS : BE_LEFT_OUT;
        if (frame->names)
            BE_TRY(be_intake_add_name(table, be_text_of(frame->names[i])));
    }
    table->has_no_header_row = true;
    BE_TRY(fill_glimpse(self));
    BE_TRY(be_intake_begin(table, frame->columns, self->roles));
    for (size_t row = 0; row < frame->rows; row++) {
        fetch_row(self, row);
        table->line = row + 1;
        BE_TRY(be_intake_row(table, self->cells, frame->columns, self->numbers));
    }
    return BE_OK;
}

be_status be_read_frame(be_intake *self) {
    reader job = {.table = self};
    be_status status = read_rows(&job);
    free(job.cells);
    free(job.numbers);
    free(job.roles);
    free(job.spellings);
    return status;
}
