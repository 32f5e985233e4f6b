/* An index's file. Its postings are most of it and a query reads few of them, so each list has a
 * checksum of its own, which is verified when the list is used. */
#include "base/json.h"
#include "base/number.h"
#include "ssi/index.h"

#include <inttypes.h>

enum { DIGEST_SIZE = 17 };
static const char *const BODY_SECTIONS[] = {"bodies", "body_starts", "body_sums"};
static const char *const TITLE_SECTIONS[] = {"titles", "title_starts", "title_sums"};

static void spell_digests(const be_ssi_index *self, char *model, char *corpus) {
    be_format(model, DIGEST_SIZE, "%016" PRIx64, be_ssi_model_digest(self->model));
    be_format(corpus, DIGEST_SIZE, "%016" PRIx64, self->corpus->file->checksum);
}

static void write_postings(be_writer *writer, const char *const *names, const be_postings *postings,
                           size_t terms) {
    const be_vectors *lists = &postings->lists;
    be_writer_section(writer, names[0], lists->entries,
                      2 * lists->starts[terms] * sizeof(uint32_t));
    be_writer_section(writer, names[1], lists->starts, (terms + 1) * sizeof *lists->starts);
    be_writer_begin(writer, names[2]);
    for (size_t term = 0; term < terms; term++) {
        uint32_t checksum =
            postings->checksums ? postings->checksums[term] : be_postings_checksum(postings, term);
        be_writer_append(writer, &checksum, sizeof checksum);
    }
}

be_status be_ssi_index_save(const be_ssi_index *index, const char *path) {
    BE_REQUIRE(index, path);
    size_t documents = index->corpus->documents, terms = be_corpus_term_count(index->corpus);
    size_t dimensions = index->model->dimensions;
    be_writer *writer;
    BE_TRY(be_writer_open(path, BE_KIND_SSI_INDEX, &writer));
    be_writer_section(writer, "vectors", index->vectors, documents * dimensions * sizeof(float));
    if (index->model->variant == BE_SSI_FULL) {
        be_writer_section(writer, "popularity", index->popularity, documents * sizeof(float));
        be_writer_section(writer, "title_hashes", index->title_hashes,
                          documents * sizeof(uint64_t));
        write_postings(writer, BODY_SECTIONS, &index->bodies, terms);
        write_postings(writer, TITLE_SECTIONS, &index->titles, terms);
    }
    char model[DIGEST_SIZE], corpus[DIGEST_SIZE];
    spell_digests(index, model, corpus);
    json_t *meta = json_pack("{sssIsIssss}", "variant", be_ssi_variant_name(index->model->variant),
                             "documents", (json_int_t)documents, "dimensions",
                             (json_int_t)dimensions, "model", model, "corpus", corpus);
    return be_writer_finish(writer, be_writer_meta(writer, meta));
}

static be_status read_postings(const be_container *file, const char *const *names, size_t terms,
                               be_postings *postings) {
    const void *entries, *starts, *checksums;
    size_t count;
    BE_TRY(be_container_section(file, names[0], 2 * sizeof(uint32_t), &entries, &count));
    BE_TRY(be_container_array(file, names[1], terms + 1, sizeof(uint64_t), &starts));
    BE_TRY(be_container_array(file, names[2], terms, sizeof(uint32_t), &checksums));
    *postings = (be_postings){{starts, entries, NULL}, checksums};
    bool is_sound = postings->lists.starts[terms] == count;
    for (size_t term = 0; term < terms; term++)
        is_sound &= postings->lists.starts[term] <= postings->lists.starts[term + 1];
    return is_sound ? BE_OK : be_container_damaged(file, "its postings are out of place");
}

static be_status load(be_ssi_index *self, const char *path) {
    BE_TRY(be_ssi_model_check(self->model, self->corpus));
    BE_TRY(be_container_open_partly(path, BE_KIND_SSI_INDEX,
                                    (const char *[]){BODY_SECTIONS[0], NULL}, &self->file));
    const be_container *file = self->file;
    char model[DIGEST_SIZE], corpus[DIGEST_SIZE];
    spell_digests(self, model, corpus);
    bool has_our_model = strcmp(be_text_at(file->meta, "model"), model) == 0;
    if (!has_our_model || strcmp(be_text_at(file->meta, "corpus"), corpus) != 0)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: was made from another %s; run 'besteffort ssi index' again", path,
                       has_our_model ? "corpus" : "model");
    size_t documents = self->corpus->documents, terms = be_corpus_term_count(self->corpus);
    const void *vectors, *popularity, *hashes;
    BE_TRY(be_container_array(file, "vectors", documents * self->model->dimensions, sizeof(float),
                              &vectors));
    self->vectors = vectors;
    if (self->model->variant != BE_SSI_FULL)
        return BE_OK;
    BE_TRY(be_container_array(file, "popularity", documents, sizeof(float), &popularity));
    BE_TRY(be_container_array(file, "title_hashes", documents, sizeof(uint64_t), &hashes));
    self->popularity = popularity;
    self->title_hashes = hashes;
    BE_TRY(read_postings(file, BODY_SECTIONS, terms, &self->bodies));
    return read_postings(file, TITLE_SECTIONS, terms, &self->titles);
}

be_status be_ssi_index_open(const char *path, const be_ssi_model *model, const be_corpus *corpus,
                            be_ssi_index **index) {
    BE_REQUIRE(index);
    *index = NULL;
    BE_REQUIRE(path, model, corpus);
    BE_TRY(BE_NEW(*index, 1));
    **index = (be_ssi_index){.model = model, .corpus = corpus};
    be_status status = load(*index, path);
    if (status != BE_OK) {
        be_ssi_index_destroy(*index);
        *index = NULL;
    }
    return status;
}
