#include "corpus/pairs.h"

#include "base/number.h"
#include "table/sheet.h"

#include <string.h>

typedef struct reader {
    be_sheet sheet;
    be_title_index *titles;
    be_numbering numbering;
    be_unknown_titles unknown;
    be_buffer *pairs;

    /* A name may be one document's title and another's id. The whole file settles which it means,
     * so `pairs` takes titles first, and this takes ids first. */
    be_buffer pairs_by_id, name;
    size_t known_titles, known_ids, ambiguous;
    bool header_names_ids;

    size_t columns[2];
    size_t header_width; /* 0: there is no header. */
    bool has_begun;      /* A row of data has been seen. */
    size_t preamble, skipped;
    char first_preamble[128], first_skipped[128];
} reader;

/* Our own lists escape the first character of a name that would start a quote, a comment or a
 * formula. */
static be_status find_id(reader *self, be_text cell, uint32_t *document) {
    *document = be_title_index_find_id(self->titles, cell);
    for (const char *c = BE_ESCAPED_STARTS;
         *c && *document == BE_NOT_FOUND && cell.length >= 3 && cell.data[0] == '%'; c++) {
        char escape[4];
        be_format(escape, sizeof escape, "%%%02X", (unsigned)*c);
        if (memcmp(cell.data, escape, 3) != 0)
            continue;
        self->name.size = 0;
        BE_TRY(be_buffer_append(&self->name, c, 1));
        BE_TRY(be_buffer_append(&self->name, cell.data + 3, cell.length - 3));
        *document =
            be_title_index_find_id(self->titles, (be_text){self->name.data, self->name.size});
    }
    return BE_OK;
}

typedef struct meanings {
    uint32_t by_title, by_id;
} meanings;

/* BE_NOT_FOUND for a cell that names nothing; BE_NOT_FOUND - 1 for a number out of range. */
static be_status resolve(reader *self, be_text cell, meanings *found) {
    *found = (meanings){BE_NOT_FOUND, BE_NOT_FOUND};
    if (self->numbering == BE_UNNUMBERED) {
        BE_TRY(be_title_index_find(self->titles, cell, &found->by_title));
        return find_id(self, cell, &found->by_id);
    }
    uint64_t number;
    if (be_parse_whole(cell, &number)) {
        number -= self->numbering == BE_FROM_ONE;
        found->by_title =
            number < self->titles->exact.strings.count ? (uint32_t)number : BE_NOT_FOUND - 1;
    }
    return BE_OK;
}

static uint32_t first_found(uint32_t preferred, uint32_t other) {
    return preferred != BE_NOT_FOUND ? preferred : other;
}

static size_t count_known(const be_text *cells, size_t count, void *user) {
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        meanings found;
        known += resolve(user, cells[i], &found) == BE_OK &&
                 first_found(found.by_title, found.by_id) != BE_NOT_FOUND;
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
    /* pandas and R number columns that have no names, and put nothing above the row names. */
    if (sheet->count == 3 && sheet->cells[0].length == 0 &&
        ((be_text_is(sheet->cells[1], "0") && be_text_is(sheet->cells[2], "1")) ||
         (be_text_is(sheet->cells[1], "v1") && be_text_is(sheet->cells[2], "v2")))) {
        source = 1;
        target = 2;
    }
    /* Split at blanks, a title such as "Links from here to there" would pass for a header. */
    if (source == SIZE_MAX || target == SIZE_MAX || sheet->looks_like_comment ||
        (sheet->separator == ' ' && sheet->count > 3))
        return false;
    self->columns[0] = source;
    self->columns[1] = target;
    self->sheet.cells_span_lines = true;
    self->header_width = sheet->count;
    self->header_names_ids = be_text_is(sheet->cells[source], "source_id");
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

static bool has_ids(const reader *self) {
    return self->numbering == BE_UNNUMBERED && self->titles->ids.strings.count > 0;
}

static const char *what_names(const reader *self) {
    return has_ids(self) ? "title or id" : "title";
}

static be_status refuse_or_skip(reader *self, be_text cell) {
    const be_lines *lines = &self->sheet.lines;
    if (self->numbering != BE_UNNUMBERED)
        return BE_FAIL_AT(lines, "'%.*s' is not a row number from %d to %zu (see --link-base)",
                          BE_QUOTE(cell), self->numbering == BE_FROM_ONE,
                          self->titles->exact.strings.count - (self->numbering == BE_FROM_ZERO));
    if (self->unknown == BE_UNKNOWN_FAILS)
        return BE_FAIL_AT(lines, "no document has the %s '%.*s'", what_names(self), BE_QUOTE(cell));
    if (self->skipped++ == 0)
        be_format(self->first_skipped, sizeof self->first_skipped, "line %zu, '%.*s'",
                  lines->number, BE_QUOTE(cell));
    return BE_OK;
}

static be_status take_pair(reader *self) {
    BE_TRY(check_width(self));
    uint32_t ends[2], id_ends[2];
    for (size_t end = 0; end < 2; end++) {
        be_text cell = self->sheet.cells[self->columns[end]];
        meanings found;
        BE_TRY(resolve(self, cell, &found));
        ends[end] = first_found(found.by_title, found.by_id);
        id_ends[end] = first_found(found.by_id, found.by_title);
        if (ends[end] >= BE_NOT_FOUND - 1)
            return refuse_or_skip(self, cell);
        self->known_titles += found.by_title != BE_NOT_FOUND;
        self->known_ids += found.by_id != BE_NOT_FOUND;
        self->ambiguous += ends[end] != id_ends[end];
    }
    if (has_ids(self))
        BE_TRY(be_buffer_append(&self->pairs_by_id, &(be_link){id_ends[0], id_ends[1]},
                                sizeof(be_link)));
    return be_buffer_append(self->pairs, &(be_link){ends[0], ends[1]}, sizeof(be_link));
}

/* A file means whichever of the two it has more of. Its header settles a tie. */
static void settle_meaning(const reader *self) {
    if (self->ambiguous == 0 || self->pairs_by_id.size == 0)
        return;
    bool is_tie = self->known_ids == self->known_titles;
    bool means_ids = is_tie ? self->header_names_ids : self->known_ids > self->known_titles;
    if (means_ids)
        memcpy(be_buffer_end(self->pairs) - self->pairs_by_id.size, self->pairs_by_id.data,
               self->pairs_by_id.size);
    if (!means_ids || !self->header_names_ids)
        be_note("%s: %zu name%s one document's title and another's id, and %s taken as %s%s",
                self->sheet.lines.stream->name, self->ambiguous,
                self->ambiguous == 1 ? " is" : "s are", self->ambiguous == 1 ? "was" : "were",
                means_ids ? "the id" : "the title",
                is_tie ? "; the header 'source_id target_id' says otherwise" : "");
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
        be_note("%s: skipped %zu link%s with an unknown %s (the first is on %s)", name,
                self->skipped, be_plural(self->skipped), what_names(self), self->first_skipped);
    settle_meaning(self);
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
    be_buffer_free(&self.pairs_by_id);
    be_buffer_free(&self.name);
    return status;
}
