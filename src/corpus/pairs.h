/* Reads a file that names two documents on each line: a link list, or pairs to score. */
#ifndef BE_CORPUS_PAIRS_H
#define BE_CORPUS_PAIRS_H

#include "corpus/titles.h"

#include <besteffort/corpus.h>

/* A quotation mark would open a quoted cell. The rest would start a comment for other readers, or a
 * formula in a spreadsheet. So a name's first character is URL-encoded if it is one of these. */
#define BE_ESCAPED_STARTS "\"#="

typedef enum be_unknown_titles { BE_UNKNOWN_FAILS, BE_UNKNOWN_IS_SKIPPED } be_unknown_titles;

/* Takes over a decoded stream. Appends be_links to `pairs`, in the file's order. A file with none
 * is an error. */
be_status be_read_pairs(be_stream *stream, be_title_index *titles, be_numbering numbering,
                        be_unknown_titles unknown, be_buffer *pairs);

#endif
