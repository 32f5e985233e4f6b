/* Decides which column of a table is the label, and which holds each feature. */
#include "base/number.h"
#include "table/samples.h"

#include <string.h>
#include <utf8proc.h>

typedef struct assignment {
    const be_samples_recipe *recipe;
    const be_text *names;
    size_t width;
    be_lexicon exact, folded;
    bool *is_taken;
} assignment;

static be_status fold(be_text name, char **folded) {
    utf8proc_ssize_t length =
        utf8proc_map((const uint8_t *)name.data, (utf8proc_ssize_t)name.length, (uint8_t **)folded,
                     UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE);
    if (length < 0 && !(*folded = strndup(name.data, name.length)))
        return be_fail_memory();
    return BE_OK;
}

static be_status index_names(assignment *self) {
    for (size_t column = 0; self->names && column < self->width; column++) {
        char *folded;
        BE_TRY(
            be_lexicon_append(&self->exact, self->names[column].data, self->names[column].length));
        BE_TRY(fold(self->names[column], &folded));
        be_status status = be_lexicon_append(&self->folded, folded, strlen(folded));
        free(folded);
        BE_TRY(status);
    }
    return BE_OK;
}

/* The table's width if no column has the name. */
static size_t find_name(const assignment *self, be_text name) {
    uint32_t column = be_lexicon_find(&self->exact, be_key_of(name.data, name.length));
    char *folded;
    if (column == BE_NOT_FOUND && fold(name, &folded) == BE_OK) {
        column = be_lexicon_find(&self->folded, be_key_of(folded, strlen(folded)));
        free(folded);
    }
    return be_min(column, self->width);
}

static be_status find_option(const assignment *self, const char *option, be_text name,
                             size_t *column) {
    uint64_t number;
    *column = find_name(self, name);
    if (*column == self->width && be_parse_count(name.data, name.length, &number) && number > 0)
        *column = be_min(number - 1, self->width);
    return *column < self->width
               ? BE_OK
               : BE_FAIL(BE_ERROR_INPUT, "--%s names '%.*s', which is none of the %zu columns",
                         option, BE_QUOTE(name), self->width);
}

static be_status set_aside_ignored(assignment *self) {
    for (const char *list = self->recipe->ignored_columns; list && *list;) {
        size_t length = strcspn(list, ","), column;
        BE_TRY(find_option(self, "ignore-columns", be_text_trim((be_text){list, length}), &column));
        self->is_taken[column] = true;
        list += length + (list[length] == ',');
    }
    if (self->names && !self->is_taken[0] &&
        (self->names[0].length == 0 || be_text_is(self->names[0], "unnamed: 0"))) {
        be_note("%s: ignoring the first column, which has no name: it is taken for row names",
                self->recipe->path);
        self->is_taken[0] = true;
    }
    return BE_OK;
}

static size_t count_free(const assignment *self) {
    size_t count = 0;
    for (size_t column = 0; column < self->width; column++)
        count += !self->is_taken[column];
    return count;
}

static size_t last_free(const assignment *self) {
    for (size_t column = self->width; column-- > 0;)
        if (!self->is_taken[column])
            return column;
    return self->width;
}

static size_t find_named_label(const assignment *self) {
    const be_samples *like = self->recipe->like;
    const char *names[] = {like ? like->label_name : NULL, "label", "class"};
    for (size_t i = 0; i < BE_COUNT(names); i++) {
        size_t column = names[i] ? find_name(self, be_text_of(names[i])) : self->width;
        if (column < self->width && !self->is_taken[column])
            return column;
    }
    return self->width;
}

static be_status match_by_name(assignment *self, size_t *features) {
    const be_samples *like = self->recipe->like;
    for (size_t feature = 0, next = 0; feature < like->features; feature++) {
        be_text name = be_text_of(like->feature_names[feature]);
        /* The next column comes first, so that repeated names match in order. */
        bool is_next = next < self->width && !self->is_taken[next] &&
                       strcmp(be_strings_get(&self->exact.strings, next), name.data) == 0;
        size_t column = is_next ? next : find_name(self, name);
        if (column == self->width || self->is_taken[column])
            return BE_FAIL(BE_ERROR_INPUT,
                           "no column is named '%.*s', as feature %zu of %zu was in "
                           "training",
                           BE_QUOTE(name), feature + 1, like->features);
        self->is_taken[column] = true;
        features[feature] = column;
        next = column + 1;
    }
    return BE_OK;
}

