#include "corpus/documents.h"

#include "base/number.h"
#include "base/path.h"
#include "corpus/forms.h"
#include "corpus/rows.h"
#include "corpus/wiki/cirrus.h"
#include "corpus/wiki/extracts.h"
#include "stream/archive.h"
#include "stream/folder.h"
#include "table/foreign.h"
#include "table/sparse.h"

#include <sys/stat.h>

typedef struct noted_files {
    size_t count;
    char first[320];
} noted_files;

struct be_document_source {
    const be_corpus_recipe *recipe;
    const char *encoding;
    size_t inputs_begun;
    be_stream *first;
    be_backlog *backlog;
    be_page_counts *pages;

    /* The current input: a folder or an archive, perhaps. */
    be_strings files;
    size_t files_begun;
    be_stream *archive_stream;
    be_archive *archive;

    /* Within that, at most one file of many documents is open. */
    be_form form;
    be_lines lines;
    be_cirrus cirrus;
    be_rows rows;
    be_dump *dump;

    size_t hidden;
    noted_files binary, foreign, bookkeeping, marked_up;
    char layout[BE_LAYOUT_SIZE];
};

/* Leaves alone what is plainly no text. */
static be_status decode(be_stream **stream, const char *encoding) {
    be_bytes head;
    BE_TRY(be_stream_peek(*stream, BE_SNIFFED_BYTES, &head));
    bool has_zeros = memchr(head.data, '\0', be_min(head.size, BE_SNIFFED_BYTES));
    bool is_wide = encoding && (strstr(encoding, "16") || strstr(encoding, "32") ||
                                strcasestr(encoding, "ucs"));
    if (be_is_archive(head) || be_foreign_format(head))
        return BE_OK;
    return be_stream_decode_as(stream, has_zeros && !is_wide ? NULL : encoding);
}

be_status be_input_open(const char *path, const char *encoding, be_stream **stream) {
    struct stat input;
    *stream = NULL;
    if (strcmp(path, "-") != 0 && stat(path, &input) == 0 && S_ISDIR(input.st_mode))
        return BE_OK;
    BE_TRY(be_stream_open(path, stream));
    return decode(stream, encoding);
}

be_status be_documents_open(const be_corpus_recipe *recipe, be_stream *first, be_backlog *backlog,
                            be_page_counts *pages, be_document_source **source) {
    if (BE_NEW(*source, 1) != BE_OK) {
        be_stream_close(first);
        return BE_ERROR_MEMORY;
    }
    **source = (be_document_source){.recipe = recipe,
                                    .encoding = be_encoding(),
                                    .first = first,
                                    .backlog = backlog,
                                    .pages = pages};
    return BE_OK;
}

static void close_archive(be_document_source *self) {
    be_archive_close(self->archive);
    be_stream_close(self->archive_stream);
    self->archive = NULL;
    self->archive_stream = NULL;
}

static void close_file(be_document_source *self) {
    be_lines_close(&self->lines);
    be_sheet_close(&self->rows.sheet);
    be_dump_close(self->dump);
    self->dump = NULL;
    self->form = BE_FILE;
}

void be_documents_close(be_document_source *source) {
    if (!source)
        return;
    close_file(source);
    close_archive(source);
    be_cirrus_free(&source->cirrus);
    be_strings_free(&source->files);
    be_stream_close(source->first);
    free(source);
}

/* A file that may hold documents. */
typedef struct file {
    be_stream *contents; /* Decoded. NULL: none this time. */
    const char *path;
    bool is_an_input; /* Named by the user, not found in a folder or an archive. */
} file;

static be_stream *take_over(file *next) {
    be_stream *stream = next->contents;
    next->contents = NULL;
    return stream;
}

static be_status enter_if_archive(be_document_source *self, file *next) {
    be_bytes head;
    BE_TRY(be_stream_peek(next->contents, BE_SNIFFED_BYTES, &head));
    if (!be_is_archive(head))
        return BE_OK;
    self->archive_stream = take_over(next);
    return be_archive_open(self->archive_stream, &self->archive);
}

static be_status begin_input(be_document_source *self, file *next) {
    const char *path = self->recipe->inputs[self->inputs_begun++];
    be_strings_free(&self->files);
    self->files_begun = 0;
    *next = (file){self->first, be_path_base(path), true};
    self->first = NULL;
    if (!next->contents)
        BE_TRY(be_input_open(path, self->encoding, &next->contents));
    if (!next->contents)
        return be_list_folder(path, &self->files, &self->hidden);
    be_backlog_serve(self->backlog, next->contents);
    return enter_if_archive(self, next);
}

