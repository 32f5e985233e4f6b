/* Takes links from a list, a dump or an array. */
#include "corpus/corpus.h"
#include "corpus/pairs.h"
#include "corpus/wiki/links.h"
#include "stream/archive.h"
#include "table/foreign.h"

/* Drops repeats and self-links, each kind with a note. `path` says where the pairs came from. */
static be_status keep_distinct(const char *path, be_buffer *pairs, size_t documents,
                               be_links **links) {
    size_t count = pairs->size / sizeof(be_link), loops;
    BE_TRY(be_links_from_pairs(pairs, documents, &loops, links));
    size_t repeats = count - loops - (*links)->count;
    if (loops == count)
        return BE_FAIL(BE_ERROR_INPUT, "%s: every link leads from a document to itself", path);
    if (loops > 0)
        be_note("%s: skipped %zu link%s from a document to itself", path, loops, be_plural(loops));
    if (repeats > 0)
        be_note("%s: skipped %zu repeated link%s", path, repeats, be_plural(repeats));
    return BE_OK;
}

be_status be_links_copy(const be_link *pairs, size_t count, size_t documents, be_links **links) {
    if (!pairs || count == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "there are no links");
    for (size_t i = 0; i < count; i++)
        if (pairs[i].source >= documents || pairs[i].target >= documents)
            return BE_FAIL(BE_ERROR_ARGUMENT, "link %zu names a document that is not from 0 to %zu",
                           i, documents - 1);
    be_buffer copy = {0};
    be_status status = be_buffer_append(&copy, pairs, count * sizeof *pairs);
    if (status == BE_OK)
        status = keep_distinct("the links", &copy, documents, links);
    be_buffer_free(&copy);
    if (status != BE_OK) {
        be_links_destroy(*links);
        *links = NULL;
    }
    return status;
}

be_status be_links_create(const be_corpus *corpus, const be_link *pairs, size_t count,
                          be_links **links) {
    BE_REQUIRE(links);
    *links = NULL;
    BE_REQUIRE(corpus);
    return be_links_copy(pairs, count, corpus->documents, links);
}

/* Takes the stream over. */
static be_status read_list(be_stream *stream, be_title_index *titles,
                           const be_corpus_recipe *recipe, be_buffer *pairs, be_links **links) {
    BE_TRY(be_read_pairs(stream, titles, recipe->link_numbering, BE_UNKNOWN_IS_SKIPPED, pairs));
    return keep_distinct(recipe->links, pairs, titles->exact.strings.count, links);
}

static be_status open_links(const be_corpus_recipe *recipe, be_stream **stream, bool *is_dump) {
    be_bytes head;
    BE_TRY(be_stream_open(recipe->links, stream));
    BE_TRY(be_stream_peek(*stream, BE_STREAM_WINDOW, &head));
    if (be_is_7z(head))
        BE_TRY(be_archive_push_member(stream));
    BE_TRY(be_refuse_foreign_list(*stream));
    BE_TRY(be_stream_decode(stream));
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
    be_wiki wiki = {0};
    be_status status = open_links(recipe, &stream, &is_dump);
    if (status != BE_OK)
        be_stream_close(stream);
    else if (!is_dump)
        status = read_list(stream, titles, recipe, &wiki.records, links);
    else if ((status = be_wiki_links_read(&wiki, stream, recipe->allows_truncation, team)) == BE_OK)
        status = be_wiki_links_resolve(&wiki, &titles->exact.strings, links);
    be_wiki_free(&wiki);
    if (status != BE_OK) {
        be_links_destroy(*links);
        *links = NULL;
    }
    return status;
}

be_status be_links_read(const be_corpus *corpus, const char *path, be_numbering numbering,
                        be_links **links) {
    BE_REQUIRE(links);
    *links = NULL;
    BE_REQUIRE(corpus, path);
    be_title_index titles = {0};
    be_corpus_recipe recipe = {.links = path, .link_numbering = numbering};
    be_status status = be_corpus_index_titles(corpus, &titles);
    if (status == BE_OK)
        status = be_links_read_by(&titles, &recipe, NULL, links);
    be_title_index_free(&titles);
    return status;
}

static be_status read_all_pairs(const be_corpus *corpus, const char *path, be_numbering numbering,
                                be_title_index *titles, be_buffer *pairs) {
    BE_TRY(be_corpus_index_titles(corpus, titles));
    be_stream *stream = NULL;
    be_status status = be_stream_open_text(path, &stream);
    if (status == BE_OK)
        return be_read_pairs(stream, titles, numbering, BE_UNKNOWN_FAILS, pairs);
    be_stream_close(stream);
    return status;
}

be_status be_pairs_read(const be_corpus *corpus, const char *path, be_numbering numbering,
                        be_link **pairs, size_t *count) {
    BE_REQUIRE(pairs);
    *pairs = NULL;
    BE_REQUIRE(corpus, path, count);
    be_title_index titles = {0};
    be_buffer found = {0};
    be_status status = read_all_pairs(corpus, path, numbering, &titles, &found);
    be_title_index_free(&titles);
    if (status != BE_OK)
        be_buffer_free(&found);
    *pairs = found.data;
    *count = found.size / sizeof **pairs;
    return status;
}
