#include "corpus/documents.h"

#include "base/number.h"
#include "base/path.h"
#include "stream/archive.h"
#include "stream/folder.h"
#include "table/sparse.h"

#include <string.h>
#include <sys/stat.h>

enum { SNIFFED_BYTES = 4096 };

struct be_document_source {
    const be_corpus_recipe *recipe;
    size_t inputs_begun;
    be_stream *first;
    be_backlog *backlog;
    be_page_counts *pages;

    /* The current input: a folder or an archive, perhaps; and in it, perhaps, JSON Lines or a dump.
     */
    be_strings files;
    size_t files_begun;
    be_stream *archive_stream;
    be_archive *archive;
    be_lines records;
    be_dump *dump;

    size_t hidden, binary;
    char first_binary[256];
};

be_status be_documents_open(const be_corpus_recipe *recipe, be_stream *first, be_backlog *backlog,
                            be_page_counts *pages, be_document_source **source) {
    if (BE_NEW(*source, 1) != BE_OK) {
        be_stream_close(first);
        return BE_ERROR_MEMORY;
    }
    **source =
        (be_document_source){.recipe = recipe, .first = first, .backlog = backlog, .pages = pages};
    return BE_OK;
}

static void close_archive(be_document_source *self) {
    be_archive_close(self->archive);
    be_stream_close(self->archive_stream);
    self->archive = NULL;
    self->archive_stream = NULL;
}

void be_documents_close(be_document_source *source) {
    if (!source)
        return;
    be_lines_close(&source->records);
    be_dump_close(source->dump);
    close_archive(source);
    be_strings_free(&source->files);
    be_stream_close(source->first);
    free(source);
}

/* A file that may hold a document. */
typedef struct file {
    be_stream *contents; /* NULL: none this time. */
    const char *path;
    bool is_an_input; /* Named by the user, not found in a folder or an archive. */
} file;

static be_status begin_input(be_document_source *self, file *next) {
    const char *path = self->recipe->inputs[self->inputs_begun++];
    struct stat input;
    be_strings_free(&self->files);
    self->files_begun = 0;
    if (!self->first && strcmp(path, "-") != 0 && stat(path, &input) == 0 && S_ISDIR(input.st_mode))
        return be_list_folder(path, &self->files, &self->hidden);
    *next = (file){self->first, be_path_base(path), true};
    self->first = NULL;
    if (!next->contents)
        BE_TRY(be_stream_open(path, &next->contents));
    be_bytes head;
    be_backlog_serve(self->backlog, next->contents);
    BE_TRY(be_stream_peek(next->contents, SNIFFED_BYTES, &head));
    if (!be_is_archive(head))
        return BE_OK;
    self->archive_stream = next->contents;
    next->contents = NULL;
    return be_archive_open(self->archive_stream, &self->archive);
}

static be_status next_member(be_document_source *self, file *next) {
    be_member member;
    BE_TRY(be_archive_next(self->archive, &member));
    if (!member.path) {
        close_archive(self);
    } else if (!member.contents || be_path_is_hidden(member.path)) {
        be_stream_close(member.contents);
        self->hidden++;
    } else {
        *next = (file){member.contents, member.path, false};
        BE_TRY(be_stream_decompress(&next->contents));
    }
    return BE_OK;
}

static be_status next_in_folder(be_document_source *self, file *next) {
    char path[PATH_MAX];
    next->path = be_strings_get(&self->files, self->files_begun++);
    BE_TRY(be_path_join(self->recipe->inputs[self->inputs_begun - 1], next->path, path));
    return be_stream_open(path, &next->contents);
}

static be_text skip_space(be_text text) {
    while (text.length > 0 && text.data[0] != '\0' && strchr(" \t\r\n", text.data[0]))
        text = (be_text){text.data + 1, text.length - 1};
    return text;
}

/* Whether the text starts with these two characters, with any space around them. */
static bool opens_with(be_text text, char first, char second) {
    text = skip_space(text);
    if (text.length == 0 || text.data[0] != first)
        return false;
    text = skip_space((be_text){text.data + 1, text.length - 1});
    return text.length > 0 && text.data[0] == second;
}

static bool is_json_lines(be_text head, bool is_an_input) {
    be_text rest = skip_space(head), line;
    do
        line = be_text_trim(be_text_take_line(&rest));
    while (is_an_input && rest.length > 0 && (line.length == 0 || line.data[0] == '#'));
    /* Among a folder's files, one that merely starts with a brace is text. */
    return opens_with(line, '{', '"') &&
           (is_an_input || line.data[line.length - 1] == '}' || line.length > SNIFFED_BYTES / 2);
}

/* Inputs that would be read as one meaningless document. */
static be_status refuse_misfit(const be_stream *stream, be_bytes head) {
    be_text text = {(const char *)head.data, head.size};
    const char *fault = NULL;
    if (be_is_matrix_market(head) || be_is_svmlight(head))
        fault = "is a matrix, which must be the only input";
    else if (opens_with(text, '[', '{') || opens_with(text, '{', '"'))
        fault = "is JSON, but not JSON Lines: put one object on each line, as jq -c '.[]' does";
    return fault ? BE_FAIL(BE_ERROR_INPUT, "%s: %s", stream->name, fault) : BE_OK;
}

