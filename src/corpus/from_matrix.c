/* Drafts a corpus from ready TF-IDF vectors. Entries may come in any order, so they are spilled as
 * they come and then dealt out by row. */
#include "base/number.h"
#include "corpus/corpus.h"
#include "corpus/draft.h"
#include "corpus/name_list.h"
#include "corpus/word_list.h"
#include "table/sparse.h"

#include <string.h>
#include <sys/mman.h>

/* Every row and column costs memory, so a tiny file may not claim millions of empty ones. */
enum { ENTRIES_A_READ = 4096, MOST_EMPTY = 1 << 20 };

typedef struct importer {
    be_draft *draft;
    be_lines lines;
    be_spill entries;
    be_sparse_shape shape;
    be_buffer row_lengths; /* Of uint32_t. */
    be_word_list list;
    be_strings titles, ids;
    be_buffer title, id, word;
    size_t columns;
} importer;

static be_status cover_rows(importer *self, size_t rows) {
    while (self->row_lengths.size < rows * sizeof(uint32_t))
        BE_TRY(be_buffer_append(&self->row_lengths, &(uint32_t){0}, sizeof(uint32_t)));
    return BE_OK;
}

static be_status take_entry(void *user, const be_lines *lines, be_sparse_entry entry) {
    importer *self = user;
    if (entry.value < 0)
        return BE_FAIL_AT(lines, "the weight %g is negative, as none in TF-IDF is",
                          (double)entry.value);
    if (entry.value == 0)
        return BE_OK;
    BE_TRY(cover_rows(self, (size_t)entry.row + 1));
    if (++((uint32_t *)self->row_lengths.data)[entry.row] > BE_MAX_SPARSE_COLUMNS)
        return BE_FAIL_AT(lines, "the row has more than %d entries", BE_MAX_SPARSE_COLUMNS);
    return be_spill_append(&self->entries, &entry, sizeof entry);
}

static be_status read_matrix(importer *self) {
    be_draft *draft = self->draft;
    be_numbering numbering = draft->recipe->column_numbering;
    const char *name = self->lines.stream->name;
    be_sparse_sink sink = {.entry = take_entry, .user = self};
    be_bytes head;
    BE_TRY(be_stream_peek(self->lines.stream, BE_STREAM_WINDOW, &head));
    bool is_market = be_is_matrix_market(head);
    draft->source = is_market ? "Matrix Market" : "SVMlight";
    if (is_market && numbering != BE_UNNUMBERED)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--column-base applies to SVMlight, not Matrix Market");
    BE_TRY(be_spill_open(&self->entries, draft->path));
    BE_TRY(
        (is_market ? be_read_matrix_market : be_read_svmlight)(&self->lines, &sink, &self->shape));
    if (self->entries.size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: the matrix has no entries", name);
    if (numbering == BE_FROM_ONE && self->shape.first_column == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: counts its columns from 0, but --column-base is 1",
                       name);
    if (numbering == BE_FROM_ZERO)
        self->shape.first_column = 0;
    self->columns = self->shape.columns - self->shape.first_column;
    size_t entries = self->entries.size / sizeof(be_sparse_entry);
    if (self->shape.rows > entries + MOST_EMPTY ||
        self->columns > be_max(entries, self->list.count) + MOST_EMPTY)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: is %zu x %zu, which leaves over the limit of %d rows or columns empty; "
                       "number them without the gaps",
                       name, self->shape.rows, self->columns, MOST_EMPTY);
    BE_TRY(cover_rows(self, self->shape.rows));
    return be_spill_flush(&self->entries);
}

static be_status check_word_list(importer *self) {
    const char *path = self->draft->recipe->words;
    /* SVMlight does not say how many columns there are, and the last ones may be unused. */
    bool may_have_more = strcmp(self->draft->source, "SVMlight") == 0;
    if (path)
        be_word_list_fit(&self->list, path, self->columns, may_have_more);
    if (path &&
        (self->list.count < self->columns || (self->list.count > self->columns && !may_have_more)))
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu words, but the matrix has %zu columns", path,
                       self->list.count, self->columns);
    if (path)
        self->columns = self->list.count;
    return BE_OK;
}

