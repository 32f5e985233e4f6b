/* Queries with ids, judgements of which documents answer them, and lists of documents. */
#ifndef BESTEFFORT_QUERIES_H
#define BESTEFFORT_QUERIES_H

#include <besteffort/corpus.h>

/* Owned by the library, and valid during the callback; later versions may add fields. */
typedef struct be_topic {
    /* NULL when the input has ended or would block, so that the queries so far should be answered.
     */
    const char *text;
    const char *id;   /* NULL for a plain line. */
    const char *file; /* This and the line's number are for messages. */
    size_t number;
} be_topic;

/* As be_queries_read, but also takes BEIR's queries.jsonl, which is told by its content. With
 * `has_ids`, each line of any other file is an id, a tab and a text. */
typedef be_status be_topic_fn(const be_topic *topic, void *user);
BE_API be_status be_topics_read(const char *path, bool has_ids, be_topic_fn *take, void *user);

typedef struct be_judgements be_judgements;

typedef struct be_judgement {
    uint32_t query, document;
    float gain; /* Above 0: the document is relevant. */
} be_judgement;

/* Reads queries with ids, and BEIR's or TREC's judgements, which name documents by id or title.
 * Only the judged queries are kept. Unknown ids are counted in a note, and a relevant document that
 * the corpus lacks counts as never found. It is an error if no relevant judgement matches. */
BE_API be_status be_judgements_read(const be_corpus *corpus, const char *queries_path,
                                    const char *qrels_path, be_judgements **judgements);
/* The same from memory, where a judgement's `query` is a place in `texts`. A number out of range is
 * an error. Of repeated judgements, the highest counts. */
BE_API be_status be_judgements_create(const be_corpus *corpus, const char *const *texts,
                                      size_t text_count, const be_judgement *array, size_t count,
                                      be_judgements **judgements);
BE_API void be_judgements_destroy(be_judgements *judgements);
BE_API size_t be_judgements_queries(const be_judgements *judgements); /* 0 for NULL. */

/* Reads a file with a document's id or title on each line, and sets those documents' `marks` to
 * `value`. Unknown names are counted in a note. `count` gets the number of known ones. */
BE_API be_status be_documents_mark(const be_corpus *corpus, const char *path, bool value,
                                   bool *marks, size_t *count);

#endif
