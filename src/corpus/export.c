/* What is written from an open corpus: its text forms, and a split of its links. */
#include "base/number.h"
#include "base/path.h"
#include "corpus/corpus.h"
#include "corpus/pairs.h"

#include <string.h>

typedef const char *name_fn(const be_corpus *corpus, size_t document);

typedef struct naming {
    name_fn *name_of;
    bool needs_header; /* Some id is another document's title. */
} naming;

static be_status inspect_names(const be_corpus *corpus, be_title_index *index, naming *chosen) {
    BE_TRY(be_corpus_index_titles(corpus, index));
    bool titles_serve = index->repeats == 0, ids_serve = true, ids_clash = false;
    for (size_t document = 0; document < corpus->documents; document++) {
        be_text id = be_text_of(be_corpus_id(corpus, document));
        uint32_t titled;
        BE_TRY(be_title_index_find(index, id, &titled));
        titles_serve &= be_corpus_title(corpus, document)[0] != '\0';
        ids_serve &= be_title_index_find_id(index, id) == document;
        ids_clash |= titled != BE_NOT_FOUND && titled != document;
    }
    if (!titles_serve)
        *chosen = (naming){be_corpus_id, ids_clash};
    if (!titles_serve && !ids_serve)
        be_note("neither titles nor ids tell all documents apart, so a link that is read back "
                "means the first of its name");
    return BE_OK;
}

/* Links are written by title, unless only the ids tell the documents apart. */
static be_status choose_naming(const be_corpus *corpus, naming *chosen) {
    *chosen = (naming){be_corpus_title, false};
    be_title_index index = {0};
    be_status status = corpus->ids.count > 0 ? inspect_names(corpus, &index, chosen) : BE_OK;
    be_title_index_free(&index);
    return status;
}

static void print_link_end(const char *name, char after, be_output *output) {
    if (name[0] != '\0' && strchr(BE_ESCAPED_STARTS, name[0]))
        be_output_print(output, "%%%02X", (unsigned)*name++);
    be_output_write(output, name, strlen(name));
    be_output_write(output, &after, 1);
}

static be_status print_links(const be_corpus *corpus, const be_links *links, be_output *output) {
    naming chosen;
    if (links->count == 0)
        return BE_OK;
    BE_TRY(choose_naming(corpus, &chosen));
    if (chosen.needs_header)
        be_output_print(output, "source_id\ttarget_id\n");
    for (size_t i = 0; i < links->count; i++) {
        print_link_end(chosen.name_of(corpus, links->array[i].source), '\t', output);
        print_link_end(chosen.name_of(corpus, links->array[i].target), '\n', output);
    }
    return BE_OK;
}

static void print_names(const be_corpus *corpus, name_fn *name_of, be_output *output) {
    for (size_t document = 0; document < corpus->documents; document++)
        be_output_print(output, "%s\n", name_of(corpus, document));
}

static const char *title_or_id(const be_corpus *corpus, size_t document) {
    const char *title = be_corpus_title(corpus, document);
    return title[0] != '\0' ? title : be_corpus_id(corpus, document);
}

void be_corpus_print_titles(const be_corpus *corpus, be_output *output) {
    print_names(corpus, title_or_id, output);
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
    enum { MATRIX, WORDS, TITLES, LINKS, IDS, FILES };
    static const char *const NAMES[FILES] = {"tfidf.mm", "words.txt", "titles.txt", "links.tsv",
                                             "ids.txt"};
    be_output *outputs[FILES] = {0};
    size_t files = corpus->ids.count > 0 ? FILES : IDS;
    be_status status = be_output_open_folder(folder, NAMES, files, outputs);
    if (status == BE_OK)
        status = print_links(corpus, corpus->links, outputs[LINKS]);
    if (status == BE_OK) {
        print_words(corpus, outputs[WORDS]);
        print_names(corpus, be_corpus_title, outputs[TITLES]);
        if (outputs[IDS])
            print_names(corpus, be_corpus_id, outputs[IDS]);
        print_matrix(corpus, outputs[MATRIX]);
    }
    return be_output_finish_all(outputs, files, status);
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
        status = be_writer_open_format(path, BE_KIND_CORPUS, corpus->file->version, &writer);
    if (status == BE_OK)
        status = print_links(corpus, held_out, outputs[0]);
    if (status == BE_OK)
        status = write_with_links(corpus, rest, writer);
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
