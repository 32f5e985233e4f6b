/* Reads links from a list, or from a dump. */
#include "corpus/corpus.h"
#include "corpus/pairs.h"
#include "corpus/wiki/links.h"

/* Takes the stream over. */
static be_status read_list(be_stream *stream, be_title_index *titles,
                           const be_corpus_recipe *recipe, be_buffer *pairs, be_links **links) {
    const char *path = recipe->links;
    BE_TRY(be_read_pairs(stream, titles, recipe->link_numbering, BE_UNKNOWN_IS_SKIPPED, pairs));
    size_t count = pairs->size / sizeof(be_link), loops;
    BE_TRY(be_links_from_pairs(pairs, titles->exact.strings.count, &loops, links));
    size_t repeats = count - loops - (*links)->count;
    if (loops == count)
        return BE_FAIL(BE_ERROR_INPUT, "%s: every link leads from a document to itself", path);
    if (loops > 0)
        be_note("%s: skipped %zu link%s from a document to itself", path, loops, be_plural(loops));
    if (repeats > 0)
        be_note("%s: skipped %zu repeated link%s", path, repeats, be_plural(repeats));
    return BE_OK;
}

static be_status open_links(const be_corpus_recipe *recipe, be_stream **stream, bool *is_dump) {
    be_bytes head;
    BE_TRY(be_stream_open_text(recipe->links, stream));
    BE_TRY(be_stream_peek(*stream, BE_STREAM_WINDOW, &head));
    *is_dump = be_is_dump(head);
    if (*is_dump && recipe->link_numbering != BE_UNNUMBERED)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--link-base does not apply to a dump, which has titles");
    return BE_OK;
}

be_status be_links_read_by(be_title_index *titles, const be_corpus_recipe *recipe, be_team *team,
                           be_links **links) {
    *links = NULL;
    be_stream *stream;
    bool is_dump = false;
    be_wiki_links wiki = {0};
    be_status status = open_links(recipe, &stream, &is_dump);
    if (status != BE_OK)
        be_stream_close(stream);
    else if (!is_dump)
        status = read_list(stream, titles, recipe, &wiki.records, links);
    else if ((status = be_wiki_links_read(&wiki, stream, recipe->allows_truncation, team)) == BE_OK)
        status = be_wiki_links_resolve(&wiki, &titles->exact.strings, links);
    be_buffer_free(&wiki.records);
    if (status != BE_OK) {
        be_links_destroy(*links);
        *links = NULL;
    }
    return status;
}

be_status be_links_read(const be_corpus *corpus, const char *path, be_numbering numbering,
                        be_links **links) {
    *links = NULL;
    be_title_index titles = {0};
    be_corpus_recipe recipe = {.links = path, .link_numbering = numbering};
    be_status status = be_corpus_index_titles(corpus, &titles);
    if (status == BE_OK)
        status = be_links_read_by(&titles, &recipe, NULL, links);
    be_title_index_free(&titles);
    return status;
}
