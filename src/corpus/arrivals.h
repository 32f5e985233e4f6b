/* A text corpus's documents in the order that they were read, until all are known. */
#ifndef BE_CORPUS_ARRIVALS_H
#define BE_CORPUS_ARRIVALS_H

#include "corpus/draft.h"
#include "corpus/fields.h"

/* Start from zero. */
typedef struct be_arrivals {
    be_buffer origins;
    be_strings titles, ids, paths;
    size_t forms[BE_FORMS];      /* How many documents came in each. */
    char layout[BE_LAYOUT_SIZE]; /* Of the first record. */
    bool has_repaired;           /* A note has said that Windows-1252 is assumed. */
} be_arrivals;

/* `path` is that of a file that is one document, and otherwise empty. */
be_status be_arrivals_add(be_arrivals *arrivals, const be_raw_document *raw, const char *title,
                          const char *id, const char *path);

/* Empty for a document whose title only stands in for one. */
be_text be_arrivals_title(const be_arrivals *arrivals, size_t arrival);

/* Puts the draft's documents in their final order, and gives it their names. Pages that have a
 * later revision are left out, and so are the words that only they have. */
be_status be_arrivals_arrange(be_arrivals *arrivals, be_draft *draft);

/* Says in one line what was read. `table_layout` describes the columns of any table. */
void be_arrivals_report(const be_arrivals *arrivals, const be_draft *draft,
                        const char *table_layout);
void be_arrivals_free(be_arrivals *arrivals);

#endif
