/* Reads files that name documents: BEIR's and TREC's judgements, and plain lists. */
#include "base/number.h"
#include "ssi/judgements.h"
#include "table/sheet.h"

enum { BEIR_FIELDS = 3, TREC_FIELDS = 4, EXAMPLE_SIZE = 80 };
enum { QUERY, DOCUMENT, GAIN, COLUMNS };
static const double LARGEST_GAIN = 1e6;

/* Names that were not found, for a note. */
typedef struct misses {
    size_t count, first_line;
    char first[EXAMPLE_SIZE];
} misses;

static void add_miss(misses *self, const be_lines *lines, be_text name) {
    if (self->count++ > 0)
        return;
    self->first_line = lines->number;
    be_format(self->first, sizeof self->first, "%.*s", BE_QUOTE(name));
}

/* A TREC file must write a space in an id as an underscore. `joined` holds the ids in that form,
 * from the first time that one is needed. */
static be_status find_joined(const be_lexicon *ids, be_lexicon *joined, be_text name,
                             uint32_t *number) {
    if (*number != BE_NOT_FOUND || !memchr(name.data, '_', name.length))
        return BE_OK;
    be_buffer id = {0};
    be_status status = BE_OK;
    for (size_t i = joined->strings.count; status == BE_OK && i < ids->strings.count; i++) {
        status = be_title_clean(be_text_of(be_strings_get(&ids->strings, i)), &id);
        if (status != BE_OK)
            break;
        for (char *space = id.data; (space = strchr(space, ' '));)
            *space = '_';
        status = be_lexicon_append(joined, id.data, id.size);
    }
    be_buffer_free(&id);
    *number = be_lexicon_find(joined, be_key_of(name.data, name.length));
    return status;
}

typedef struct document_names {
    be_title_index index;
    be_lexicon joined_ids;
} document_names;

static be_status find_id(document_names *names, be_text id, uint32_t *document) {
    *document = be_title_index_find_id(&names->index, id);
    return find_joined(&names->index.ids, &names->joined_ids, id, document);
}

static be_status find_document(document_names *names, be_text name, uint32_t *document) {
    BE_TRY(find_id(names, name, document));
    return *document == BE_NOT_FOUND ? be_title_index_find(&names->index, name, document) : BE_OK;
}

static void free_names(document_names *names) {
    be_title_index_free(&names->index);
    be_lexicon_free(&names->joined_ids);
}

typedef struct qrels_reader {
    const be_corpus *corpus;
    document_names names;
    be_lexicon query_ids, joined_query_ids, absent_documents;
    be_strings texts;
    be_sheet sheet;
    be_buffer judgements;
    size_t fields, columns[COLUMNS]; /* The first line settles these. */
    size_t matches, relevant_matches;
    misses unknown_queries, unknown_documents;
} qrels_reader;

static be_status take_topic(const be_topic *topic, void *user) {
    qrels_reader *self = user;
    if (!topic->text)
        return BE_OK;
    uint32_t number;
    BE_TRY(be_lexicon_intern(&self->query_ids, topic->id, strlen(topic->id), &number));
    return number == self->texts.count
               ? be_strings_add(&self->texts, topic->text, strlen(topic->text))
               : BE_OK;
}

static be_status add_judgement(qrels_reader *self, be_text query_id, be_text name, float gain) {
    be_judgement one = {
        be_lexicon_find(&self->query_ids, be_key_of(query_id.data, query_id.length)), 0, gain};
    BE_TRY(find_joined(&self->query_ids, &self->joined_query_ids, query_id, &one.query));
    if (one.query == BE_NOT_FOUND) {
        add_miss(&self->unknown_queries, &self->sheet.lines, query_id);
        return BE_OK;
    }
    BE_TRY(find_document(&self->names, name, &one.document));
    if (one.document == BE_NOT_FOUND) {
        add_miss(&self->unknown_documents, &self->sheet.lines, name);
        BE_TRY(be_lexicon_intern(&self->absent_documents, name.data, name.length, &one.document));
        one.document += (uint32_t)self->corpus->documents;
    } else {
        self->matches++;
        self->relevant_matches += gain > 0;
    }
    return be_buffer_append(&self->judgements, &one, sizeof one);
}

