/* An index's file. Its postings and exact vectors are most of it and a query reads few of them, so
 * each has a checksum of its own, which is verified when it is used. */
#include "base/json.h"
#include "base/number.h"
#include "ssi/index.h"

#include <inttypes.h>

enum { DIGEST_SIZE = 17 };
static const char *const BODY_SECTIONS[] = {"bodies", "body_starts", "body_sums"};
static const char *const TITLE_SECTIONS[] = {"titles", "title_starts", "title_sums"};
/* Only the first field is large enough for a checksum on each list. */
static const char *const COUNT_SECTIONS[BE_FIELDS][6] = {
    {"counts", "count_bases", "count_offsets", "count_norms", "count_skips", "count_sums"},
    {"headings", "heading_bases", "heading_offsets", "heading_norms", "heading_skips"},
    {"leads", "lead_bases", "lead_offsets", "lead_norms", "lead_skips"}};

/* Vectors with a sketch go by another name, which opening does not verify. */
typedef struct vector_sections {
    const char *plain, *sketched, *kind;
} vector_sections;
static const vector_sections LINK_SECTIONS = {"vectors", "link_exact", "link"},
                             TEXT_SECTIONS = {"text_vectors", "text_exact", "text"};

static void write_vectors(be_writer *writer, vector_sections names, const float *vectors,
                          size_t floats, const be_sketch *sketch) {
    be_writer_section(writer, sketch->axes ? names.sketched : names.plain, vectors,
                      floats * sizeof *vectors);
    if (sketch->axes)
        be_sketch_write(sketch, names.kind, writer);
}

/* It then has skips too. */
static bool has_sketches(const be_ssi_index *self) {
    return json_is_true(json_object_get(self->file->meta, "sketched"));
}

static be_status read_vectors(const be_ssi_index *self, vector_sections names, size_t floats,
                              const float **vectors, be_sketch *sketch) {
    bool has_sketch = has_sketches(self);
    const void *found;
    BE_TRY(be_container_array(self->file, has_sketch ? names.sketched : names.plain, floats,
                              sizeof(float), &found));
    *vectors = found;
    return has_sketch ? be_sketch_read(self->file, names.kind, self->corpus->documents,
                                       self->model->dimensions, sketch)
                      : BE_OK;
}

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

static void write_counts(be_writer *writer, const char *const *names, const be_count_lists *lists,
                         const be_corpus *corpus) {
    size_t terms = be_corpus_term_count(corpus);
    be_writer_section(writer, names[0], lists->bytes, be_list_start(lists, terms));
    be_writer_section(writer, names[1], lists->bases,
                      (terms / BE_TERMS_A_BASE + 1) * sizeof *lists->bases);
    be_writer_section(writer, names[2], lists->offsets, (terms + 1) * sizeof *lists->offsets);
    be_writer_section(writer, names[3], lists->norms, corpus->documents * sizeof *lists->norms);
    if (lists->skips)
        be_writer_section(writer, names[4], lists->skips,
                          be_skip_count(lists, terms) * sizeof *lists->skips);
    if (!names[5])
        return;
    be_writer_begin(writer, names[5]);
    for (size_t term = 0; term < terms; term++) {
        uint32_t sum =
            lists->checksums ? lists->checksums[term] : be_count_list_checksum(lists, term);
        be_writer_append(writer, &sum, sizeof sum);
    }
}

be_status be_ssi_index_save(const be_ssi_index *index, const char *path) {
    BE_REQUIRE(index, path);
    size_t documents = index->corpus->documents, terms = be_corpus_term_count(index->corpus);
    size_t dimensions = index->model->dimensions;
    be_writer *writer;
    BE_TRY(be_writer_open(path, BE_KIND_SSI_INDEX, &writer));
    be_ssi_variant variant = index->model->variant;
    if (variant != BE_SSI_SEARCH)
        write_vectors(writer, LINK_SECTIONS, index->vectors, documents * dimensions,
                      &index->sketch);
    if (variant != BE_SSI_BASIC) {
        be_writer_section(writer, "popularity", index->popularity, documents * sizeof(float));
        be_writer_section(writer, "title_hashes", index->title_hashes,
                          documents * sizeof(uint64_t));
    }
    if (variant == BE_SSI_FULL) {
        write_postings(writer, BODY_SECTIONS, &index->bodies, terms);
        write_postings(writer, TITLE_SECTIONS, &index->titles, terms);
    }
    if (index->text_vectors) {
        write_vectors(writer, TEXT_SECTIONS, index->text_vectors, be_text_vector_floats(index),
                      &index->text_sketch);
        for (be_field field = 0; field < BE_FIELDS; field++)
            write_counts(writer, COUNT_SECTIONS[field], &index->counts[field], index->corpus);
    }
    char model[DIGEST_SIZE], corpus[DIGEST_SIZE];
    spell_digests(index, model, corpus);
    json_t *meta =
        json_pack("{sssIsIsssssb}", "variant", be_ssi_variant_name(index->model->variant),
                  "documents", (json_int_t)documents, "dimensions", (json_int_t)dimensions, "model",
                  model, "corpus", corpus, "sketched", index->sketch.axes != NULL);
    return be_writer_finish(writer, be_writer_meta(writer, meta));
}

