/* Corpora: documents as TF-IDF vectors of length 1, with their titles, vocabulary and links. */
#ifndef BESTEFFORT_CORPUS_H
#define BESTEFFORT_CORPUS_H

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
    be_numbering link_numbering; /* BE_UNNUMBERED: by title. */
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
} be_corpus_recipe;

/* Builds a corpus file. Memory grows with titles, links and distinct words, not with text: the rest
 * waits in temporary files beside `path`. The bytes do not depend on the team. */
BE_API be_status be_corpus_build(const be_corpus_recipe *recipe, be_team *team, const char *path);

/* Maps a corpus file into memory and verifies it. */
BE_API be_status be_corpus_open(const char *path, be_corpus **corpus);
BE_API void be_corpus_close(be_corpus *corpus);

/* What these return stays the corpus's. Indices must be in range. */
BE_API size_t be_corpus_documents(const be_corpus *corpus);
BE_API size_t be_corpus_words(const be_corpus *corpus);
BE_API size_t be_corpus_articles(const be_corpus *corpus); /* Read, whether kept or not. */
BE_API be_document be_corpus_document(const be_corpus *corpus, size_t document);
BE_API const char *be_corpus_title(const be_corpus *corpus, size_t document);
BE_API const char *be_corpus_word(const be_corpus *corpus, size_t word);
BE_API const be_links *be_corpus_links(const be_corpus *corpus);

/* Titles match whether URL-encoded or not, with underscores or spaces; case matters. */
BE_API be_status be_corpus_find_title(const be_corpus *corpus, const char *title, size_t *document);

/* Writes a copy of the corpus without a share of its links, and those as a link list. A link and
 * its reverse fall on the same side. */
BE_API be_status be_corpus_split(const be_corpus *corpus, double share, uint64_t seed,
                                 const char *path, const char *held_out_path,
                                 size_t *held_out_count);

/* Writes tfidf.mm, words.txt, titles.txt and links.tsv, making the folder if need be. */
BE_API be_status be_corpus_export(const be_corpus *corpus, const char *folder);

/* Reads a list of links, or a dump's, between the corpus's documents. Repeats, self-links and links
 * to unknown titles are left out, each kind with a note; a list with nothing else is an error. */
BE_API be_status be_links_read(const be_corpus *corpus, const char *path, be_numbering numbering,
                               be_links **links);
BE_API void be_links_destroy(be_links *links);
BE_API size_t be_links_count(const be_links *links);
BE_API const be_link *be_links_array(const be_links *links); /* By source, then target. */

#endif