/* Chooses the label's column when no name says which it is. */
static size_t guess_label(const assignment *self, bool is_matched) {
    const be_samples_recipe *recipe = self->recipe;
    const be_samples *like = recipe->like;
    bool is_needed = !recipe->labels && !recipe->unlabelled;
    if (!like || is_matched)
        return is_needed ? last_free(self) : self->width;
    if (count_free(self) != like->features + 1)
        return self->width;
    size_t as_before = like->label_column - 1;
    return as_before < self->width && !self->is_taken[as_before] ? as_before : last_free(self);
}

static be_status take_rest(assignment *self, be_owned_samples *samples, be_columns *columns) {
    const be_samples *like = self->recipe->like;
    size_t count = 0;
    for (size_t column = 0; column < self->width; column++)
        if (!self->is_taken[column])
            columns->features[count++] = column;
    if (like && count != like->features)
        return BE_FAIL(BE_ERROR_INPUT, "has %zu columns, but training had %zu features and a label",
                       self->width, like->features);
    if (count == 0 || count > BE_MAX_FEATURES)
        return BE_FAIL(BE_ERROR_INPUT, "has %zu columns of features; 1 to %d can be used", count,
                       BE_MAX_FEATURES);
    if (like)
        return BE_OK;
    samples->shown.features = count;
    samples->shown.label_column = columns->label < self->width ? columns->label + 1 : 0;
    for (size_t i = 0; self->names && i < count; i++) {
        be_text name = self->names[columns->features[i]];
        BE_TRY(be_strings_add(&samples->feature_names, name.data, name.length));
    }
    if (!self->names || columns->label == self->width)
        return BE_OK;
    return be_buffer_append(&samples->label_name, self->names[columns->label].data,
                            self->names[columns->label].length);
}

static be_status assign(assignment *self, be_owned_samples *samples, be_columns *columns) {
    const be_samples_recipe *recipe = self->recipe;
    bool is_matched = self->names && recipe->like && recipe->like->feature_names;
    BE_TRY(BE_NEW(self->is_taken, self->width + 1));
    BE_TRY(BE_NEW(columns->features, be_max(self->width, samples->shown.features)));
    BE_TRY(index_names(self));
    BE_TRY(set_aside_ignored(self));
    if (is_matched)
        BE_TRY(match_by_name(self, columns->features));
    if (recipe->label_column)
        BE_TRY(
            find_option(self, "label-column", be_text_of(recipe->label_column), &columns->label));
    else if ((columns->label = find_named_label(self)) == self->width)
        columns->label = guess_label(self, is_matched);
    self->is_taken[columns->label] = true;
    if (!is_matched)
        BE_TRY(take_rest(self, samples, columns));
    else if (count_free(self) > 0)
        be_note("%s: ignoring %zu column%s that training did not have, such as '%.*s'",
                recipe->path, count_free(self), be_plural(count_free(self)),
                BE_QUOTE(self->names[last_free(self)]));
    if (columns->label == self->width && !recipe->labels && !recipe->unlabelled)
        return BE_FAIL(BE_ERROR_INPUT,
                       "has %zu columns, which leaves none for the label; give "
                       "--labels FILE",
                       self->width);
    if (recipe->labels || recipe->unlabelled)
        columns->label = self->width;
    return BE_OK;
}

be_status be_columns_assign(const be_samples_recipe *recipe, const be_text *names, size_t width,
                            be_owned_samples *samples, be_columns *columns) {
    assignment self = {.recipe = recipe, .names = names, .width = width};
    *columns = (be_columns){.width = width};
    be_status status = assign(&self, samples, columns);
    be_lexicon_free(&self.exact);
    be_lexicon_free(&self.folded);
    free(self.is_taken);
    return status;
}
