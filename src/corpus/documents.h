/* Walks the inputs of a corpus of text, and hands out their documents one by one. */
#ifndef BE_CORPUS_DOCUMENTS_H
#define BE_CORPUS_DOCUMENTS_H

#include "corpus/fields.h"
#include "stream/bzip2.h"

typedef struct be_document_source be_document_source;

/* Opens an input. It is decoded unless it is an archive or of a format that we do not read. A
 * folder gives NULL. Close the stream even if this fails. */
be_status be_input_open(const char *path, const char *encoding, be_stream **stream);

/* Takes over `first`, which is what be_input_open gave for the first input. Counts the pages of any
 * dumps. Call it on the thread that has set the encoding. */
be_status be_documents_open(const be_corpus_recipe *recipe, be_stream *first, be_backlog *backlog,
                            be_page_counts *pages, be_document_source **source);
void be_documents_close(be_document_source *source);

be_status be_documents_next(be_document_source *source, be_buffer *storage,
                            be_raw_document *document, bool *found);

/* Describes the columns of the last table that was read. */
const char *be_documents_layout(const be_document_source *source);

/* Tells in notes what was passed over, and returns how many of those files were read. */
size_t be_documents_report(const be_document_source *source);

#endif