static be_status refuse_foreign(const char *name, const char *format) {
    return BE_FAIL(BE_ERROR_INPUT,
                   "%s: is %s, which cannot be read; save its documents as CSV, JSON Lines or text",
                   name, format);
}

static be_status next_member(be_document_source *self, file *next) {
    be_member member;
    BE_TRY(be_archive_next(self->archive, &member));
    if (!member.path) {
        close_archive(self);
        return BE_OK;
    }
    if (!member.contents || be_path_is_hidden(member.path)) {
        be_stream_close(member.contents);
        self->hidden++;
        return BE_OK;
    }
    *next = (file){member.contents, member.path, false};
    if (be_foreign_archive(member.path))
        return refuse_foreign(self->archive_stream->name, be_foreign_archive(member.path));
    BE_TRY(be_stream_decompress(&next->contents));
    return decode(&next->contents, self->encoding);
}

static be_status next_in_folder(be_document_source *self, file *next) {
    char path[PATH_MAX];
    next->path = be_strings_get(&self->files, self->files_begun++);
    BE_TRY(be_path_join(self->recipe->inputs[self->inputs_begun - 1], next->path, path));
    BE_TRY(be_stream_open(path, &next->contents));
    BE_TRY(decode(&next->contents, self->encoding));
    /* Any other archive in a folder is more likely a backup than a part of the input. */
    bool is_packed_dump = be_has_extension(path, "7z") && strstr(next->path, ".xml");
    return is_packed_dump ? enter_if_archive(self, next) : BE_OK;
}

/* `format` may be NULL. */
static be_status count_file(noted_files *files, const file *next, const char *format) {
    if (files->count++ == 0)
        be_format(files->first, sizeof files->first, "%.256s%s%s", next->contents->name,
                  format ? ", " : "", format ? format : "");
    return BE_OK;
}

/* Inputs that would be read as one meaningless document. */
static be_status refuse_misfit(const be_stream *stream, be_bytes head) {
    const char *fault = NULL;
    if (be_is_matrix_market(head) || be_is_svmlight(head))
        fault = "is a matrix, which must be the only input";
    else if (be_is_json((be_text){(const char *)head.data, head.size}))
        fault = "is JSON, but not JSON Lines: put one object on each line, as jq -c '.[]' does";
    return fault ? BE_FAIL(BE_ERROR_INPUT, "%s: %s", stream->name, fault) : BE_OK;
}

/* Opens a file of many documents, and sets the source's form; leaves any other alone. */
static be_status open_if_many(be_document_source *self, file *next, be_text head, bool is_alone) {
    const be_corpus_recipe *recipe = self->recipe;
    if (be_is_dump((be_bytes){(const unsigned char *)head.data, head.length})) {
        self->form = BE_ARTICLE;
        be_backlog_serve(self->backlog, next->contents);
        return be_dump_open(take_over(next), recipe->allows_truncation, self->pages, &self->dump);
    }
    if (be_is_json_lines(head, next->is_an_input) || be_is_extract(head)) {
        self->form = be_is_extract(head) ? BE_EXTRACT : BE_RECORD;
        self->lines.stream = take_over(next);
        be_cirrus_free(&self->cirrus);
        return BE_OK;
    }
    bool is_named_so = be_has_extension(next->path, "csv") || be_has_extension(next->path, "tsv");
    bool is_table = is_named_so && (is_alone || recipe->text_key);
    if (!is_table && (is_named_so || next->is_an_input))
        BE_TRY(be_rows_detect(recipe, head, is_named_so || (is_alone && !be_is_json(head)),
                              &is_table));
    if (!is_table)
        return BE_OK;
    self->form = BE_ROW;
    return be_rows_begin(&self->rows, recipe, take_over(next), self->layout);
}

