/* A document as it is read, and as a worker then parses it. */
#ifndef BE_CORPUS_FIELDS_H
#define BE_CORPUS_FIELDS_H

#include "corpus/json_line.h"
#include "corpus/wiki/links.h"

enum { BE_MAX_DOCUMENT = 256 << 20, BE_LAYOUT_SIZE = 320 };

typedef enum be_form {
    BE_FILE,
    BE_HTML,
    BE_RECORD,  /* A line of JSON Lines. */
    BE_CIRRUS,  /* The same, from CirrusSearch. */
    BE_ROW,     /* Of a table. */
    BE_EXTRACT, /* One of wikiextractor's <doc> elements. */
    BE_ARTICLE,
    BE_REDIRECT,
    BE_IN_MEMORY,
    BE_FORMS
} be_form;

/* `name`, `id` and `text` are places in a buffer, of strings that end in a NUL. */
typedef struct be_raw_document {
    be_form form;
    size_t input; /* Which of the recipe's. */
    size_t name;  /* A file's path within its input, a record's file, or else a title. */
    size_t id;    /* Of a row or an extract. */
    size_t text, length;
    size_t line;      /* A record's line, or the index of a text in memory. */
    size_t number;    /* A record's place among all records and rows. */
    bool is_untitled; /* A row's id or number stands for its title. */
    size_t site;      /* The place of a be_wiki_site, after the name; or 0. */
    be_revision revision;
} be_raw_document;

/* Appends a string to that buffer, and gives its place. */
be_status be_store_text(be_buffer *storage, be_text text, size_t *place);

/* The names that a record's keys and a table's columns usually have, the likeliest first. */
extern const char *const BE_ID_KEYS[2], *const BE_TITLE_KEYS[2], *const BE_TEXT_KEYS[4];

/* Says where the fields came from. The title's and the id's may be NULL. */
void be_describe_layout(const char *text, const char *title, const char *id,
                        char layout[BE_LAYOUT_SIZE]);

/* One thread's. Start from zero. */
typedef struct be_fields {
    be_buffer title, id; /* Each ends in a NUL; one of them may be empty. */
    be_text text;
    bool is_untitled;            /* The title only repeats the id, and is not to be searched. */
    bool is_document;            /* Not a redirect, nor a page of another namespace. */
    bool is_repaired;            /* Windows-1252 was assumed. */
    char layout[BE_LAYOUT_SIZE]; /* That of the first record since this was emptied. */
    be_page_reader links;
    be_json_line record;
    be_buffer prose, scratch;
} be_fields;

/* For any form but BE_IN_MEMORY. */
be_status be_fields_parse(be_fields *fields, const be_corpus_recipe *recipe, const char *storage,
                          const be_raw_document *raw);
void be_fields_free(be_fields *fields);

/* These append the text to `prose`. */
be_status be_parse_record(be_fields *fields, const be_corpus_recipe *recipe, be_text line,
                          const be_raw_document *raw);
be_status be_parse_html(be_fields *fields, be_text page);

#endif