/* A header that names all three columns may have them in any order, and others beside them. */
static bool find_named_columns(const be_text *fields, size_t count, size_t *columns) {
    static const char *const NAMES[COLUMNS][4] = {{"query-id", "query_id", "qid", "topic"},
                                                  {"corpus-id", "doc_id", "docid", "docno"},
                                                  {"score", "relevance", "rel", "label"}};
    for (size_t column = 0; column < COLUMNS; column++) {
        size_t place = 0;
        while (place < count && !be_text_is_one_of(fields[place], NAMES[column], BE_COUNT(*NAMES)))
            place++;
        if (place == count)
            return false;
        columns[column] = place;
    }
    return true;
}

static size_t recognize_judgement(const be_text *cells, size_t count, void *user) {
    (void)user;
    for (size_t i = 0; i < count; i++)
        if (cells[i].length == 0)
            return find_named_columns(cells, count, (size_t[COLUMNS]){0}) ? count : 0;
    bool fits = (count == BEIR_FIELDS || count == TREC_FIELDS) &&
                be_parse_real(cells[count - 1].data, cells[count - 1].length, &(double){0});
    return fits || find_named_columns(cells, count, (size_t[COLUMNS]){0}) ? count : 0;
}

static be_status read_judgement(qrels_reader *self) {
    const be_text line = self->sheet.lines.line, *fields = self->sheet.cells;
    size_t count = self->sheet.count, *columns = self->columns;
    bool is_first = self->fields == 0;
    if (is_first && find_named_columns(fields, count, columns)) {
        self->fields = count;
        return BE_OK;
    }
    /* Beside row names, BEIR's three columns would pass for TREC's four. */
    if (is_first && be_is_row_names_heading(fields[0]) &&
        (count == BEIR_FIELDS + 1 || count == TREC_FIELDS + 1)) {
        memcpy(columns, (size_t[COLUMNS]){1, count - 2, count - 1}, sizeof self->columns);
        self->fields = count;
        be_note("%s: taking '%.*s' for a header, and column 1 for row names",
                self->sheet.lines.stream->name, BE_QUOTE(line));
        return BE_OK;
    }
    if (is_first && count == 1 && self->sheet.usual_count > 1) {
        be_note("%s: taking '%.*s' for a title", self->sheet.lines.stream->name, BE_QUOTE(line));
        return BE_OK;
    }
    if (is_first ? count != BEIR_FIELDS && count != TREC_FIELDS : count != self->fields)
        return BE_FAIL_AT(&self->sheet.lines,
                          "expected BEIR's 'query-id corpus-id score' or TREC's 'query-id 0 "
                          "document-id relevance', alike on every line, not '%.*s'",
                          BE_QUOTE(line));
    if (is_first)
        memcpy(columns, (size_t[COLUMNS]){0, count - 2, count - 1}, sizeof self->columns);
    self->fields = count;
    be_text grade = fields[columns[GAIN]];
    double gain;
    if (be_parse_real(grade.data, grade.length, &gain) && gain <= LARGEST_GAIN)
        return add_judgement(self, fields[columns[QUERY]], fields[columns[DOCUMENT]],
                             gain > 0 ? (float)gain : 0);
    if (!is_first)
        return BE_FAIL_AT(&self->sheet.lines, "'%.*s' is not a relevance, such as 0, 1 or 2",
                          BE_QUOTE(grade));
    be_note("%s: taking '%.*s' for a header", self->sheet.lines.stream->name, BE_QUOTE(line));
    return BE_OK;
}

