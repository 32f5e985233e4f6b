/* Titles and ids: how they are shown, and how they are matched across files. */
#ifndef BE_CORPUS_TITLES_H
#define BE_CORPUS_TITLES_H

#include "base/lexicon.h"
#include "stream/lines.h"

/* Each of these replaces the buffer's contents, and ends them with a NUL. */

/* Valid UTF-8 with no control characters, and nothing blank at its ends. */
be_status be_title_clean(be_text text, be_buffer *title);
/* The same, without a text file's extension, URL-decoded, and with spaces for underscores. */
be_status be_title_from_path(const char *path, be_buffer *title);
/* What all spellings of a title have in common. */
be_status be_title_key(be_text text, be_buffer *key);

/* What MediaWiki makes of a character in a title: 0 of a mark of direction, and a space of an
 * underscore or any other space. */
int32_t be_title_character(int32_t c);

/* Negative for any other character. */
int be_hex_digit(char c);

/* Start from zero. A title that is spelt exactly wins over one that only shares its key. */
typedef struct be_title_index {
    be_lexicon exact, by_key;
    be_lexicon ids; /* Empty, or one for each title. */
    be_buffer key;
    size_t repeats; /* Titles that an earlier document has too. */
    size_t first_repeat;
} be_title_index;

be_status be_title_index_add(be_title_index *index, const char *title);

/* Each gives BE_NOT_FOUND if there is none. The first looks through titles alone, and the second
 * through ids alone. */
be_status be_title_index_find(be_title_index *index, be_text title, uint32_t *document);
uint32_t be_title_index_find_id(const be_title_index *index, be_text id);
/* Looks through both, and settles a name that is one's id and another's title as it is told. */
be_status be_title_index_find_either(be_title_index *index, be_text name, bool prefers_id,
                                     uint32_t *document);
void be_title_index_free(be_title_index *index);

#endif