static be_status name_column(importer *self, size_t column) {
    be_draft *draft = self->draft;
    if (!draft->has_words) {
        char name[32];
        return be_lexicon_append(&draft->columns, name,
                                 be_format(name, sizeof name, "#%zu", column + 1));
    }
    const be_listed_word *listed = self->list.columns.data;
    be_text word = be_text_of(be_strings_get(&self->list.texts, listed[column].text - 1));
    if (draft->rules->folding == BE_FOLD_PLAIN) /* As the list has been folded already. */
        return be_lexicon_append(&draft->columns, word.data, word.length);
    BE_TRY(be_fold_by(draft->rules->folding, word.data, word.length, &self->word));
    return be_lexicon_append(&draft->columns, self->word.data, self->word.size);
}

static be_status name_columns(importer *self) {
    be_draft *draft = self->draft;
    BE_TRY(BE_NEW(draft->numberings[0].map, self->columns));
    draft->numberings[0].count = self->columns;
    for (uint32_t column = 0; column < self->columns; column++) {
        draft->numberings[0].map[column] = column;
        BE_TRY(name_column(self, column));
        BE_TRY(be_buffer_append(&draft->amounts, &(uint64_t){0}, sizeof(uint64_t)));
    }
    return BE_OK;
}

static be_status deal_entries(importer *self, be_term *terms) {
    be_draft_document *documents = self->draft->documents.data;
    be_sparse_entry entries[ENTRIES_A_READ];
    for (size_t done = 0; done < self->entries.size; done += sizeof entries) {
        size_t size = be_min(sizeof entries, self->entries.size - done);
        BE_TRY(be_spill_read(&self->entries, done, entries, size));
        for (size_t i = 0; i < size / sizeof *entries; i++) {
            be_draft_document *row = &documents[entries[i].row];
            uint32_t column = entries[i].column - (uint32_t)self->shape.first_column;
            terms[row->offset / sizeof *terms + row->length++] =
                (be_term){column, entries[i].value};
            ((uint64_t *)self->draft->amounts.data)[column]++;
        }
    }
    return BE_OK;
}

static be_status group_by_row(importer *self) {
    be_draft *draft = self->draft;
    size_t size = 0;
    for (size_t row = 0; row < self->shape.rows; row++) {
        be_draft_document document = {.offset = size};
        BE_TRY(be_buffer_append(&draft->documents, &document, sizeof document));
        size += ((uint32_t *)self->row_lengths.data)[row] * sizeof(be_term);
    }
    void *terms;
    BE_TRY(be_spill_map(&draft->terms, size, &terms));
    be_status status = deal_entries(self, terms);
    munmap(terms, size);
    be_spill_close(&self->entries);
    return status;
}

static be_status choose_words(importer *self, be_team *team) {
    be_draft *draft = self->draft;
    const be_listed_word *listed = self->list.columns.data;
    size_t population = self->list.population ? self->list.population : self->shape.rows;
    for (size_t column = 0; column < self->list.count; column++) {
        if (listed[column].frequency > 0)
            ((uint64_t *)draft->amounts.data)[column] = listed[column].frequency;
        if (!self->list.population)
            population = be_max(population, listed[column].frequency);
    }
    draft->own_vocabulary.population = population;
    return be_draft_choose_terms(draft, team);
}

