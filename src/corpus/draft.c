/* What drafts of text and of matrices share: their rules, their names, and their release. */
#include "corpus/draft.h"

#include "base/number.h"
#include "corpus/corpus.h"

#include <string.h>

be_status be_draft_settle_rules(be_draft *draft, const char *usual) {
    const be_corpus *lender = draft->recipe->vocabulary_from;
    const be_language *language = NULL;
    if (draft->recipe->language)
        BE_TRY(be_language_need(draft->recipe->language, &language));
    draft->rules = lender ? &lender->rules : &draft->own_rules;
    if (lender && language && strcmp(language->name, be_corpus_language(lender)) != 0)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--language %s does not suit --vocabulary-from %s, whose language is %s",
                       language->name, lender->file->path, be_corpus_language(lender));
    if (lender || (!language && !usual))
        return BE_OK;
    if (!language && !(language = be_language_find(usual))) {
        be_note("there are no stems or stop words for the dump's language, '%s', so its words stay "
                "whole",
                usual);
        language = be_language_find("none");
    }
    return be_term_rules_create(language, &draft->own_rules);
}

be_status be_draft_add_names(be_draft *draft, const char *title, const char *id, bool is_untitled) {
    size_t id_length = strcmp(id, title) == 0 ? 0 : strlen(id);
    draft->has_ids |= id_length > 0;
    BE_TRY(be_buffer_append(&draft->are_untitled, &is_untitled, sizeof is_untitled));
    BE_TRY(be_strings_add(&draft->titles, title, strlen(title)));
    return be_strings_add(&draft->ids, id, id_length);
}

be_status be_draft_names_of(const be_corpus_arrays *arrays, size_t document, be_buffer *title,
                            be_buffer *id) {
    char number[32];
    be_format(number, sizeof number, "%zu", document);
    const char *const *titles = arrays->titles ? arrays->titles : arrays->ids;
    BE_TRY(be_title_clean(be_text_of(titles ? titles[document] : number), title));
    BE_TRY(be_title_clean(be_text_of(arrays->ids ? arrays->ids[document] : ""), id));
    if ((arrays->ids ? id : title)->size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s %zu is empty", arrays->ids ? "id" : "title", document);
    return BE_OK;
}

be_status be_draft_index_ids(const be_draft *draft, be_lexicon *ids) {
    const be_corpus_recipe *recipe = draft->recipe;
    bool were_named = recipe->id_key || recipe->ids || (draft->arrays && draft->arrays->ids);
    size_t repeats = 0;
    const char *first = NULL;
    for (size_t document = 0; (draft->has_ids || were_named) && document < draft->ids.count;
         document++) {
        const char *id = be_strings_get(&draft->ids, document);
        id = id[0] != '\0' ? id : be_strings_get(&draft->titles, document);
        if (be_lexicon_find(ids, be_key_of(id, strlen(id))) != BE_NOT_FOUND && repeats++ == 0)
            first = id;
        BE_TRY(be_lexicon_append(ids, id, strlen(id)));
    }
    if (repeats > 0 && were_named)
        return BE_FAIL(BE_ERROR_INPUT, "%s: the id '%s' is given to more than one document",
                       recipe->ids ? recipe->ids : recipe->inputs[0], first);
    if (repeats > 0)
        be_note("%zu document%s the id of an earlier one, which links and judgements will mean "
                "(the first is '%s'); --id-key names another key",
                repeats, repeats == 1 ? " has" : "s have", first);
    return BE_OK;
}

be_status be_draft_read_text(const be_draft *draft, size_t document, be_buffer *record) {
    be_draft_document text = ((const be_draft_document *)draft->documents.data)[document];
    size_t size = text.length * sizeof(uint32_t) + text.lead_size;
    record->size = 0;
    BE_TRY(be_buffer_reserve(record, size));
    BE_TRY(be_spill_read(&draft->terms, text.offset, record->data, size));
    record->size = size;
    uint32_t *words = record->data;
    const uint32_t *map = draft->numberings[text.numbering].map;
    for (size_t i = 0; i < text.length; i++)
        words[i] = map[words[i]];
    return BE_OK;
}

void be_draft_free(be_draft *draft) {
    be_spill_close(&draft->terms);
    be_buffer_free(&draft->documents);
    be_strings_free(&draft->titles);
    be_strings_free(&draft->ids);
    be_term_rules_free(&draft->own_rules);
    be_buffer_free(&draft->are_untitled);
    be_wiki_free(&draft->wiki);
    be_lexicon_free(&draft->columns);
    be_buffer_free(&draft->amounts);
    for (size_t i = 0; i < BE_COUNT(draft->numberings); i++)
        free(draft->numberings[i].map);
    be_buffer_free(&draft->title_words);
    be_buffer_free(&draft->title_starts);
    be_vocabulary_free(&draft->own_vocabulary);
    be_strings_free(&draft->extra_terms);
    be_buffer_free(&draft->extra_frequencies);
    be_strings_free(&draft->spellings);
    free(draft->match_frequencies);
    free(draft->are_stops);
}
