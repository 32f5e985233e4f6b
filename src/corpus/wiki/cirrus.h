/* CirrusSearch's dumps: JSON Lines in Elasticsearch's bulk form, with an action before each page.
 */
#ifndef BE_CORPUS_WIKI_CIRRUS_H
#define BE_CORPUS_WIKI_CIRRUS_H

#include "corpus/json_line.h"
#include "corpus/wiki/site.h"

/* Start each file from zero. */
typedef struct be_cirrus {
    bool has_lines, has_actions;
    bool has_site; /* A page has followed an action. */
    be_wiki_site site;
    be_json_line line;
    be_buffer name;
} be_cirrus;

/* Takes each line of any JSON Lines in turn. */
be_status be_cirrus_see(be_cirrus *cirrus, be_text line, bool *is_action);
/* Leaves it at zero. */
void be_cirrus_free(be_cirrus *cirrus);

#endif
