/* Makes a corpus of arrays in memory. They become a draft as files do, and so give the same result.
 */
#include "corpus/corpus.h"
#include "corpus/documents.h"
#include "corpus/draft.h"
#include "table/sparse.h"

#include <float.h>

static be_status check_strings(const char *const *strings, size_t count, const char *what) {
    for (size_t i = 0; strings && i < count; i++) {
        if (!strings[i])
            return BE_FAIL(BE_ERROR_ARGUMENT, "%s %zu is NULL", what, i);
        if (strnlen(strings[i], BE_MAX_DOCUMENT + 1) > BE_MAX_DOCUMENT)
            return BE_FAIL(BE_ERROR_INPUT, "%s %zu is longer than the limit of %d MiB", what, i,
                           BE_MAX_DOCUMENT >> 20);
    }
    return BE_OK;
}

static be_status check_row(const be_corpus_arrays *arrays, size_t row) {
    size_t start = arrays->starts[row], end = arrays->starts[row + 1];
    if (start > end || end > arrays->starts[arrays->documents] ||
        end - start > BE_MAX_SPARSE_COLUMNS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "row %zu: its end is before its start, or too far", row);
    for (size_t i = start; i < end; i++) {
        if (arrays->indices[i] >= arrays->columns)
            return BE_FAIL(BE_ERROR_ARGUMENT, "row %zu: column %u is not below %zu", row,
                           arrays->indices[i], arrays->columns);
        if (!(arrays->values[i] >= 0 && arrays->values[i] <= FLT_MAX))
            return BE_FAIL(BE_ERROR_INPUT, "row %zu: the weight %g is negative or not finite", row,
                           (double)arrays->values[i]);
    }
    return BE_OK;
}

static be_status check_matrix(const be_corpus_arrays *arrays) {
    if (!arrays->indices || !arrays->values || arrays->columns > BE_MAX_SPARSE_COLUMNS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a matrix needs indices, values, and at most %d columns",
                       BE_MAX_SPARSE_COLUMNS);
    if (arrays->vocabulary_from && arrays->vocabulary_from->has_words != (arrays->words != NULL))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "vocabulary_from matches columns by word, so both corpora "
                       "need words, or neither");
    for (size_t row = 0; row < arrays->documents; row++)
        BE_TRY(check_row(arrays, row));
    return check_strings(arrays->words, arrays->columns, "word");
}

static be_status check_arrays(const be_corpus_arrays *arrays) {
    if (arrays->documents == 0 || arrays->documents > BE_MAX_SPARSE_ROWS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a corpus needs from 1 to %d documents",
                       BE_MAX_SPARSE_ROWS);
    if (!arrays->texts == !arrays->starts || (arrays->texts && arrays->words))
        return BE_FAIL(BE_ERROR_ARGUMENT, "give either texts, or a matrix and any words for it");
    if (arrays->vocabulary_from && arrays->vocabulary_size > 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "vocabulary_size does not apply with vocabulary_from");
    BE_TRY(check_strings(arrays->titles, arrays->documents, "title"));
    BE_TRY(check_strings(arrays->ids, arrays->documents, "id"));
    if (!arrays->texts)
        return check_matrix(arrays);
    if (arrays->vocabulary_from)
        BE_TRY(be_corpus_need_words(arrays->vocabulary_from));
    return check_strings(arrays->texts, arrays->documents, "text");
}

static be_status write_arrays(be_draft *draft, be_team *team, be_links **links, be_writer *writer) {
    const be_corpus_arrays *arrays = draft->arrays;
    if (arrays->link_count > 0)
        BE_TRY(be_links_copy(arrays->links, arrays->link_count, arrays->documents, links));
    BE_TRY(be_spill_open(&draft->terms, draft->path));
    BE_TRY(arrays->texts ? be_draft_from_text(draft, NULL, team)
                         : be_draft_from_matrix(draft, NULL, team));
    be_lexicon ids = {0};
    be_status status = be_draft_index_ids(draft, &ids);
    be_lexicon_free(&ids);
    BE_TRY(status);
    return be_draft_write(draft, *links, team, writer);
}

static be_status make_bytes(const be_corpus_arrays *arrays, be_team *team, void **bytes,
                            size_t *size) {
    const char *name = arrays->texts ? "the texts" : "the matrix";
    be_corpus_recipe recipe = {.inputs = &name,
                               .vocabulary_size = arrays->vocabulary_size,
                               .vocabulary_from = arrays->vocabulary_from,
                               .language = arrays->language};
    be_draft draft = {.recipe = &recipe, .arrays = arrays, .path = "-"};
    be_links *links = NULL;
    be_writer *writer;
    BE_TRY(be_writer_open_memory(BE_KIND_CORPUS, &writer));
    be_status status = write_arrays(&draft, team, &links, writer);
    be_links_destroy(links);
    be_draft_free(&draft);
    return be_writer_take_bytes(writer, status, bytes, size);
}

be_status be_corpus_create(const be_corpus_arrays *arrays, be_team *team, be_corpus **corpus) {
    BE_REQUIRE(corpus);
    *corpus = NULL;
    be_corpus_arrays ours = {0};
    BE_TRY(be_adopt_struct(&ours, sizeof ours, arrays, "be_corpus_arrays"));
    BE_TRY(check_arrays(&ours));
    void *bytes;
    size_t size;
    BE_TRY(make_bytes(&ours, team, &bytes, &size));
    be_container *file;
    be_status status =
        be_container_from_bytes(bytes, size, "the corpus in memory", BE_KIND_CORPUS, &file);
    free(bytes);
    return status == BE_OK ? be_corpus_load(file, false, corpus) : status;
}
