/* Builds a corpus: drafts it from text or a matrix, reads its links, and writes it. */
#include "corpus/corpus.h"
#include "corpus/documents.h"
#include "corpus/draft.h"
#include "stream/archive.h"
#include "table/sparse.h"

#include <string.h>
#include <unistd.h>

/* Finds what can be found before the long work starts. */
static be_status check_recipe(const be_corpus_recipe *recipe, const char *path) {
    if (recipe->input_count == 0 || !recipe->inputs ||
        be_any_null((const void *const *)recipe->inputs, recipe->input_count))
        return BE_FAIL(BE_ERROR_ARGUMENT, "a corpus needs an input");
    if (recipe->vocabulary_from && recipe->vocabulary_size > 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--vocabulary does not apply with --vocabulary-from");
    const be_language *language;
    if (recipe->language)
        BE_TRY(be_language_need(recipe->language, &language));
    const char *lists[] = {recipe->links, recipe->words, recipe->titles, recipe->ids};
    for (size_t i = 0; i < recipe->input_count + BE_COUNT(lists); i++) {
        const char *input =
            i < recipe->input_count ? recipe->inputs[i] : lists[i - recipe->input_count];
        if (input && strcmp(input, "-") != 0 && access(input, R_OK) != 0)
            return be_fail_errno(input, "open");
        if (input && be_path_same(input, path))
            return BE_FAIL(BE_ERROR_INPUT, "%s: is both an input and the output", path);
    }
    return be_output_check(path);
}

static be_status open_first(const be_corpus_recipe *recipe, be_stream **first, bool *is_matrix) {
    be_bytes head;
    BE_TRY(be_input_open(recipe->inputs[0], be_encoding(), first));
    if (!*first)
        return BE_OK;
    BE_TRY(be_stream_peek(*first, BE_STREAM_WINDOW, &head));
    *is_matrix = recipe->input_count == 1 && !be_is_archive(head) &&
                 (be_is_matrix_market(head) || be_is_svmlight(head));
    return BE_OK;
}

static be_status check_fit(const be_corpus_recipe *recipe, bool is_matrix) {
    if (is_matrix && (recipe->title_key || recipe->text_key))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--title-key and --text-key apply to JSON Lines and tables");
    if (is_matrix && recipe->id_key)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--id-key applies to JSON Lines; a matrix takes --ids");
    if (!is_matrix && recipe->ids)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--ids applies to a matrix; JSON Lines take --id-key");
    if (!is_matrix &&
        (recipe->words || recipe->titles || recipe->column_numbering != BE_UNNUMBERED))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--words, --titles and --column-base apply to one Matrix Market or SVMlight "
                       "file, and %s is not that",
                       recipe->inputs[0]);
    if (!is_matrix && recipe->vocabulary_from && !recipe->vocabulary_from->has_words)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no words to lend; build it with --words",
                       recipe->vocabulary_from->file->path);
    return BE_OK;
}

static be_status make_draft(be_draft *draft, be_team *team) {
    be_stream *first = NULL;
    bool is_matrix = false;
    be_status status = open_first(draft->recipe, &first, &is_matrix);
    if (status == BE_OK)
        status = check_fit(draft->recipe, is_matrix);
    if (status == BE_OK)
        status = be_spill_open(&draft->terms, draft->path);
    if (status == BE_OK)
        return is_matrix ? be_draft_from_matrix(draft, first, team)
                         : be_draft_from_text(draft, first, team);
    be_stream_close(first);
    return status;
}

static be_status index_titles(const be_draft *draft, be_title_index *titles) {
    for (size_t document = 0; document < draft->titles.count; document++)
        BE_TRY(be_title_index_add(titles, be_strings_get(&draft->titles, document)));
    BE_TRY(be_draft_index_ids(draft, &titles->ids));
    /* Ids tell such documents apart. */
    if (titles->repeats > 0 && (!draft->has_ids || draft->recipe->links))
        be_note("%zu document%s the title of an earlier one, which links %s will mean (the first "
                "is '%s')",
                titles->repeats, titles->repeats == 1 ? " has" : "s have",
                draft->has_ids ? "by title" : "to it",
                be_strings_get(&draft->titles, titles->first_repeat));
    return BE_OK;
}

static be_status read_links(be_draft *draft, be_title_index *titles, be_team *team,
                            be_links **links) {
    BE_TRY(index_titles(draft, titles));
    const be_corpus_recipe *recipe = draft->recipe;
    bool has_dump = draft->wiki.counts.dumps > 0 || draft->wiki.records.size > 0;
    if (has_dump && recipe->links)
        be_note("the links are those of %s, in place of the dump's own", recipe->links);
    if (recipe->links)
        return be_links_read_by(titles, recipe, team, links);
    return has_dump ? be_wiki_links_resolve(&draft->wiki, &draft->titles, links) : BE_OK;
}

be_status be_corpus_build(const be_corpus_recipe *recipe, be_team *team, const char *path) {
    BE_REQUIRE(recipe, path);
    be_corpus_recipe ours = {0};
    BE_TRY(be_adopt_struct(&ours, sizeof ours, recipe, "be_corpus_recipe"));
    BE_TRY(check_recipe(&ours, path));
    be_draft draft = {.recipe = &ours, .path = path};
    be_title_index titles = {0};
    be_links *links = NULL;
    be_status status = make_draft(&draft, team);
    if (status == BE_OK)
        status = read_links(&draft, &titles, team, &links);
    be_title_index_free(&titles);
    be_writer *writer = NULL;
    if (status == BE_OK)
        status = be_writer_open(path, BE_KIND_CORPUS, &writer);
    if (status == BE_OK)
        status = be_draft_write(&draft, links, team, writer);
    status = be_writer_finish(writer, status);
    be_links_destroy(links);
    be_draft_free(&draft);
    return status;
}
