/* What is written from an open corpus: its text forms, and a split of its links. */
#include "base/number.h"
#include "base/path.h"
#include "corpus/corpus.h"

#include <string.h>

static void print_link_end(const char *title, char after, be_output *output) {
    /* A quotation mark would open a quoted cell. The rest would start a comment for other readers,
     * or a formula in a spreadsheet. */
    if (title[0] != '\0' && strchr("\"#=", title[0]))
        be_output_print(output, "%%%02X", (unsigned)*title++);
    be_output_write(output, title, strlen(title));
    be_output_write(output, &after, 1);
}

static void print_links(const be_corpus *corpus, const be_links *links, be_output *output) {
    for (size_t i = 0; i < links->count; i++) {
        print_link_end(be_corpus_title(corpus, links->array[i].source), '\t', output);
        print_link_end(be_corpus_title(corpus, links->array[i].target), '\n', output);
    }
}

void be_corpus_print_titles(const be_corpus *corpus, be_output *output) {
    for (size_t document = 0; document < corpus->documents; document++)
        be_output_print(output, "%s\n", be_corpus_title(corpus, document));
}

/* As gensim writes a dictionary. */
static void print_words(const be_corpus *corpus, be_output *output) {
    be_output_print(output, "%zu\n", corpus->vocabulary.population);
    for (size_t word = 0; word < be_corpus_words(corpus); word++)
        be_output_print(output, "%zu\t%s\t%u\n", word, be_corpus_word(corpus, word),
                        be_vocabulary_frequency(&corpus->vocabulary, word));
}

static void print_matrix(const be_corpus *corpus, be_output *output) {
    be_output_print(output, "%%%%MatrixMarket matrix coordinate real general\n%zu %zu %zu\n",
                    corpus->documents, be_corpus_words(corpus), be_corpus_entries(corpus));
    for (size_t row = 0; row < corpus->documents && be_output_status(output) == BE_OK; row++) {
        be_document vector = be_corpus_vector(corpus, row);
        for (size_t i = 0; i < vector.length; i++)
            be_output_print(output, "%zu %u %.9g\n", row + 1, vector.words[i] + 1,
                            (double)vector.weights[i]);
    }
}

be_status be_corpus_export(const be_corpus *corpus, const char *folder) {
    BE_REQUIRE(corpus, folder);
    BE_TRY(be_corpus_need_vectors(corpus));
    enum { MATRIX, WORDS, TITLES, LINKS, FILES };
    static const char *const NAMES[FILES] = {"tfidf.mm", "words.txt", "titles.txt", "links.tsv"};
    be_output *outputs[FILES] = {0};
    be_status status = be_output_open_folder(folder, NAMES, FILES, outputs);
    if (status == BE_OK) {
        print_words(corpus, outputs[WORDS]);
        be_corpus_print_titles(corpus, outputs[TITLES]);
        print_links(corpus, corpus->links, outputs[LINKS]);
        print_matrix(corpus, outputs[MATRIX]);
    }
    return be_output_finish_all(outputs, FILES, status);
}

be_status be_corpus_write_links(be_writer *writer, json_t *meta, const be_links *links) {
    size_t count = links ? links->count : 0;
    be_writer_section(writer, "links", links ? links->array : NULL, count * sizeof(be_link));
    if (json_object_set_new(meta, "links", json_integer((json_int_t)count)) != 0) {
        json_decref(meta);
        return be_fail_memory();
    }
    return be_writer_meta(writer, meta);
}

static be_status write_with_links(const be_corpus *corpus, const be_links *links,
                                  be_writer *writer) {
    const be_container *file = corpus->file;
    for (size_t i = 0; i < file->entry_count; i++) {
        char name[BE_NAME_SIZE];
        be_format(name, sizeof name, "%.*s", BE_NAME_SIZE, file->entries[i].name);
        if (strcmp(name, "links") != 0 && strcmp(name, "meta") != 0)
            be_writer_section(writer, name, file->bytes + file->entries[i].offset,
                              file->entries[i].size);
    }
    return be_corpus_write_links(writer, json_copy(file->meta), links);
}

static be_status write_split(const be_corpus *corpus, const be_links *held_out,
                             const be_links *rest, const char *path, const char *held_out_path) {
    be_output *outputs[2] = {0};
    be_writer *writer = NULL;
    be_status status = be_output_open(held_out_path, &outputs[0]);
    if (status == BE_OK)
        status = be_writer_open(path, BE_KIND_CORPUS, &writer);
    if (status == BE_OK) {
        print_links(corpus, held_out, outputs[0]);
        status = write_with_links(corpus, rest, writer);
    }
    outputs[1] = be_writer_seal(writer);
    return be_output_finish_all(outputs, BE_COUNT(outputs), status);
}

be_status be_corpus_split(const be_corpus *corpus, double share, uint64_t seed, const char *path,
                          const char *held_out_path, size_t *held_out_count) {
    BE_REQUIRE(corpus, path, held_out_path, held_out_count);
    BE_TRY(be_corpus_need_vectors(corpus));
    if (!(share > 0 && share < 1))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--share must be above 0 and below 1, such as 0.1");
    if (be_path_same(path, held_out_path))
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s: is named for both outputs", path);
    be_links *held_out, *rest = NULL;
    be_status status = be_links_sample(corpus->links, share, seed, &held_out);
    if (status != BE_OK)
        return be_fail(status, "%s: %s", corpus->file->path, be_last_error());
    status = be_links_subtract(corpus->links, held_out, &rest);
    if (status == BE_OK)
        status = write_split(corpus, held_out, rest, path, held_out_path);
    *held_out_count = held_out->count;
    be_links_destroy(held_out);
    be_links_destroy(rest);
    return status;
}