static be_status take_file(be_document_source *self, file *next, be_buffer *storage,
                           be_raw_document *document, bool *found) {
    be_bytes bytes;
    BE_TRY(be_stream_peek(next->contents, BE_SNIFFED_BYTES, &bytes));
    bytes.size = be_min(bytes.size, BE_SNIFFED_BYTES);
    be_text head = {(const char *)bytes.data, bytes.size};
    const char *name = next->contents->name, *foreign = be_foreign_format(bytes);
    bool is_alone = next->is_an_input && self->recipe->input_count == 1;
    if (head.length == 0 && is_alone)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is empty", name);
    if (foreign && is_alone)
        return refuse_foreign(name, foreign);
    if (foreign)
        return count_file(&self->foreign, next, foreign);
    bool is_binary = memchr(head.data, '\0', head.length);
    if (is_binary && is_alone)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is not text, an archive of text, or a matrix", name);
    if (is_binary)
        return count_file(&self->binary, next, NULL);
    if (!is_alone && be_is_bookkeeping(next->path, head))
        return count_file(&self->bookkeeping, next, NULL);
    BE_TRY(open_if_many(self, next, head, is_alone));
    if (!next->contents)
        return BE_OK;
    if (next->is_an_input)
        BE_TRY(refuse_misfit(next->contents, bytes));
    document->form = be_is_html(next->path, head) ? BE_HTML : BE_FILE;
    bool is_xml = document->form == BE_FILE && be_bytes_start_with(bytes, "<?xml", 5);
    if (is_xml && is_alone)
        return refuse_foreign(name, "XML other than a MediaWiki dump");
    if (is_xml || be_is_json(head))
        BE_TRY(count_file(&self->marked_up, next, NULL));
    BE_TRY(be_store_text(storage, be_text_of(next->path), &document->name));
    document->text = storage->size;
    BE_TRY(be_stream_read_all(next->contents, BE_MAX_DOCUMENT, storage));
    document->length = storage->size - document->text;
    *found = true;
    return be_buffer_append(storage, "", 1);
}

/* Stores the name, the text and any site of a page or a record. */
static be_status store(be_text name, be_text text, const be_wiki_site *site, be_buffer *storage,
                       be_raw_document *document) {
    BE_TRY(be_store_text(storage, name, &document->name));
    if (site)
        BE_TRY(
            be_store_text(storage, (be_text){(const char *)site, sizeof *site}, &document->site));
    document->length = text.length;
    return be_store_text(storage, text, &document->text);
}

static be_status take_record(be_document_source *self, be_buffer *storage,
                             be_raw_document *document) {
    be_lines *lines = &self->lines;
    for (bool is_action = true; is_action;) {
        BE_TRY(be_lines_next_data(lines, "#/"));
        if (!lines->line.data)
            return BE_OK;
        BE_TRY(be_cirrus_see(&self->cirrus, lines->line, &is_action));
    }
    const be_wiki_site *site = self->cirrus.has_site ? &self->cirrus.site : NULL;
    document->form = site ? BE_CIRRUS : BE_RECORD;
    document->line = lines->number;
    document->number = self->rows.count++ + (self->recipe->link_numbering != BE_FROM_ZERO);
    return store(be_text_of(lines->stream->name), lines->line, site, storage, document);
}

static be_status take_page(be_document_source *self, be_buffer *storage, be_raw_document *document,
                           bool *found) {
    be_page page;
    BE_TRY(be_dump_next(self->dump, &page));
    if (!(*found = page.title.data))
        return BE_OK;
    document->form = page.is_redirect ? BE_REDIRECT : BE_ARTICLE;
    document->revision = page.revision;
    return store(page.title, page.text, page.site, storage, document);
}

static be_status take_one_of_many(be_document_source *self, be_buffer *storage,
                                  be_raw_document *document, bool *found) {
    document->form = self->form;
    if (self->form == BE_ARTICLE) {
        BE_TRY(take_page(self, storage, document, found));
    } else if (self->form == BE_ROW) {
        BE_TRY(be_rows_read(&self->rows, self->recipe, storage, document));
        *found = self->rows.sheet.lines.line.data;
    } else {
        BE_TRY(self->form == BE_RECORD
                   ? take_record(self, storage, document)
                   : be_extract_read(&self->lines, self->recipe->allows_truncation, storage,
                                     document));
        *found = self->lines.line.data;
    }
    if (!*found)
        close_file(self);
    return BE_OK;
}

be_status be_documents_next(be_document_source *source, be_buffer *storage,
                            be_raw_document *document, bool *found) {
    for (*found = false; !*found;) {
        *document = (be_raw_document){0};
        file next = {0};
        be_status status;
        if (source->form != BE_FILE)
            status = take_one_of_many(source, storage, document, found);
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

const char *be_documents_layout(const be_document_source *source) {
    return source->layout;
}

static void report_files(const noted_files *files, const char *verb, const char *kind) {
    if (files->count > 0)
        be_note("%s %zu file%s %s (the first is %s)", verb, files->count, be_plural(files->count),
                kind, files->first);
}

size_t be_documents_report(const be_document_source *source) {
    if (source->hidden > 0)
        be_note("skipped %zu hidden file%s, links or devices", source->hidden,
                be_plural(source->hidden));
    report_files(&source->binary, "skipped", "with no text");
    report_files(&source->foreign, "skipped", "in a format that cannot be read");
    report_files(&source->bookkeeping, "skipped", "of checksums or other bookkeeping");
    report_files(&source->marked_up, "took", "of XML or JSON for plain text, markup and all");
    return source->binary.count + source->foreign.count;
}
