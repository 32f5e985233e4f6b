/* Corpora: documents as TF-IDF vectors of length 1, with their ids, titles, terms and links. */
#ifndef BESTEFFORT_CORPUS_H
#define BESTEFFORT_CORPUS_H

#include <besteffort/files.h>
#include <besteffort/team.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct be_corpus be_corpus;
typedef struct be_links be_links;

/* A sparse vector, by rising word number. */
typedef struct be_document {
    const uint32_t *words;
    const float *weights;
    size_t length;
} be_document;

typedef struct be_link {
    uint32_t source, target;
} be_link;

/* How a file names documents or words. */
typedef enum be_numbering { BE_UNNUMBERED, BE_FROM_ZERO, BE_FROM_ONE } be_numbering;

/* Set `size` to sizeof(be_corpus_recipe), and leave what is not needed at zero. */
typedef struct be_corpus_recipe {
    size_t size;
    /* Folders, tar or zip archives, text files, JSON Lines and MediaWiki dumps; or one Matrix
     * Market or SVMlight file. Any may be compressed, and "-" is standard input. */
    const char *const *inputs;
    size_t input_count;
    const char *links;      /* A link list, or a dump. NULL: those of any dumps among the inputs. */
    bool allows_truncation; /* Of a dump: keep what came before the break. */
    be_numbering link_numbering; /* BE_UNNUMBERED: by title or by id. */
    size_t vocabulary_size;      /* 0: 30,000 for text, and every column of a matrix. */
    const be_corpus *vocabulary_from;
    /* For JSON Lines. NULL: title, name or id; and text, contents, content or body. */
    const char *title_key, *text_key;
    /* For a matrix. */
    const char *words, *titles;
    be_numbering column_numbering; /* Of SVMlight. BE_UNNUMBERED: from 1, unless one is 0. */
    /* Called on the caller's thread, several times a second, while text is read. */
    void (*on_progress)(size_t documents, void *user);
    void *progress_user;
    /* Whose stems and stop words to use: a name such as "french", its code "fr", or "none". NULL:
     * that of vocabulary_from, or a dump's own; or else English for text, and none for a matrix. */
    const char *language;
    const char *id_key; /* For JSON Lines. NULL: _id or id. */
    const char *ids;    /* For a matrix: a file with an id on each line. */
} be_corpus_recipe;

/* Builds a corpus file. Memory grows with titles, links and distinct words, not with text: the rest
 * waits in temporary files beside `path`. The bytes do not depend on the team. */
BE_API be_status be_corpus_build(const be_corpus_recipe *recipe, be_team *team, const char *path);

/* Documents in memory. Set `size` to sizeof(be_corpus_arrays), and leave what is not needed at
 * zero.
 */
typedef struct be_corpus_arrays {
    size_t size;
    size_t documents;
    const char *const *titles; /* NULL: the ids, or else the documents' numbers, from 0. */
    const char *const *texts;
    /* In place of texts, a matrix of TF-IDF weights in compressed sparse rows (CSR): document i has
     * the entries from starts[i] up to starts[i + 1], in any order. */
    size_t columns;
    const size_t *starts;
    const uint32_t *indices; /* From 0. */
    const float *values;
    const char *const *words; /* One for each column. NULL: no text can be searched for. */

    const be_link *links; /* As be_links_create takes them. */
    size_t link_count;
    size_t vocabulary_size; /* This and the next are as in be_corpus_recipe. */
    const be_corpus *vocabulary_from;
    const char *language;   /* As in be_corpus_recipe. */
    const char *const *ids; /* NULL: the titles. With ids, a title may be empty. */
} be_corpus_arrays;

/* Makes in memory the corpus that be_corpus_build would make of the same documents in JSON Lines or
 * Matrix Market. While it works, it keeps nameless temporary files in TMPDIR. */
BE_API be_status be_corpus_create(const be_corpus_arrays *arrays, be_team *team,
                                  be_corpus **corpus);
BE_API be_status be_corpus_save(const be_corpus *corpus, const char *path);

/* Maps a corpus file into memory and verifies it. */
BE_API be_status be_corpus_open(const char *path, be_corpus **corpus);
/* Opens only the ids, titles, leads and words, which is much faster, and enough to search a saved
 * index for texts. An outline's documents are empty, its links are NULL, and calls that need either
 * fail. */
BE_API be_status be_corpus_open_outline(const char *path, be_corpus **corpus);
BE_API void be_corpus_close(be_corpus *corpus);

