/* A corpus on its way to a file. Text and matrices both become a draft, which one writer finishes.
 */
#ifndef BE_CORPUS_DRAFT_H
#define BE_CORPUS_DRAFT_H

#include "corpus/extras.h"
#include "corpus/links.h"
#include "corpus/sequences.h"
#include "corpus/wiki/links.h"
#include "store/container.h"
#include "store/spill.h"

typedef struct be_term {
    uint32_t column;
    float amount;
} be_term;

/* In the spill, a matrix's row is `length` be_terms. A text is that many uint32_t, its words'
 * columns in their order, and then its lead. */
typedef struct be_draft_document {
    uint64_t offset; /* In bytes. */
    uint32_t length;
    uint16_t numbering, lead_size;
} be_draft_document;

/* Start from zero. */
typedef struct be_draft {
    const be_corpus_recipe *recipe;
    const be_corpus_arrays *arrays; /* Unless this is NULL, it replaces the recipe's files. */
    const char *path;               /* Temporary files go beside it, or to TMPDIR for "-". */
    const char *source; /* "text", "MediaWiki", "Matrix Market", "SVMlight" or "CSR matrix". */
    size_t articles;
    be_spill terms;
    bool has_texts, has_words;
    be_buffer documents;
    be_strings titles;
    be_buffer are_untitled; /* Of bool: an id or a number stands in, and is not searched. */
    be_strings ids;         /* An empty one stands for the title. */
    bool has_ids;           /* Some id is not empty. */
    be_term_rules own_rules;
    const be_term_rules *rules;
    be_wiki wiki;

    /* A column is a distinct word, before stemming. Each thread that reads text numbers them for
     * itself, at the price of a table of its own. */
    be_lexicon columns;
    be_buffer
        amounts; /* Of uint64_t, by column: its count in texts, or its frequency in a matrix. */
    /* A numbering's map leads first to `columns`, then to candidates, and at last to terms. */
    struct {
        uint32_t *map;
        size_t count;
    } numberings[BE_MAX_THREADS];
    be_buffer title_words;  /* Of uint32_t. They are mapped along with the numberings. */
    be_buffer title_starts; /* Of size_t, one more than there are documents. */

    be_vocabulary own_vocabulary;
    const be_vocabulary *vocabulary;
    be_strings extra_terms;
    be_buffer extra_frequencies;
    be_extras extras;     /* A view of those two. */
    be_strings spellings; /* By term, as are the next two. Empty where it is the term itself. */
    uint32_t *match_frequencies;
    bool *are_stops;
} be_draft;

static inline be_dictionary be_draft_dictionary(const be_draft *draft) {
    return (be_dictionary){draft->vocabulary, &draft->extras, draft->rules};
}

static inline be_numbers be_draft_title_words(const be_draft *draft, size_t document) {
    const size_t *starts = draft->title_starts.data;
    return (be_numbers){(const uint32_t *)draft->title_words.data + starts[document],
                        starts[document + 1] - starts[document]};
}

/* Both take over `first`, the stream of the recipe's first input. It is NULL for a folder or
 * arrays. */
be_status be_draft_from_text(be_draft *draft, be_stream *first, be_team *team);
be_status be_draft_from_matrix(be_draft *draft, be_stream *first, be_team *team);

/* Takes the rules of the recipe's lender or language, or else of `usual`: a language, or NULL for
 * the plain rules. */
be_status be_draft_settle_rules(be_draft *draft, const char *usual);

/* Adds a document's title and id. An id that is empty or equals the title counts as none. */
be_status be_draft_add_names(be_draft *draft, const char *title, const char *id, bool is_untitled);
/* Gives the title and the id of one of the arrays' documents, cleaned. */
be_status be_draft_names_of(const be_corpus_arrays *arrays, size_t document, be_buffer *title,
                            be_buffer *id);
/* Indexes the ids. Repeats are an error if the user named the ids, and otherwise get a note. */
be_status be_draft_index_ids(const be_draft *draft, be_lexicon *ids);

/* Replaces a buffer's contents with a text's record, whose words it maps by their numbering. */
be_status be_draft_read_text(const be_draft *draft, size_t document, be_buffer *record);

/* Gives a draft that has its rules, columns, documents and titles all its terms. */
be_status be_draft_choose_terms(be_draft *draft, be_team *team);

/* Writes every section. The caller finishes the writer. */
be_status be_draft_write(const be_draft *draft, const be_links *links, be_team *team,
                         be_writer *writer);
void be_draft_free(be_draft *draft);

#endif
