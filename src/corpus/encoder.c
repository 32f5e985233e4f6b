#include "corpus/encoder.h"

be_status be_encoder_create(be_encoder *encoder, const be_draft *draft) {
    BE_TRY(be_weigher_create(&encoder->weigher, be_vocabulary_size(draft->vocabulary)));
    return draft->has_texts ? BE_NEW(encoder->counts, draft->spellings.count) : BE_OK;
}

void be_encoder_destroy(be_encoder *encoder) {
    be_weigher_destroy(&encoder->weigher);
    free(encoder->counts);
    be_buffer_free(&encoder->record);
    be_buffer_free(&encoder->seen);
    be_buffer_free(&encoder->stops);
}

static be_status weigh_row(be_encoder *self, const be_draft *draft, be_draft_document row) {
    self->record.size = 0;
    BE_TRY(be_buffer_reserve(&self->record, row.length * sizeof(be_term)));
    be_term *terms = self->record.data;
    BE_TRY(be_spill_read(&draft->terms, row.offset, terms, row.length * sizeof *terms));
    for (size_t i = 0; i < row.length; i++)
        BE_TRY(be_weigh_term(be_draft_dictionary(draft), draft->numberings[0].map[terms[i].column],
                             terms[i].amount, false, &self->weigher));
    return BE_OK;
}

/* Weighs the record's terms, and takes the stop words out of it. */
static be_status weigh_text(be_encoder *self, const be_draft *draft, size_t length,
                            be_sequence *sequence) {
    size_t most_distinct = be_min(length, draft->spellings.count) + 1;
    BE_TRY(be_buffer_reserve(&self->seen, most_distinct * sizeof(uint32_t)));
    BE_TRY(be_buffer_reserve(&self->stops, 2 * most_distinct * sizeof(uint32_t)));
    uint32_t *terms = self->record.data, *seen = self->seen.data, *stops = self->stops.data;
    uint32_t *counts = self->counts;
    const bool *are_stops = draft->are_stops;
    size_t distinct = 0, kept = 0, listed = 0;
    for (size_t i = 0; i < length; i++) {
        /* No branch: neither a new term nor a stop word can be predicted. */
        uint32_t term = seen[distinct] = terms[kept] = terms[i];
        distinct += counts[term]++ == 0;
        kept += !are_stops[term];
    }
    /* Nor can it be predicted which terms are in the vocabulary, so those are moved to the front.
     */
    size_t words = 0;
    for (size_t i = 0, limit = be_vocabulary_size(draft->vocabulary); i < distinct; i++) {
        uint32_t term = seen[i];
        stops[listed] = term;
        stops[listed + 1] = counts[term];
        listed += 2 * (size_t)are_stops[term];
        seen[i] = seen[words];
        seen[words] = term;
        words += term < limit;
    }
    be_weigher weigher = self->weigher; /* A copy can stay in registers. */
    for (size_t i = 0; i < words; i++)
        be_weigher_add(&weigher, seen[i],
                       (float)counts[seen[i]] * be_vocabulary_idf(draft->vocabulary, seen[i]));
    self->weigher = weigher;
    for (size_t i = words; i < distinct; i++)
        BE_TRY(be_weigh_term(be_draft_dictionary(draft), seen[i], (float)counts[seen[i]], true,
                             &self->weigher));
    for (size_t i = 0; i < distinct; i++)
        counts[seen[i]] = 0;
    sequence->text = (be_numbers){terms, kept};
    sequence->stops = (be_numbers){stops, listed};
    return BE_OK;
}

static be_status append_vector(be_encoder *self, be_buffer *bytes, be_encoded *encoded) {
    BE_TRY(be_buffer_reserve(bytes, be_weigher_bytes(&self->weigher)));
    be_terms vector = be_weigher_finish(&self->weigher, be_buffer_end(bytes));
    *encoded = (be_encoded){{[BE_VECTOR] = vector.words.length * sizeof(be_term),
                             [BE_EXTRAS] = vector.extras.length * sizeof(be_term)},
                            vector.scale};
    bytes->size += encoded->sizes[BE_VECTOR] + encoded->sizes[BE_EXTRAS];
    return BE_OK;
}

be_status be_encode_document(be_encoder *encoder, const be_draft *draft, size_t document,
                             be_buffer *bytes, be_encoded *encoded) {
    be_draft_document stored = ((const be_draft_document *)draft->documents.data)[document];
    if (!draft->has_texts) {
        BE_TRY(weigh_row(encoder, draft, stored));
        return append_vector(encoder, bytes, encoded);
    }
    be_sequence sequence = {.title = be_draft_title_words(draft, document)};
    BE_TRY(be_draft_read_text(draft, document, &encoder->record));
    BE_TRY(weigh_text(encoder, draft, stored.length, &sequence));
    BE_TRY(append_vector(encoder, bytes, encoded));
    size_t start = bytes->size;
    BE_TRY(be_sequence_encode(sequence, bytes));
    encoded->sizes[BE_SEQUENCE] = bytes->size - start;
    encoded->sizes[BE_LEAD] = stored.lead_size;
    BE_TRY(be_buffer_append(bytes, be_buffer_end(&encoder->record) - stored.lead_size,
                            stored.lead_size));
    return be_buffer_append(bytes, &(uint64_t){0}, -bytes->size % sizeof(uint64_t));
}

be_status be_encode_title(be_encoder *encoder, const be_draft *draft, size_t document,
                          be_terms *title) {
    be_numbers terms = be_draft_title_words(draft, document);
    for (size_t i = 0; i < terms.count; i++)
        BE_TRY(
            be_weigh_term(be_draft_dictionary(draft), terms.values[i], 1, true, &encoder->weigher));
    encoder->record.size = 0;
    BE_TRY(be_buffer_reserve(&encoder->record, be_weigher_bytes(&encoder->weigher)));
    *title = be_weigher_finish(&encoder->weigher, encoder->record.data);
    return BE_OK;
}