static be_status name_rows(importer *self) {
    const be_corpus_recipe *recipe = self->draft->recipe;
    size_t rows = self->shape.rows;
    if (recipe->ids)
        BE_TRY(be_read_name_list(recipe->ids, BE_IDS, rows, &self->ids));
    if (recipe->titles)
        BE_TRY(be_read_name_list(recipe->titles, recipe->ids ? BE_TITLES_OR_BLANKS : BE_TITLES,
                                 rows, &self->titles));
    for (size_t row = 0; row < rows; row++) {
        char number[32];
        be_format(number, sizeof number, "%zu", row + (recipe->link_numbering != BE_FROM_ZERO));
        const char *id = recipe->ids ? be_strings_get(&self->ids, row) : "";
        const char *untitled = recipe->ids ? id : number;
        BE_TRY(be_draft_add_names(self->draft,
                                  recipe->titles ? be_strings_get(&self->titles, row) : untitled,
                                  id, !recipe->titles));
    }
    return BE_OK;
}

static be_status read_files(importer *self) {
    const be_corpus_recipe *recipe = self->draft->recipe;
    if (recipe->links && !recipe->titles && !recipe->ids && recipe->link_numbering == BE_UNNUMBERED)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the matrix's rows have no titles for --links to name: "
                                          "give --titles, or --link-base 0 or 1 for row numbers");
    if (recipe->vocabulary_from && recipe->vocabulary_from->has_words != (recipe->words != NULL))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--vocabulary-from matches columns by word, so both "
                                          "corpora need --words, or neither");
    self->draft->has_words = recipe->words != NULL;
    if (recipe->words)
        BE_TRY(be_read_word_list(recipe->words, &self->list));
    BE_TRY(read_matrix(self));
    BE_TRY(name_rows(self));
    BE_TRY(check_word_list(self));
    be_note(
        "read %zu rows and %zu columns of %s, with %zu weights and columns from %zu; language: %s",
        self->shape.rows, self->columns, self->draft->source,
        (size_t)(self->entries.size / sizeof(be_sparse_entry)),
        strcmp(self->draft->source, "SVMlight") == 0 ? self->shape.first_column : 1,
        be_term_rules_language(self->draft->rules));
    return BE_OK;
}

/* be_corpus_create has checked every entry, so take_entry has no line to complain of. */
static be_status read_arrays(importer *self) {
    be_draft *draft = self->draft;
    const be_corpus_arrays *arrays = draft->arrays;
    draft->source = "CSR matrix";
    draft->has_words = arrays->words != NULL;
    self->shape.rows = arrays->documents;
    self->columns = arrays->columns;
    if (arrays->words)
        BE_TRY(be_copy_word_list(arrays->words, arrays->columns, &self->list));
    BE_TRY(be_spill_open(&self->entries, draft->path));
    for (uint32_t row = 0; row < arrays->documents; row++) {
        BE_TRY(be_draft_names_of(arrays, row, &self->title, &self->id));
        BE_TRY(be_draft_add_names(draft, self->title.data, self->id.data, !arrays->titles));
        for (size_t i = arrays->starts[row]; i < arrays->starts[row + 1]; i++)
            BE_TRY(take_entry(self, NULL,
                              (be_sparse_entry){row, arrays->indices[i], arrays->values[i]}));
    }
    if (self->entries.size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "the matrix has no entries");
    BE_TRY(cover_rows(self, self->shape.rows));
    return be_spill_flush(&self->entries);
}

static be_status import(importer *self, be_team *team) {
    /* Whoever made the matrix chose its words, so they stay as they are unless the user says. */
    BE_TRY(be_draft_settle_rules(self->draft, NULL));
    BE_TRY(self->draft->arrays ? read_arrays(self) : read_files(self));
    self->draft->articles = self->shape.rows;
    BE_TRY(name_columns(self));
    BE_TRY(group_by_row(self));
    return choose_words(self, team);
}

be_status be_draft_from_matrix(be_draft *draft, be_stream *first, be_team *team) {
    importer self = {.draft = draft, .lines.stream = first};
    be_status status = import(&self, team);
    be_lines_close(&self.lines);
    be_spill_close(&self.entries);
    be_buffer_free(&self.row_lengths);
    be_word_list_free(&self.list);
    be_strings_free(&self.titles);
    be_strings_free(&self.ids);
    be_buffer_free(&self.title);
    be_buffer_free(&self.id);
    be_buffer_free(&self.word);
    return status;
}
