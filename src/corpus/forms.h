/* Tells what a file among a corpus's inputs holds, by its first bytes. */
#ifndef BE_CORPUS_FORMS_H
#define BE_CORPUS_FORMS_H

#include "stream/lines.h"

enum { BE_SNIFFED_BYTES = 4096 };

/* The name of a format that we do not read and that is a zip file, told by the path of a member. */
const char *be_foreign_archive(const char *member);

/* The rest take decoded text. */
bool be_is_json_lines(be_text head, bool is_an_input);
/* JSON that is spread over lines. */
bool be_is_json(be_text head);
bool be_is_html(const char *path, be_text head);
/* A list of checksums, a marker or an index, such as lie beside the parts of a dump. */
bool be_is_bookkeeping(const char *path, be_text head);

/* Whether a name has that extension, which may be followed by one for compression. */
bool be_has_extension(const char *path, const char *lower_case);

#endif
