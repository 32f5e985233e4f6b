/* Reads an input, and tells what kind it is. A square matrix stays in its file until it is needed.
 */
#include "rerank/input.h"

#include "stream/array.h"
#include "table/foreign.h"
#include "table/samples.h"

#include <math.h>

enum { ROWS_LOOKED_AT = 24 };

typedef struct reader {
    be_owned_input *made;
    be_samples_recipe table;
    const be_collection *collection;
    be_team *team;
    be_input_kind kind;
    bool ignores_lines, has_probes;
    float *rows;
} reader;

static be_status read_text_rows(void *user, be_team *team, size_t first, size_t count,
                                float *rows) {
    const be_owned_input *input = user;
    size_t width = input->shown.columns;
    return be_number_text_read(&input->text, team, first * width, count * width, width, rows);
}

static be_status read_array_rows(void *user, be_team *team, size_t first, size_t count,
                                 float *rows) {
    (void)team;
    const be_owned_input *input = user;
    size_t values = count * input->shown.columns, size = input->array_item_size;
    size_t start = input->array_start + first * input->shown.columns * size;
    if (size == sizeof *rows)
        memcpy(rows, input->file.bytes.data + start, values * size);
    for (size_t i = 0; size == sizeof(double) && i < values; i++) {
        double value;
        memcpy(&value, input->file.bytes.data + start + i * size, sizeof value);
        rows[i] = fabs(value) < 1e38 ? (float)value : NAN;
    }
    be_whole_file_release(&input->file, start, start + values * size);
    return BE_OK;
}

static void use_in_place(be_owned_input *made, size_t items,
                         be_status (*read_rows)(void *, be_team *, size_t, size_t, float *)) {
    made->shown.items = made->shown.columns = items;
    made->shown.read_rows = read_rows;
    made->shown.user = made;
}

static be_status try_array(be_owned_input *made) {
    be_stream *stream;
    be_array array;
    be_status status = be_whole_file_stream(&made->file, &stream);
    if (status == BE_OK)
        status = be_array_open(stream, &array);
    size_t start = stream ? stream->start : 0;
    be_stream_close(stream);
    if (status == BE_OK && array.kind == 'f' && array.item_size >= sizeof(float) &&
        !array.is_big_endian && !array.is_column_major && array.axes == 2 &&
        array.rows == array.columns &&
        start + array.rows * array.columns * array.item_size == made->file.bytes.size) {
        made->array_start = start;
        made->array_item_size = array.item_size;
        use_in_place(made, array.rows, read_array_rows);
    }
    return status;
}

static size_t count_lines(be_bytes bytes) {
    size_t count = 0;
    for (be_text rest = {(const char *)bytes.data, bytes.size}; rest.length > 0;)
        count += be_text_trim(be_text_take_line(&rest)).length > 0;
    return count;
}

/* Line breaks carry no meaning in a matrix, but a table of features has a row on each line. */
static be_status try_text(reader *self) {
    be_number_text *text = &self->made->text;
    BE_TRY(be_number_text_index(&self->made->text, &self->made->file, self->team));
    size_t side = (size_t)llround(sqrt((double)text->count));
    bool is_square = text->count > 0 && side * side == text->count;
    self->ignores_lines = is_square && text->on_first_line != side;
    text->has_row_on_each_line = !self->ignores_lines;
    /* With a line for each row, a first one of another length is ragged. */
    bool may_ignore_lines =
        self->ignores_lines && count_lines(self->made->file.bytes) != side && !text->has_commas &&
        self->kind != BE_INPUT_LISTS &&
        (self->kind != BE_INPUT_AUTO || (self->collection && self->collection->items == side) ||
         text->on_first_line == 1 || text->on_first_line == text->count ||
         text->count % be_max(text->on_first_line, 1) != 0);
    if (is_square && (!self->ignores_lines || may_ignore_lines))
        use_in_place(self->made, side, read_text_rows);
    else
        self->ignores_lines = false;
    return BE_OK;
}

