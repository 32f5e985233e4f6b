/* Reads probes, and their classes. */
#include "rerank/input.h"

#include "stream/array.h"

/* Matches the probes' columns by name, where both they and `names` have any in common. */
static be_status match_columns(be_owned_input *probes, const char *const *names,
                               const char *owner) {
    if (!names || !probes->samples || !probes->samples->feature_names)
        return BE_OK;
    be_lexicon wanted = {0};
    be_status status = BE_OK;
    for (size_t i = 0; status == BE_OK && i < probes->shown.columns; i++)
        status = be_lexicon_append(&wanted, names[i], strlen(names[i]));
    if (status == BE_OK)
        status = be_order_columns(probes, &wanted, owner);
    be_lexicon_free(&wanted);
    return status;
}

static be_status settle_kind(be_owned_input *probes, const be_owned_input *input,
                             const be_collection *collection) {
    be_rerank_input *shown = &probes->shown;
    const be_rerank_input *known = &input->shown;
    bool has_features = known->kind == BE_INPUT_FEATURES;
    /* An array with one axis is read as a column, but is one probe. */
    if (be_is_array(probes->file.bytes) && shown->columns == 1 && known->columns > 1 &&
        shown->items == (has_features ? known->columns : known->items)) {
        shown->columns = shown->items;
        shown->items = 1;
    }
    if (has_features && shown->columns == known->columns)
        return match_columns(probes, input->samples ? input->samples->feature_names : NULL,
                             known->name);
    if (has_features && shown->columns != known->items)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: has %zu column%s, but a probe needs the %zu feature%s of %s, or a "
                       "distance to each of its %zu items",
                       shown->name, shown->columns, be_plural(shown->columns), known->columns,
                       be_plural(known->columns), known->name, known->items);
    bool has_similarities = known->kind == BE_INPUT_SIMILARITIES;
    if (shown->columns != known->items)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: has %zu column%s, but a probe needs a row with its %s to each of the "
                       "%zu items of %s",
                       shown->name, shown->columns, be_plural(shown->columns),
                       has_similarities ? "similarity" : "distance", known->items, known->name);
    if (has_features)
        be_note("%s: has a column for each item of %s, so it is taken as distances", shown->name,
                known->name);
    shown->kind = has_similarities ? BE_INPUT_SIMILARITIES : BE_INPUT_DISTANCES;
    if (collection && collection->names && collection->items == known->items)
        return match_columns(probes, collection->names, "the items' names");
    return match_columns(probes, input->samples && !has_features ? input->samples->kept : NULL,
                         known->name);
}

be_status be_probes_read(const be_samples_recipe *table, const be_rerank_input *input,
                         const be_collection *collection, be_rerank_input **probes) {
    BE_REQUIRE(probes);
    *probes = NULL;
    BE_REQUIRE(input);
    BE_TRY(be_read_probe_rows(table, probes));
    be_status status =
        settle_kind((be_owned_input *)*probes, (const be_owned_input *)input, collection);
    if (status != BE_OK) {
        be_rerank_input_destroy(*probes);
        *probes = NULL;
    }
    return status;
}

be_status be_probe_classes_read(const char *path, const be_rerank_input *probes,
                                const be_collection *collection, be_collection **result) {
    BE_REQUIRE(result);
    *result = NULL;
    BE_REQUIRE(path, probes, collection);
    const be_samples *table = ((const be_owned_input *)probes)->samples;
    bool has_names = table && table->kept && !be_are_row_numbers(table->kept, probes->items);
    BE_TRY(be_collection_read_classes(path, probes->name, has_names ? table->kept : NULL,
                                      has_names ? probes->items : 0, result));
    if ((*result)->items != probes->items) {
        be_status status = BE_FAIL(BE_ERROR_INPUT, "%s: has %zu classes, but %s has %zu probes",
                                   path, (*result)->items, probes->name, probes->items);
        be_collection_destroy(*result);
        *result = NULL;
        return status;
    }
    const be_labels *own = &((be_owned_collection *)*result)->labels,
                    *known = &((const be_owned_collection *)collection)->labels;
    uint32_t *classes = own->numbers.data;
    for (size_t i = 0; i < be_labels_count(own); i++) {
        const char *name = be_strings_get(&own->classes.strings, classes[i]);
        classes[i] = be_lexicon_find(&known->classes, be_key_of(name, strlen(name)));
    }
    return BE_OK;
}
