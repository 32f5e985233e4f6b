#include "corpus/pairs.h"

#include "base/number.h"
#include "table/sheet.h"

typedef struct reader {
    be_sheet sheet;
    be_title_index *titles;
    be_numbering numbering;
    be_unknown_titles unknown;
    be_buffer *pairs;

    size_t columns[2];
    size_t header_width; /* 0: there is no header. */
    bool has_begun;      /* A row of data has been seen. */
    size_t preamble, skipped;
    char first_preamble[128], first_skipped[128];
} reader;

/* BE_NOT_FOUND for a cell that names nothing; BE_NOT_FOUND - 1 for a number out of range. */
static be_status resolve(const reader *self, be_text cell, uint32_t *document) {
    if (self->numbering == BE_UNNUMBERED)
        return be_title_index_find(self->titles, cell, document);
    uint64_t number;
    *document = BE_NOT_FOUND;
    if (be_parse_count(cell.data, cell.length, &number)) {
        number -= self->numbering == BE_FROM_ONE;
        *document =
            number < self->titles->exact.strings.count ? (uint32_t)number : BE_NOT_FOUND - 1;
    }
    return BE_OK;
}

static size_t count_known(const be_text *cells, size_t count, void *user) {
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t document;
        known += resolve(user, cells[i], &document) == BE_OK && document != BE_NOT_FOUND;
    }
    return known;
}

/* Known names make a header even where they are titles too, as "source" and "target" may well be.
 */
static bool take_header(reader *self) {
    static const char *const SOURCES[] = {"source",    "from",        "src",
                                          "query",     "linksource",  "source_title",
                                          "source_id", "source title"};
    static const char *const TARGETS[] = {"target",     "to",           "dst",       "document",
                                          "linktarget", "target_title", "target_id", "target title",
                                          "dest",       "destination",  "doc"};
    const be_sheet *sheet = &self->sheet;
    size_t source = SIZE_MAX, target = SIZE_MAX;
    for (size_t i = sheet->count; i-- > 0;) {
        if (be_text_is_one_of(sheet->cells[i], SOURCES, BE_COUNT(SOURCES)))
            source = i;
        if (be_text_is_one_of(sheet->cells[i], TARGETS, BE_COUNT(TARGETS)))
            target = i;
    }
    /* Split at blanks, a title such as "Links from here to there" would pass for a header. */
    if (source == SIZE_MAX || target == SIZE_MAX || sheet->looks_like_comment ||
        (sheet->separator == ' ' && sheet->count > 3))
        return false;
    self->columns[0] = source;
    self->columns[1] = target;
    self->header_width = sheet->count;
    return true;
}

static be_status check_width(const reader *self) {
    const be_sheet *sheet = &self->sheet;
    if (sheet->count <= be_max(self->columns[0], self->columns[1]) ||
        sheet->cells[self->columns[0]].length == 0 || sheet->cells[self->columns[1]].length == 0)
        return BE_FAIL_AT(&sheet->lines, "expected two documents, not '%.*s'",
                          BE_QUOTE(sheet->lines.line));
    bool ends_in_comment = sheet->count > 2 && sheet->cells[2].length > 0 &&
                           sheet->cells[2].data[0] == '#' && self->header_width <= 2;
    if (sheet->count > be_max(self->header_width, 2) && !ends_in_comment)
        return BE_FAIL_AT(
            &sheet->lines,
            "has %zu columns, not %zu; quote a title that holds the separator, or head "
            "the two columns to use 'source' and 'target'",
            sheet->count, be_max(self->header_width, 2));
    return BE_OK;
}

static be_status refuse_or_skip(reader *self, be_text cell) {
    const be_lines *lines = &self->sheet.lines;
    if (self->numbering != BE_UNNUMBERED)
        return BE_FAIL_AT(lines, "'%.*s' is not a row number from %d to %zu (see --link-base)",
                          BE_QUOTE(cell), self->numbering == BE_FROM_ONE,
                          self->titles->exact.strings.count - (self->numbering == BE_FROM_ZERO));
    if (self->unknown == BE_UNKNOWN_FAILS)
        return BE_FAIL_AT(lines, "no document has the title '%.*s'", BE_QUOTE(cell));
    if (self->skipped++ == 0)
        be_format(self->first_skipped, sizeof self->first_skipped, "line %zu, '%.*s'",
                  lines->number, BE_QUOTE(cell));
    return BE_OK;
}

static be_status take_pair(reader *self) {
    BE_TRY(check_width(self));
    uint32_t ends[2];
    for (size_t end = 0; end < 2; end++) {
        be_text cell = self->sheet.cells[self->columns[end]];
        BE_TRY(resolve(self, cell, &ends[end]));
        if (ends[end] >= BE_NOT_FOUND - 1)
            return refuse_or_skip(self, cell);
    }
    return be_buffer_append(self->pairs, &(be_link){ends[0], ends[1]}, sizeof(be_link));
}

static be_status take_row(reader *self) {
    const be_sheet *sheet = &self->sheet;
    if (sheet->looks_like_comment && (sheet->count != be_max(self->header_width, 2) ||
                                      count_known(sheet->cells, sheet->count, self) < 2))
        return BE_OK;
    if (self->has_begun)
        return take_pair(self);
    if (take_header(self)) {
        self->has_begun = true;
        return BE_OK;
    }
    if (sheet->count > 1 && count_known(sheet->cells, sheet->count, self) > 0) {
        self->has_begun = true;
        return take_pair(self);
    }
    if (self->preamble++ == 0)
        be_format(self->first_preamble, sizeof self->first_preamble, "line %zu, '%.*s'",
                  sheet->lines.number, BE_QUOTE(sheet->lines.line));
    return BE_OK;
}

static be_status report(const reader *self) {
    const char *name = self->sheet.lines.stream->name;
    if (self->pairs->size == 0 && self->preamble + self->skipped == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is empty: expected two titles on each line", name);
    if (self->pairs->size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: no line names two of the corpus's documents (%s)%s",
                       name, self->skipped ? self->first_skipped : self->first_preamble,
                       self->numbering == BE_UNNUMBERED
                           ? "; if they are row numbers, give --link-base 0 or 1"
                           : "");
    if (self->preamble > 0)
        be_note("%s: skipped %zu opening line%s with no pair of known titles (%s)", name,
                self->preamble, be_plural(self->preamble), self->first_preamble);
    if (self->skipped > 0)
        be_note("%s: skipped %zu link%s with an unknown title (the first is on %s)", name,
                self->skipped, be_plural(self->skipped), self->first_skipped);
    return BE_OK;
}

static be_status read_rows(reader *self) {
    BE_TRY(be_sheet_begin(&self->sheet, count_known, self));
    for (;;) {
        BE_TRY(be_sheet_next(&self->sheet));
        if (self->sheet.count == 0)
            return report(self);
        BE_TRY(take_row(self));
    }
}

be_status be_read_pairs(be_stream *stream, be_title_index *titles, be_numbering numbering,
                        be_unknown_titles unknown, be_buffer *pairs) {
    reader self = {.sheet.lines.stream = stream,
                   .titles = titles,
                   .numbering = numbering,
                   .unknown = unknown,
                   .pairs = pairs,
                   .columns = {0, 1}};
    be_status status = read_rows(&self);
    be_sheet_close(&self.sheet);
    return status;
}