static be_status read_table(reader *self) {
    be_owned_input *made = self->made;
    be_stream *stream;
    be_status status = be_whole_file_stream(&made->file, &stream);
    if (status != BE_OK) {
        be_stream_close(stream);
        return status;
    }
    self->table.unlabelled = true;
    /* The first list of all may well be 0, 1, 2... */
    if (self->table.header == BE_AUTO && self->made->text.count > 0 && !self->made->text.has_commas)
        self->table.header = BE_NO;
    BE_TRY(be_samples_read_stream(&self->table, stream, self->has_probes, &made->samples));
    be_whole_file_release(&made->file, 0, made->file.bytes.size);
    made->shown.items = made->samples->count;
    made->shown.columns = made->samples->features;
    made->shown.values = made->samples->values;
    if (self->kind == BE_INPUT_FEATURES || self->kind == BE_INPUT_LISTS)
        return BE_OK;
    return made->samples->kept ? be_align_columns(made) : be_drop_numbering(made);
}

static be_status fetch_rows(reader *self, size_t count, const float **rows) {
    const be_rerank_input *input = &self->made->shown;
    if ((*rows = input->values))
        return BE_OK;
    free(self->rows);
    BE_TRY(BE_NEW(self->rows, count * input->columns));
    *rows = self->rows;
    return input->read_rows(input->user, self->team, 0, count, self->rows);
}

/* In how many of the first rows each holds. */
typedef struct signs {
    size_t rows, start_with_own_number, least_on_diagonal, most_on_diagonal, zero_on_diagonal,
        are_distinct_counts;
} signs;

static signs look_at(const be_rerank_input *input, const float *rows, size_t count) {
    signs seen = {.rows = count};
    for (size_t row = 0; row < count; row++, rows += input->columns) {
        size_t below = 0, above = 0, zeros = 0, odd = 0;
        float diagonal = rows[be_min(row, input->columns - 1)];
        for (size_t i = 0; i < input->columns; i++) {
            below += rows[i] < diagonal;
            above += rows[i] > diagonal;
            zeros += rows[i] == 0;
            odd += rows[i] != floorf(rows[i]);
            for (size_t j = 0; i < 64 && j < i; j++)
                odd += rows[i] == rows[j];
        }
        seen.start_with_own_number += rows[0] == (float)row || rows[0] == (float)row + 1;
        seen.least_on_diagonal += below == 0;
        seen.most_on_diagonal += above == 0 && below > 0;
        seen.zero_on_diagonal += diagonal == 0 && below == 0 && 4 * zeros <= input->columns;
        seen.are_distinct_counts += odd == 0;
    }
    return seen;
}

static bool mostly(const signs *seen, size_t count) {
    return 4 * count >= 3 * seen->rows;
}

static be_status guess_kind(reader *self, const signs *seen) {
    const be_rerank_input *input = &self->made->shown;
    bool is_square = input->items == input->columns;
    bool is_like_distances = is_square ? mostly(seen, seen->least_on_diagonal)
                                       : seen->zero_on_diagonal == seen->rows && seen->rows > 2;
    if (is_like_distances) {
        self->kind = BE_INPUT_DISTANCES;
    } else if (mostly(seen, seen->are_distinct_counts) &&
               ((mostly(seen, seen->start_with_own_number) && input->columns > 1) ||
                (!is_square && be_are_neighbor_lists(input)))) {
        self->kind = BE_INPUT_LISTS;
    } else if (is_square) {
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: its items are not nearest to themselves, so it may not hold distances; "
                       "give --input %s",
                       input->name,
                       mostly(seen, seen->most_on_diagonal)
                           ? "similarities"
                           : "distances, similarities, lists or features");
    } else {
        self->kind = BE_INPUT_FEATURES;
        be_note("%s: taken as %zu vectors of %zu features; --input says otherwise", input->name,
                input->items, input->columns);
    }
    return BE_OK;
}

static be_status settle_kind(reader *self) {
    be_rerank_input *input = &self->made->shown;
    size_t count = be_min(be_min(input->items, input->columns), ROWS_LOOKED_AT);
    const float *rows;
    BE_TRY(fetch_rows(self, count, &rows));
    signs seen = look_at(input, rows, count);
    if (self->ignores_lines &&
        !mostly(&seen, be_max(seen.least_on_diagonal, seen.most_on_diagonal)))
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: has %zu numbers, %zu of them on line 1, which is not a whole square "
                       "matrix; if they are features, give --input features",
                       input->name, self->made->text.count, self->made->text.on_first_line);
    if (self->kind == BE_INPUT_AUTO)
        BE_TRY(guess_kind(self, &seen));
    input->kind = self->kind;
    if (self->kind == BE_INPUT_LISTS) {
        BE_TRY(fetch_rows(self, input->items, &rows));
        return be_take_numbered_lists(self->made, rows);
    }
    if (self->kind != BE_INPUT_FEATURES && input->items != input->columns)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: ends after row %zu, with %zu columns, so it is not a whole square "
                       "matrix; if it holds features, give --input features",
                       input->name, input->items, input->columns);
    if (self->kind != BE_INPUT_FEATURES)
        BE_TRY(be_mirror_triangle(self->made, self->team, rows, count));
    else
        be_warn_of_numbering(self->made);
    return be_order_by_names(self->made, self->collection);
}

