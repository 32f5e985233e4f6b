/* Walks the inputs of a corpus of text, and hands out their documents one by one. */
#ifndef BE_CORPUS_DOCUMENTS_H
#define BE_CORPUS_DOCUMENTS_H

#include "base/string_list.h"
#include "corpus/wiki/dump.h"
#include "stream/bzip2.h"

#include <besteffort/corpus.h>

enum { BE_MAX_DOCUMENT = 256 << 20 };

typedef struct be_document_source be_document_source;

typedef enum be_form { BE_FILE, BE_RECORD, BE_ARTICLE, BE_REDIRECT, BE_IN_MEMORY } be_form;

/* Places in a buffer; each text there ends in a NUL. */
typedef struct be_raw_document {
    be_form form;
    size_t input; /* Which of the recipe's. */
    size_t name;  /* A file's path within its input, a record's file, or a page's title. */
    size_t text, length;
    size_t line;     /* A record's line in JSON Lines, or the index of a text in memory. */
    size_t category; /* This and the next are as in be_page. */
    bool is_case_sensitive;
} be_raw_document;

/* Takes `first` over, as be_draft_from_text does. Counts the pages of any dumps. */
be_status be_documents_open(const be_corpus_recipe *recipe, be_stream *first, be_backlog *backlog,
                            be_page_counts *pages, be_document_source **source);
void be_documents_close(be_document_source *source);

be_status be_documents_next(be_document_source *source, be_buffer *storage,
                            be_raw_document *document, bool *found);

/* Tells in notes what was passed over, and returns how many of those files were read. */
size_t be_documents_report(const be_document_source *source);

/* Start from zero. The title and the id end in a NUL; one of them may be empty. */
typedef struct be_fields {
    be_buffer title, id, text;
} be_fields;

/* Parses a line of JSON Lines; replaces the buffers' contents. */
be_status be_parse_record(const be_corpus_recipe *recipe, const char *name, size_t line,
                          be_text json, be_fields *fields);

#endif