static be_status store(be_buffer *storage, be_text text, size_t *place) {
    *place = storage->size;
    return be_buffer_append(storage, text.data, text.length + 1);
}

static be_status take_file(be_document_source *self, file *next, be_buffer *storage,
                           be_raw_document *document, bool *found) {
    be_bytes head;
    BE_TRY(be_stream_decode(&next->contents));
    BE_TRY(be_stream_peek(next->contents, SNIFFED_BYTES, &head));
    head.size = be_min(head.size, SNIFFED_BYTES);
    if (memchr(head.data, '\0', head.size) || be_bytes_start_with(head, "%PDF-", 5)) {
        if (self->binary++ == 0)
            be_format(self->first_binary, sizeof self->first_binary, "%s", next->contents->name);
        return next->is_an_input && self->recipe->input_count == 1
                   ? BE_FAIL(BE_ERROR_INPUT, "%s: is not text, an archive of text, or a matrix",
                             next->contents->name)
                   : BE_OK;
    }
    if (be_is_dump(head)) {
        be_stream *stream = next->contents;
        next->contents = NULL;
        be_backlog_serve(self->backlog, stream);
        return be_dump_open(stream, self->recipe->allows_truncation, self->pages, &self->dump);
    }
    if (is_json_lines((be_text){(const char *)head.data, head.size}, next->is_an_input)) {
        self->records.stream = next->contents;
        next->contents = NULL;
        return BE_OK;
    }
    if (next->is_an_input)
        BE_TRY(refuse_misfit(next->contents, head));
    BE_TRY(store(storage, (be_text){next->path, strlen(next->path)}, &document->name));
    document->text = storage->size;
    BE_TRY(be_stream_read_all(next->contents, BE_MAX_DOCUMENT, storage));
    document->length = storage->size - document->text;
    *found = true;
    return be_buffer_append(storage, "", 1);
}

static be_status take_record(be_document_source *self, be_buffer *storage,
                             be_raw_document *document, bool *found) {
    be_lines *lines = &self->records;
    BE_TRY(be_lines_next_data(lines, "#"));
    if (!lines->line.data) {
        be_lines_close(lines);
        return BE_OK;
    }
    const char *name = lines->stream->name;
    document->form = BE_RECORD;
    document->line = lines->number;
    document->length = lines->line.length;
    *found = true;
    BE_TRY(store(storage, (be_text){name, strlen(name)}, &document->name));
    return store(storage, lines->line, &document->text);
}

static be_status take_page(be_document_source *self, be_buffer *storage, be_raw_document *document,
                           bool *found) {
    be_page page;
    BE_TRY(be_dump_next(self->dump, &page));
    if (!page.title.data) {
        be_dump_close(self->dump);
        self->dump = NULL;
        return BE_OK;
    }
    document->form = page.is_redirect ? BE_REDIRECT : BE_ARTICLE;
    document->length = page.text.length;
    document->is_case_sensitive = page.is_case_sensitive;
    *found = true;
    BE_TRY(store(storage, page.title, &document->name));
    BE_TRY(store(storage, be_text_of(page.category), &document->category));
    return store(storage, page.text, &document->text);
}

be_status be_documents_next(be_document_source *source, be_buffer *storage,
                            be_raw_document *document, bool *found) {
    *document = (be_raw_document){0};
    for (*found = false; !*found;) {
        file next = {0};
        be_status status;
        if (source->records.stream)
            status = take_record(source, storage, document, found);
        else if (source->dump)
            status = take_page(source, storage, document, found);
        else if (source->archive)
            status = next_member(source, &next);
        else if (source->files_begun < source->files.count)
            status = next_in_folder(source, &next);
        else if (source->inputs_begun < source->recipe->input_count)
            status = begin_input(source, &next);
        else
            break;
        if (status == BE_OK && next.contents)
            status = take_file(source, &next, storage, document, found);
        be_stream_close(next.contents);
        BE_TRY(status);
    }
    document->input = source->inputs_begun - 1;
    return BE_OK;
}

size_t be_documents_report(const be_document_source *source) {
    const be_page_counts *pages = source->pages;
    if (pages->dumps > 0)
        be_note("pages: kept %zu article%s; dropped %zu redirect%s and %zu of other namespaces",
                pages->articles, be_plural(pages->articles), pages->redirects,
                be_plural(pages->redirects), pages->others);
    if (source->hidden > 0)
        be_note("skipped %zu hidden file%s, links or devices", source->hidden,
                be_plural(source->hidden));
    if (source->binary > 0)
        be_note("skipped %zu file%s with no text (the first is %s)", source->binary,
                be_plural(source->binary), source->first_binary);
    return source->binary;
}
