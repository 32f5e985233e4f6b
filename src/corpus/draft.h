/* A corpus on its way to a file. Text and matrices both become a draft, which one writer finishes.
 */
#ifndef BE_CORPUS_DRAFT_H
#define BE_CORPUS_DRAFT_H

#include "corpus/extras.h"
#include "corpus/links.h"
#include "corpus/wiki/links.h"
#include "store/container.h"
#include "store/spill.h"

typedef struct be_term {
    uint32_t column;
    float amount;
} be_term;

typedef struct be_draft_document {
    uint64_t offset; /* Of its terms in the spill, in bytes. */
    uint32_t length, numbering;
} be_draft_document;

/* Start from zero. */
typedef struct be_draft {
    const be_corpus_recipe *recipe;
    const be_corpus_arrays *arrays; /* Unless this is NULL, it replaces the recipe's files. */
    const char *path;               /* Temporary files go beside it, or to TMPDIR for "-". */
    const char *source; /* "text", "MediaWiki", "Matrix Market", "SVMlight" or "CSR matrix". */
    size_t articles;
    be_spill terms;
    bool amounts_are_counts; /* They have yet to be weighted by IDF. */
    be_buffer documents;
    be_strings titles;
    /* Each thread that counts words numbers them for itself, at the price of a table of its own. */
    uint32_t *terms_of_columns[BE_MAX_THREADS];
    be_vocabulary own_vocabulary;
    const be_vocabulary *vocabulary;
    bool has_words;
    be_strings extra_terms;
    be_buffer extra_frequencies;
    be_extras extras; /* A view of those two. */
    be_wiki_links wiki;
} be_draft;

/* A column that could become a word. */
typedef struct be_candidate {
    const char *word;
    uint64_t total;
    uint32_t frequency, column;
} be_candidate;

/* Most documents first, then most occurrences, then byte order. */
void be_rank_candidates(be_candidate *candidates, size_t count);

/* Gives a draft that has its titles a vocabulary, the first `kept` candidates or the recipe's own.
 * The other candidates and the titles' terms become its extras. Fills in `terms`, by column. */
be_status be_draft_number_terms(be_draft *draft, const be_candidate *candidates, size_t count,
                                size_t kept, uint32_t *terms);

/* Both take over `first`, the stream of the recipe's first input. It is NULL for a folder or
 * arrays. */
be_status be_draft_from_text(be_draft *draft, be_stream *first, be_team *team);
be_status be_draft_from_matrix(be_draft *draft, be_stream *first);

/* Gives the title of one of the arrays' documents, cleaned. */
be_status be_draft_title_of(const be_corpus_arrays *arrays, size_t document, be_buffer *title);

/* Writes every section. The caller finishes the writer. */
be_status be_draft_write(const be_draft *draft, const be_links *links, be_team *team,
                         be_writer *writer);
void be_draft_free(be_draft *draft);

#endif
