/* Fills missing values again after a split, so that no held-out sample has a say in them. */
#include "table/samples.h"

/* Each feature's mean where it was not missing, or 0 if it always was. */
static void find_means(const be_samples *samples, double *means, double *counts) {
    for (size_t row = 0, place = 0, next = 0; row < samples->count; row++) {
        for (size_t feature = 0; feature < samples->features; feature++, place++) {
            bool was_missing = next < samples->filled_count && samples->filled[next] == place;
            next += was_missing;
            means[feature] += was_missing ? 0 : samples->values[place];
            counts[feature] += !was_missing;
        }
    }
    for (size_t feature = 0; feature < samples->features; feature++)
        means[feature] /= counts[feature] > 0 ? counts[feature] : 1;
}

/* The means of a column's features are its categories' shares, and the largest becomes the 1. */
static void choose_commonest(const be_schema *schema, double *means) {
    for (const be_schema_column *one = schema->columns; one < schema->columns + schema->width;
         one++) {
        size_t commonest = 0;
        for (size_t i = 0; i < one->categories; i++)
            commonest = means[i] > means[commonest] ? i : commonest;
        for (size_t i = 0; i < one->categories; i++)
            means[i] = i == commonest;
        means += one->role == BE_NUMBERS ? 1 : one->categories;
    }
}

static void fill(be_samples *samples, const double *fillings) {
    float *values = ((be_owned_samples *)samples)->values.data;
    for (size_t i = 0; i < samples->filled_count; i++)
        values[samples->filled[i]] = (float)fillings[samples->filled[i] % samples->features];
}

be_status be_samples_refill(be_samples *kept, be_samples *held_out) {
    if (kept->filled_count + held_out->filled_count == 0)
        return BE_OK;
    double *fillings;
    BE_TRY(BE_NEW(fillings, 2 * kept->features));
    find_means(kept, fillings, fillings + kept->features);
    if (kept->schema)
        choose_commonest(kept->schema, fillings);
    fill(kept, fillings);
    fill(held_out, fillings);
    free(fillings);
    return BE_OK;
}
