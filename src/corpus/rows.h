/* Documents in a table, one in each row, under a header that names the column of their text. */
#ifndef BE_CORPUS_ROWS_H
#define BE_CORPUS_ROWS_H

#include "corpus/fields.h"
#include "table/sheet.h"

/* Start from zero, and close the sheet. */
typedef struct be_rows {
    be_sheet sheet;
    size_t text, title, id; /* Their columns. */
    size_t count;           /* Of rows, in all tables so far. */
} be_rows;

/* Whether one of a file's first rows is such a header. Unless the file is known for a table, that
 * must be the first, and name a title or an id too. */
be_status be_rows_detect(const be_corpus_recipe *recipe, be_text head, bool is_table, bool *found);

/* Takes over a decoded stream, reads up to the first document, and describes the columns. */
be_status be_rows_begin(be_rows *rows, const be_corpus_recipe *recipe, be_stream *stream,
                        char layout[BE_LAYOUT_SIZE]);

/* At the end, the sheet's lines have no data. */
be_status be_rows_read(be_rows *rows, const be_corpus_recipe *recipe, be_buffer *storage,
                       be_raw_document *document);

#endif