static be_status report_misses(const qrels_reader *self, const char *queries_path) {
    const char *path = self->sheet.lines.stream->name;
    const misses *queries = &self->unknown_queries, *documents = &self->unknown_documents;
    if (self->matches == 0 && documents->count > 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s:%zu: no judgement matches: %s has no document '%s'",
                       path, documents->first_line, self->corpus->file->path, documents->first);
    if (self->matches == 0 && queries->count > 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s:%zu: no judgement matches: %s has no query '%s'", path,
                       queries->first_line, queries_path, queries->first);
    if (self->relevant_matches == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no judgement that finds a document relevant", path);
    if (queries->count > 0)
        be_note("%s: skipped %zu judgement%s with an unknown query id, such as '%s' on line %zu",
                path, queries->count, be_plural(queries->count), queries->first,
                queries->first_line);
    if (documents->count > 0)
        be_note("%s: has %zu judgement%s with an unknown document id, such as '%s' on line %zu; "
                "those documents count as never found",
                path, documents->count, be_plural(documents->count), documents->first,
                documents->first_line);
    return BE_OK;
}

static be_status read_both(qrels_reader *self, const char *queries_path, const char *qrels_path) {
    BE_TRY(be_topics_read(queries_path, true, take_topic, self));
    BE_TRY(be_corpus_index_titles(self->corpus, &self->names.index));
    BE_TRY(be_sheet_open(&self->sheet, qrels_path, recognize_judgement, NULL));
    for (;;) {
        BE_TRY(be_sheet_next(&self->sheet));
        if (!self->sheet.lines.line.data)
            return report_misses(self, queries_path);
        if (!self->sheet.looks_like_comment)
            BE_TRY(read_judgement(self));
    }
}

be_status be_judgements_read(const be_corpus *corpus, const char *queries_path,
                             const char *qrels_path, be_judgements **judgements) {
    BE_REQUIRE(judgements);
    *judgements = NULL;
    BE_REQUIRE(corpus, queries_path, qrels_path);
    qrels_reader self = {.corpus = corpus};
    be_status status = read_both(&self, queries_path, qrels_path);
    if (status == BE_OK)
        status = be_judgements_make(corpus->documents, &self.texts, self.judgements.data,
                                    self.judgements.size / sizeof(be_judgement), judgements);
    free_names(&self.names);
    be_lexicon_free(&self.joined_query_ids);
    be_lexicon_free(&self.query_ids);
    be_lexicon_free(&self.absent_documents);
    be_strings_free(&self.texts);
    be_sheet_close(&self.sheet);
    be_buffer_free(&self.judgements);
    return status;
}

/* An id names one document, and a title all that have it. */
static be_status mark_listed(const be_corpus *corpus, be_sheet *sheet, document_names *names,
                             be_lexicon *titles, bool value, bool *marks, size_t *count) {
    const be_lines *lines = &sheet->lines;
    misses unknown = {0};
    for (;;) {
        BE_TRY(be_sheet_next(sheet));
        if (!lines->line.data)
            break;
        be_text name = be_text_trim(lines->line);
        uint32_t document;
        BE_TRY(find_document(names, name, &document));
        if (document == BE_NOT_FOUND)
            BE_TRY(find_document(names, sheet->cells[0], &document));
        if (document != BE_NOT_FOUND) {
            marks[document] = value;
            ++*count;
            const char *title = be_corpus_title(corpus, document);
            uint32_t by_id;
            BE_TRY(find_id(names, sheet->cells[0], &by_id));
            bool is_id = by_id == document && strcmp(be_corpus_id(corpus, document), title) != 0;
            if (!is_id && title[0] != '\0')
                BE_TRY(be_lexicon_intern(titles, title, strlen(title), &document));
        } else if (strncmp(name.data, "# ", 2) != 0) {
            add_miss(&unknown, lines, name);
        }
    }
    for (size_t document = 0; titles->strings.count > 0 && document < corpus->documents;
         document++) {
        const char *title = be_corpus_title(corpus, document);
        if (be_lexicon_find(titles, be_key_of(title, strlen(title))) != BE_NOT_FOUND)
            marks[document] = value;
    }
    if (unknown.count > 0)
        be_note("%s: skipped %zu name%s that no document has, such as '%s' on line %zu",
                lines->stream->name, unknown.count, be_plural(unknown.count), unknown.first,
                unknown.first_line);
    return BE_OK;
}

be_status be_documents_mark(const be_corpus *corpus, const char *path, bool value, bool *marks,
                            size_t *count) {
    BE_REQUIRE(corpus, path, marks, count);
    *count = 0;
    document_names names = {0};
    be_lexicon titles = {0};
    be_sheet sheet = {.separator = '\n'};
    be_status status = be_lines_open(&sheet.lines, path);
    if (status == BE_OK)
        status = be_corpus_index_titles(corpus, &names.index);
    if (status == BE_OK)
        status = mark_listed(corpus, &sheet, &names, &titles, value, marks, count);
    be_sheet_close(&sheet);
    be_lexicon_free(&titles);
    free_names(&names);
    return status;
}