static be_status read_counts(const be_ssi_index *self, const char *const *names,
                             be_count_lists *lists) {
    const be_container *file = self->file;
    const void *bytes, *bases, *offsets, *norms, *sums = NULL;
    size_t size, terms = be_corpus_term_count(self->corpus);
    BE_TRY(be_container_section(file, names[0], 1, &bytes, &size));
    BE_TRY(
        be_container_array(file, names[1], terms / BE_TERMS_A_BASE + 1, sizeof(uint64_t), &bases));
    BE_TRY(be_container_array(file, names[2], terms + 1, sizeof(uint32_t), &offsets));
    BE_TRY(be_container_array(file, names[3], self->corpus->documents, sizeof(float), &norms));
    if (names[5])
        BE_TRY(be_container_array(file, names[5], terms, sizeof(uint32_t), &sums));
    *lists = (be_count_lists){bytes, bases, offsets, sums, norms, NULL};
    if (has_sketches(self)) {
        const void *skips;
        BE_TRY(be_container_array(file, names[4], be_skip_count(lists, terms), sizeof(be_skip),
                                  &skips));
        lists->skips = skips;
    }
    bool is_sound = be_list_start(lists, terms) == size;
    for (size_t term = 0; term < terms; term++)
        is_sound &= be_list_start(lists, term) <= be_list_start(lists, term + 1);
    return is_sound ? BE_OK : be_container_damaged(file, "its counts are out of place");
}

static be_status load_for_texts(be_ssi_index *self) {
    BE_TRY(read_vectors(self, TEXT_SECTIONS, be_text_vector_floats(self), &self->text_vectors,
                        &self->text_sketch));
    for (be_field field = 0; field < BE_FIELDS; field++)
        BE_TRY(read_counts(self, COUNT_SECTIONS[field], &self->counts[field]));
    return be_speller_create(self->corpus, &self->speller);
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
    const char *unread[] = {BODY_SECTIONS[0], COUNT_SECTIONS[BE_FIELD_WHOLE][0],
                            LINK_SECTIONS.sketched, TEXT_SECTIONS.sketched, NULL};
    BE_TRY(be_container_open_partly(path, BE_KIND_SSI_INDEX, unread, &self->file));
    const be_container *file = self->file;
    char model[DIGEST_SIZE], corpus[DIGEST_SIZE];
    spell_digests(self, model, corpus);
    bool has_our_model = strcmp(be_text_at(file->meta, "model"), model) == 0;
    if (!has_our_model || strcmp(be_text_at(file->meta, "corpus"), corpus) != 0)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: was made from another %s; run 'besteffort ssi index' again", path,
                       has_our_model ? "corpus" : "model");
    size_t documents = self->corpus->documents, terms = be_corpus_term_count(self->corpus);
    be_ssi_variant variant = self->model->variant;
    if (self->model->search_weights)
        BE_TRY(load_for_texts(self));
    const void *popularity, *hashes;
    if (variant == BE_SSI_SEARCH) {
        self->vectors = self->text_vectors;
        self->sketch = self->text_sketch;
    } else {
        BE_TRY(read_vectors(self, LINK_SECTIONS, documents * self->model->dimensions,
                            &self->vectors, &self->sketch));
    }
    if (variant == BE_SSI_BASIC)
        return BE_OK;
    BE_TRY(be_container_array(file, "popularity", documents, sizeof(float), &popularity));
    BE_TRY(be_container_array(file, "title_hashes", documents, sizeof(uint64_t), &hashes));
    self->popularity = popularity;
    self->title_hashes = hashes;
    if (variant == BE_SSI_SEARCH)
        return BE_OK;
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
