#include "base/hash.h"
#include "base/number.h"
#include "table/huge_pages.h"
#include "table/sparse.h"

#include <besteffort/dataset.h>
#include <besteffort/vector.h>

#include <inttypes.h>
#include <string.h>

typedef struct owned_dataset {
    be_dataset shown;
    be_buffer labels, starts, indices, values;
    float *dense;
    char digest[64];
} owned_dataset;

static be_status mark_start(owned_dataset *self) {
    size_t start = self->indices.size / sizeof(uint32_t);
    return be_buffer_append(&self->starts, &start, sizeof start);
}

static be_status add_label(void *user, const be_lines *lines, be_text text) {
    owned_dataset *self = user;
    double label;
    /* A comma here would list several labels. */
    if (memchr(text.data, ',', text.length) || !be_parse_real(text.data, text.length, &label))
        return BE_FAIL_AT(lines, "expected a numeric label and then index:value pairs, not '%.*s'",
                          BE_QUOTE(lines->line));
    BE_TRY(be_buffer_append(&self->labels, &label, sizeof label));
    return mark_start(self);
}

static be_status add_entry(void *user, const be_lines *lines, be_sparse_entry entry) {
    owned_dataset *self = user;
    const uint32_t *indices = self->indices.data;
    size_t count = self->indices.size / sizeof *indices;
    if (count > ((const size_t *)self->starts.data)[entry.row] &&
        entry.column <= indices[count - 1])
        return BE_FAIL_AT(lines, "index %u follows %u; indices must rise", entry.column,
                          indices[count - 1]);
    BE_TRY(be_buffer_append(&self->indices, &entry.column, sizeof entry.column));
    return be_buffer_append(&self->values, &entry.value, sizeof entry.value);
}

static double sum_squares(const float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)values[i] * values[i];
    return sum;
}

static be_status load(owned_dataset *self, be_lines *lines, const char *path) {
    be_sparse_shape shape;
    BE_TRY(be_lines_open(lines, path));
    BE_TRY(be_read_svmlight(lines, &(be_sparse_sink){add_label, add_entry, self}, &shape));
    if (self->indices.size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no sample with a feature", lines->stream->name);
    BE_TRY(mark_start(self));
    be_move_to_huge_pages(&self->indices);
    be_move_to_huge_pages(&self->values);
    uint32_t *indices = self->indices.data;
    for (size_t i = 0; i < self->indices.size / sizeof *indices; i++)
        indices[i] -= (uint32_t)shape.first_column;
    const be_buffer *arrays[] = {&self->labels, &self->starts, &self->indices, &self->values};
    uint64_t digest = 0;
    for (size_t i = 0; i < BE_COUNT(arrays); i++)
        digest = XXH3_64bits_withSeed(arrays[i]->data, arrays[i]->size, digest);
    be_format(self->digest, sizeof self->digest, "the data's digest=%016" PRIx64, digest);
    self->shown = (be_dataset){shape.rows,
                               shape.columns - shape.first_column,
                               self->labels.data,
                               self->starts.data,
                               indices,
                               self->values.data,
                               self->digest,
                               NULL,
                               sum_squares(self->values.data, self->values.size / sizeof(float))};
    return BE_OK;
}

be_status be_dataset_read(const char *path, be_dataset **dataset) {
    owned_dataset *self;
    BE_REQUIRE(dataset);
    *dataset = NULL;
    BE_REQUIRE(path);
    BE_TRY(BE_NEW(self, 1));
    be_lines lines = {0};
    be_status status = load(self, &lines, path);
    be_lines_close(&lines);
    if (status == BE_OK)
        *dataset = &self->shown;
    else
        be_dataset_destroy(&self->shown);
    return status;
}

void be_dataset_destroy(be_dataset *dataset) {
    owned_dataset *self = (owned_dataset *)dataset;
    if (!self)
        return;
    be_buffer_free(&self->labels);
    be_buffer_free(&self->starts);
    be_buffer_free(&self->indices);
    be_buffer_free(&self->values);
    free(self->dense);
    free(self);
}

be_status be_dataset_add_constant(be_dataset *dataset) {
    BE_REQUIRE(dataset);
    owned_dataset *self = (owned_dataset *)dataset;
    if (self->dense)
        return BE_FAIL(BE_ERROR_ARGUMENT, "add the constant before centring the samples");
    size_t samples = dataset->samples, *starts = self->starts.data;
    be_status status = be_buffer_reserve(&self->indices, samples * sizeof(uint32_t));
    if (status == BE_OK)
        status = be_buffer_reserve(&self->values, samples * sizeof(float));
    uint32_t *indices = self->indices.data;
    float *values = self->values.data;
    dataset->indices = indices;
    dataset->values = values;
    BE_TRY(status);
    for (size_t sample = samples; sample-- > 0;) {
        size_t start = starts[sample], length = starts[sample + 1] - start;
        memmove(indices + start + sample, indices + start, length * sizeof *indices);
        memmove(values + start + sample, values + start, length * sizeof *values);
        indices[start + sample + length] = (uint32_t)dataset->features;
        values[start + sample + length] = 1;
        starts[sample + 1] += sample + 1;
    }
    self->indices.size += samples * sizeof *indices;
    self->values.size += samples * sizeof *values;
    dataset->features++;
    dataset->squares += (double)samples;
    be_move_to_huge_pages(&self->indices);
    be_move_to_huge_pages(&self->values);
    dataset->indices = self->indices.data;
    dataset->values = self->values.data;
    return BE_OK;
}

void be_dataset_sample(const be_dataset *dataset, size_t sample, float *values) {
    if (!dataset || !values)
        return;
    memset(values, 0, dataset->features * sizeof *values);
    if (sample >= dataset->samples)
        return;
    for (size_t i = dataset->starts[sample]; i < dataset->starts[sample + 1]; i++)
        values[dataset->indices[i]] = dataset->values[i];
}

be_status be_dataset_centre_if_dense(be_dataset *dataset) {
    BE_REQUIRE(dataset);
    owned_dataset *self = (owned_dataset *)dataset;
    size_t samples = dataset->samples, features = dataset->features;
    if (self->dense || dataset->starts[samples] < be_times(samples, features) / 4)
        return BE_OK;
    double *means;
    BE_TRY(BE_NEW(means, features));
    for (size_t entry = 0; entry < dataset->starts[samples]; entry++)
        means[dataset->indices[entry]] += dataset->values[entry] / (double)samples;
    self->dense = be_allocate_untouched(samples * features, sizeof(float));
    for (size_t sample = 0; self->dense && sample < samples; sample++) {
        float *row = self->dense + sample * features;
        be_dataset_sample(dataset, sample, row);
        for (size_t feature = 0; feature < features; feature++)
            row[feature] -= (float)means[feature];
    }
    free(means);
    if (!self->dense)
        return BE_ERROR_MEMORY;
    dataset->dense = self->dense;
    dataset->squares = sum_squares(self->dense, samples * features);
    return BE_OK;
}

void be_dataset_add_sample(const be_dataset *dataset, size_t sample, float scale, float *row) {
    if (!dataset || !row || sample >= dataset->samples)
        return;
    if (dataset->dense) {
        be_vector_add(row, scale, dataset->dense + sample * dataset->features, dataset->features);
        return;
    }
    for (size_t entry = dataset->starts[sample]; entry < dataset->starts[sample + 1]; entry++)
        row[dataset->indices[entry]] += scale * dataset->values[entry];
}