/* What these return stays the corpus's. For a NULL corpus or an index out of range, they give 0,
 * NULL or an empty document. */
BE_API size_t be_corpus_documents(const be_corpus *corpus);
BE_API size_t be_corpus_words(const be_corpus *corpus);
BE_API size_t be_corpus_articles(const be_corpus *corpus); /* Read, whether kept or not. */
BE_API be_document be_corpus_document(const be_corpus *corpus, size_t document);
/* A title may be empty if the document has an id. A document that was given no id has its title. */
BE_API const char *be_corpus_title(const be_corpus *corpus, size_t document);
BE_API const char *be_corpus_id(const be_corpus *corpus, size_t document);
/* Where words are stemmed, this is the stem's most common spelling. */
BE_API const char *be_corpus_word(const be_corpus *corpus, size_t word);
BE_API const char *be_corpus_language(const be_corpus *corpus); /* Such as "english", or "none". */
BE_API const be_links *be_corpus_links(const be_corpus *corpus);
BE_API size_t be_corpus_link_count(const be_corpus *corpus); /* An outline knows it too. */

/* Gives the opening of a document's prose: one line of UTF-8, of about 300 bytes, which stays the
 * corpus's. It is empty for a corpus of format 1, and for one that was made from a matrix. */
BE_API be_status be_corpus_lead(const be_corpus *corpus, size_t document, const char **lead);

/* Titles match whether URL-encoded or not, with underscores or spaces; case matters. What is no
 * document's title is then looked for among the ids. */
BE_API be_status be_corpus_find_title(const be_corpus *corpus, const char *title, size_t *document);

#define BE_NO_DOCUMENT SIZE_MAX

/* Looks many titles up through a hash table. One that no document has gives BE_NO_DOCUMENT. */
BE_API be_status be_corpus_find_titles(const be_corpus *corpus, const char *const *titles,
                                       size_t count, size_t *documents);
/* The same, but the ids are looked through first, and then the titles. */
BE_API be_status be_corpus_find_ids(const be_corpus *corpus, const char *const *ids, size_t count,
                                    size_t *documents);

/* Writes a copy of the corpus without a share of its links, and those as a link list. A link and
 * its reverse fall on the same side. */
BE_API be_status be_corpus_split(const be_corpus *corpus, double share, uint64_t seed,
                                 const char *path, const char *held_out_path,
                                 size_t *held_out_count);

/* Writes tfidf.mm, words.txt, titles.txt and links.tsv, and ids.txt if the documents were given
 * ids. Makes the folder if need be. */
BE_API be_status be_corpus_export(const be_corpus *corpus, const char *folder);

/* Reads a list of links, or a dump's, between the corpus's documents. Repeats, self-links and links
 * to unknown titles are left out, each kind with a note; a list with nothing else is an error. */
BE_API be_status be_links_read(const be_corpus *corpus, const char *path, be_numbering numbering,
                               be_links **links);
/* The same for pairs of document numbers, in any order. A number out of range is an error. */
BE_API be_status be_links_create(const be_corpus *corpus, const be_link *pairs, size_t count,
                                 be_links **links);
BE_API void be_links_destroy(be_links *links);
/* For NULL, these give 0 and NULL. */
BE_API size_t be_links_count(const be_links *links);
BE_API const be_link *be_links_array(const be_links *links); /* By source, then target. */

/* Reads a file in the form of a link list, but keeps every pair, in the file's order. An unknown
 * title is an error. Release `pairs` with be_free. */
BE_API be_status be_pairs_read(const be_corpus *corpus, const char *path, be_numbering numbering,
                               be_link **pairs, size_t *count);

/* Owned by the library, and valid during the callback; later versions may add fields. */
typedef struct be_query_line {
    /* NULL when the input has ended or would block, so that the queries so far should be answered.
     */
    const char *text;
    const char *file; /* This and the line's number are for messages. */
    size_t number;
} be_query_line;

/* Calls `take` with each line of a file, or of "-", as soon as it arrives, and stops at its first
 * failure. Blank lines, and those that start with "# ", are passed over. */
typedef be_status be_query_fn(const be_query_line *line, void *user);
BE_API be_status be_queries_read(const char *path, be_query_fn *take, void *user);
/* Gives a text as be_queries_read would: in UTF-8, trimmed, and with spaces for control characters.
 * Release `clean` with be_free. */
BE_API be_status be_query_clean(const char *text, char **clean);

#endif