static be_status read_values(reader *self) {
    be_owned_input *made = self->made;
    const be_samples_recipe *table = &self->table;
    bool is_array = be_is_array(made->file.bytes), has_names = false;
    if (!is_array)
        BE_TRY(be_refuse_foreign_table(made->file.name, made->file.bytes));
    if (!is_array && self->collection && self->collection->names &&
        (self->kind == BE_INPUT_AUTO || self->kind == BE_INPUT_LISTS))
        BE_TRY(be_starts_with_names(&made->file, self->collection, &has_names));
    if (has_names)
        return be_read_named_lists(made, self->collection);
    if (self->kind != BE_INPUT_FEATURES && table->header != BE_YES && !table->ignored_columns &&
        !table->label_column)
        BE_TRY(is_array ? try_array(made) : try_text(self));
    if (!made->shown.read_rows)
        BE_TRY(read_table(self));
    return settle_kind(self);
}

static be_status read_input(reader *self, const be_samples_recipe *table) {
    BE_TRY(be_adopt_struct(&self->table, sizeof self->table, table, "be_samples_recipe"));
    if (!self->table.path || self->kind > BE_INPUT_FEATURES)
        return BE_FAIL(BE_ERROR_ARGUMENT, "an input needs a path, and a known kind");
    BE_TRY(be_whole_file_open(&self->made->file, self->table.path));
    be_rerank_input *input = &self->made->shown;
    *input = (be_rerank_input){.size = sizeof *input, .name = self->made->file.name};
    BE_TRY(read_values(self));
    const be_collection *collection = self->collection;
    if (collection && collection->items > 0 && collection->items != input->items)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu rows, but %s has %zu items", input->name,
                       input->items, ((const be_owned_collection *)collection)->path,
                       collection->items);
    return BE_OK;
}

static be_status take_input(reader *self, const be_rerank_input *given) {
    be_rerank_input *input = &self->made->shown;
    BE_TRY(be_adopt_struct(input, sizeof *input, given, "be_rerank_input"));
    if (!input->values || input->items == 0 || input->columns == 0 ||
        input->kind > BE_INPUT_FEATURES)
        return BE_FAIL(BE_ERROR_ARGUMENT, "an input needs some values, and a known kind");
    input->name = input->name ? input->name : "the input";
    self->kind = input->kind;
    return settle_kind(self);
}

static be_status hand_over(reader *self, be_status status, be_rerank_input **input) {
    free(self->rows);
    if (status == BE_OK)
        *input = &self->made->shown;
    else
        be_rerank_input_destroy(&self->made->shown);
    return status;
}

be_status be_rerank_input_create(const be_rerank_input *given, be_team *team,
                                 be_rerank_input **input) {
    BE_REQUIRE(input);
    *input = NULL;
    reader self = {.team = team};
    BE_TRY(BE_NEW(self.made, 1));
    return hand_over(&self, take_input(&self, given), input);
}

static be_status make_input(reader self, const be_samples_recipe *table, be_rerank_input **input) {
    BE_REQUIRE(input);
    *input = NULL;
    BE_TRY(BE_NEW(self.made, 1));
    return hand_over(&self, read_input(&self, table), input);
}

be_status be_rerank_input_read(const be_samples_recipe *table, be_input_kind kind,
                               const be_collection *collection, be_team *team,
                               be_rerank_input **input) {
    return make_input((reader){.collection = collection, .team = team, .kind = kind}, table, input);
}

be_status be_read_probe_rows(const be_samples_recipe *table, be_rerank_input **input) {
    return make_input((reader){.kind = BE_INPUT_FEATURES, .has_probes = true}, table, input);
}

void be_rerank_input_destroy(be_rerank_input *input) {
    be_owned_input *self = (be_owned_input *)input;
    if (!self)
        return;
    be_whole_file_close(&self->file);
    free(self->text.firsts);
    be_samples_destroy(self->samples);
    free(self->values);
    be_buffer_free(&self->lists);
    free(self);
}
