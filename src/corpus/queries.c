/* Reads queries, one on each line, from a file or from someone who waits for each answer. */
#include "corpus/titles.h"

#include <besteffort/corpus.h>

be_status be_query_clean(const char *text, char **clean) {
    BE_REQUIRE(clean);
    *clean = NULL;
    BE_REQUIRE(text);
    be_buffer result = {0};
    be_status status = be_title_clean(be_text_of(text), &result);
    if (status != BE_OK)
        be_buffer_free(&result);
    *clean = result.data;
    return status;
}

static be_status offer(const be_lines *lines, const char *text, be_query_fn *take, void *user) {
    return take(&(be_query_line){text, lines->stream->name, lines->number}, user);
}

static be_status read_queries(be_lines *lines, be_buffer *text, be_query_fn *take, void *user) {
    for (;;) {
        if (be_stream_would_wait(lines->stream))
            BE_TRY(offer(lines, NULL, take, user));
        BE_TRY(be_lines_next(lines));
        if (!lines->line.data)
            return offer(lines, NULL, take, user);
        if (be_text_trim(lines->line).length == 0 || strncmp(lines->line.data, "# ", 2) == 0)
            continue;
        BE_TRY(be_title_clean(lines->line, text));
        BE_TRY(offer(lines, text->data, take, user));
    }
}

be_status be_queries_read(const char *path, be_query_fn *take, void *user) {
    BE_REQUIRE(path, take);
    be_lines lines = {0};
    be_buffer text = {0};
    be_status status = be_stream_open_dialogue(path, &lines.stream);
    if (status == BE_OK)
        status = read_queries(&lines, &text, take, user);
    be_lines_close(&lines);
    be_buffer_free(&text);
    return status;
}
