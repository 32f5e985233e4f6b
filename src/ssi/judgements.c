#include "ssi/judgements.h"

#include "base/hash.h"

#include <math.h>

/* The highest gain of a repeated pair comes first. */
static int compare_judgements(const void *first, const void *second) {
    const be_judgement *a = first, *b = second;
    if (a->query != b->query)
        return a->query < b->query ? -1 : 1;
    if (a->document != b->document)
        return a->document < b->document ? -1 : 1;
    return (a->gain < b->gain) - (a->gain > b->gain);
}

static be_status arrange(be_judgements *self, const be_strings *texts, const be_judgement *array,
                         size_t count) {
    BE_TRY(BE_NEW(self->array, count));
    BE_TRY(BE_NEW(self->starts, texts->count + 1));
    memcpy(self->array, array, count * sizeof *array);
    qsort(self->array, count, sizeof *array, compare_judgements);
    be_judgement previous = {.query = BE_NOT_FOUND};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        be_judgement one = self->array[i];
        bool starts_a_query = one.query != previous.query;
        const char *text = be_strings_get(texts, one.query);
        if (starts_a_query)
            BE_TRY(be_strings_add(&self->texts, text, strlen(text)));
        if (one.gain > 0 && (starts_a_query || one.document != previous.document))
            self->array[kept++] =
                (be_judgement){(uint32_t)self->texts.count - 1, one.document, one.gain};
        self->starts[self->texts.count] = kept;
        previous = one;
    }
    return kept > 0 ? BE_OK : BE_FAIL(BE_ERROR_INPUT, "no judgement finds a document relevant");
}

be_status be_judgements_make(size_t documents, const be_strings *texts, const be_judgement *array,
                             size_t count, be_judgements **judgements) {
    BE_TRY(BE_NEW(*judgements, 1));
    (*judgements)->documents = documents;
    be_status status = arrange(*judgements, texts, array, count);
    if (status != BE_OK) {
        be_judgements_destroy(*judgements);
        *judgements = NULL;
    }
    return status;
}

static be_status copy_texts(const char *const *texts, size_t count, be_strings *copies) {
    for (size_t i = 0; i < count; i++) {
        if (!texts[i])
            return BE_FAIL(BE_ERROR_ARGUMENT, "text %zu is NULL", i);
        BE_TRY(be_strings_add(copies, texts[i], strlen(texts[i])));
    }
    return BE_OK;
}

be_status be_judgements_create(const be_corpus *corpus, const char *const *texts, size_t text_count,
                               const be_judgement *array, size_t count,
                               be_judgements **judgements) {
    BE_REQUIRE(judgements);
    *judgements = NULL;
    BE_REQUIRE(corpus, texts, array);
    for (size_t i = 0; i < count; i++)
        if (array[i].query >= text_count || array[i].document >= corpus->documents ||
            !isfinite(array[i].gain))
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "the query, the document or the gain of judgement %zu is out of range",
                           i);
    be_strings copies = {0};
    be_status status = copy_texts(texts, text_count, &copies);
    if (status == BE_OK)
        status = be_judgements_make(corpus->documents, &copies, array, count, judgements);
    be_strings_free(&copies);
    return status;
}

void be_judgements_destroy(be_judgements *judgements) {
    if (!judgements)
        return;
    be_strings_free(&judgements->texts);
    free(judgements->array);
    free(judgements->starts);
    free(judgements);
}

size_t be_judgements_queries(const be_judgements *judgements) {
    return judgements ? judgements->texts.count : 0;
}

float be_judgements_gain(const be_judgements *judgements, size_t query, size_t document) {
    const be_judgement *at = judgements->array + judgements->starts[query];
    size_t left = judgements->starts[query + 1] - judgements->starts[query];
    for (; left > 1; left -= left / 2)
        at += at[left / 2].document <= document ? left / 2 : 0;
    return left == 1 && at->document == document ? at->gain : 0;
}

be_status be_judgements_check(const be_judgements *judgements, const be_corpus *corpus) {
    return !judgements || judgements->documents == corpus->documents
               ? BE_OK
               : BE_FAIL(BE_ERROR_ARGUMENT, "the judgements belong to another corpus");
}

uint64_t be_judgements_digest(const be_judgements *judgements) {
    if (!judgements)
        return 0;
    const be_strings *texts = &judgements->texts;
    return XXH3_64bits_withSeed(judgements->array,
                                judgements->starts[texts->count] * sizeof *judgements->array,
                                XXH3_64bits(texts->text.data, texts->text.size));
}
