/* Creates, checks, splits and writes samples. */
#include "table/samples.h"

#include "base/path.h"
#include "base/shuffle.h"
#include "stream/array.h"
#include "stream/encoding.h"
#include "table/array_write.h"

#include <math.h>
#include <string.h>

static be_status copy_layout(be_owned_samples *self, const be_samples *like) {
    self->shown.features = like->features;
    self->shown.label_column = like->label_column;
    self->shown.is_sparse = like->is_sparse;
    self->shown.first_index = like->first_index;
    if (like->schema && like->schema->features == like->features)
        self->shown.schema = be_schema_share(like->schema);
    /* Names end up in JSON and are matched with those in files, so they are kept as UTF-8. */
    be_buffer *name = &self->labels.spelling;
    for (size_t i = 0; like->feature_names && i < like->features; i++) {
        name->size = 0;
        BE_TRY(be_append_utf8(name, like->feature_names[i], strlen(like->feature_names[i])));
        BE_TRY(be_strings_add(&self->feature_names, name->data, name->size));
    }
    if (like->label_name)
        BE_TRY(be_append_utf8(&self->label_name, like->label_name, strlen(like->label_name)));
    return be_labels_close(&self->labels, like->class_names, like->classes);
}

be_status be_samples_create(const be_samples *like, be_owned_samples **samples) {
    BE_TRY(BE_NEW(*samples, 1));
    (*samples)->shown.size = sizeof(be_samples);
    return like ? copy_layout(*samples, like) : BE_OK;
}

be_status be_samples_allocate(be_owned_samples *samples, const char *name, size_t rows) {
    enum { WORTH_A_NOTE = 1 << 30 };
    size_t features = samples->shown.features,
           size = be_times(be_times(rows, features), sizeof(float));
    if (features == 0 || features > BE_MAX_FEATURES)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu features; the limit is 1 to 1,048,576", name,
                       features);
    /* Training works on a scaled copy. */
    if (size > be_memory_limit() / 2 || size / sizeof(float) > BE_MAX_ARRAY_VALUES)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: %zu samples of %zu features take %.1f GB, since they are held dense, "
                       "zeros and all; the limit is half of the %.1f GB of memory",
                       name, rows, features, (double)size / 1e9, (double)be_memory_limit() / 1e9);
    if (size >= WORTH_A_NOTE)
        be_note("%s: %zu samples of %zu features take %.1f GB, since they are held dense", name,
                rows, features, (double)size / 1e9);
    BE_TRY(be_buffer_reserve(&samples->values, size));
    samples->values.size = size;
    return BE_OK;
}

static const char **point_at(const be_strings *strings, const char **pointers) {
    for (size_t i = 0; i < strings->count; i++)
        *pointers++ = be_strings_get(strings, i);
    return pointers;
}

be_status be_samples_seal(be_owned_samples *samples) {
    be_samples *shown = &samples->shown;
    const be_strings *features = &samples->feature_names;
    const be_strings *classes = &samples->labels.classes.strings;
    free(samples->pointers);
    BE_TRY(BE_NEW(samples->pointers, features->count + classes->count + samples->kept.count));
    const char **kept = point_at(classes, point_at(features, samples->pointers));
    point_at(&samples->kept, kept);
    BE_TRY(be_buffer_terminate(&samples->label_name));
    shown->count = samples->values.size / sizeof(float) / shown->features;
    shown->values = samples->values.data;
    shown->feature_names = features->count ? samples->pointers : NULL;
    shown->classes = classes->count;
    shown->class_names = samples->pointers + features->count;
    shown->labels = samples->labels.numbers.size ? samples->labels.numbers.data : NULL;
    shown->label_name = samples->label_name.size ? samples->label_name.data : NULL;
    shown->filled_count = samples->filled.size / sizeof(size_t);
    shown->filled = samples->filled.data;
    shown->kept_names = shown->kept_columns ? kept : NULL;
    shown->kept = shown->kept_columns ? kept + shown->kept_columns : NULL;
    /* A program from before the later fields may copy the struct, `size` and all. */
    shown->size = shown->schema || shown->filled || shown->kept ? sizeof *shown
                                                                : offsetof(be_samples, schema);
    return BE_OK;
}

be_status be_samples_finish(be_owned_samples *made, be_status status, be_samples **samples) {
    if (status == BE_OK)
        status = be_samples_seal(made);
    if (status != BE_OK)
        be_samples_destroy((be_samples *)made);
    *samples = status == BE_OK ? &made->shown : NULL;
    return status;
}

be_status be_samples_copy_layout(const be_samples *like, be_samples **layout) {
    be_owned_samples *made;
    be_status status = be_samples_create(like, &made);
    return be_samples_finish(made, status, layout);
}

void be_samples_destroy(be_samples *samples) {
    be_owned_samples *self = (be_owned_samples *)samples;
    if (!self)
        return;
    be_buffer_free(&self->values);
    be_strings_free(&self->feature_names);
    be_labels_free(&self->labels);
    be_buffer_free(&self->label_name);
    be_buffer_free(&self->filled);
    be_strings_free(&self->kept);
    be_schema_release(self->shown.schema);
    free(self->pointers);
    free(self);
}

be_status be_samples_adopt(be_samples *ours, const be_samples *theirs) {
    *ours = (be_samples){0};
    BE_TRY(be_adopt_struct(ours, sizeof *ours, theirs, "be_samples"));
    if (ours->features == 0 || ours->features > BE_MAX_FEATURES || ours->classes > BE_MAX_CLASSES ||
        (ours->count > 0 && !ours->values) || (ours->classes > 0 && !ours->class_names))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "the samples need values, 1 to %d features, and a name "
                       "for each of up to %d classes",
                       BE_MAX_FEATURES, BE_MAX_CLASSES);
    if (be_any_null((const void *const *)ours->class_names, ours->classes) ||
        (ours->feature_names &&
         be_any_null((const void *const *)ours->feature_names, ours->features)))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the name of a class or a feature is NULL");
    for (size_t i = 0; ours->labels && i < ours->count; i++)
        if (ours->labels[i] >= ours->classes)
            return BE_FAIL(BE_ERROR_ARGUMENT, "sample %zu has a label that is out of range", i);
    return BE_OK;
}

be_status be_samples_find_class(const be_samples *samples, const char *name, size_t *label) {
    BE_REQUIRE(name, label);
    be_samples all;
    BE_TRY(be_samples_adopt(&all, samples));
    be_labels found = {0};
    be_status status = be_labels_close(&found, all.class_names, all.classes);
    if (status == BE_OK)
        status = be_labels_add(&found, be_text_of(name));
    if (status == BE_OK)
        *label = *(const uint32_t *)found.numbers.data;
    be_labels_free(&found);
    return status;
}

static size_t class_of(const be_samples *samples, size_t sample) {
    return samples->labels ? samples->labels[sample] : 0;
}

static be_status copy_filled(const be_samples *from, size_t sample, be_owned_samples *to) {
    size_t start = sample * from->features, first = 0;
    for (size_t end = from->filled_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (from->filled[middle] < start)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < from->filled_count && from->filled[i] < start + from->features;
         i++) {
        size_t place = to->values.size / sizeof(float) + from->filled[i] - start;
        BE_TRY(be_buffer_append(&to->filled, &place, sizeof place));
    }
    return BE_OK;
}

static be_status copy_sample(const be_samples *from, size_t sample, be_owned_samples *to) {
    BE_TRY(copy_filled(from, sample, to));
    BE_TRY(be_buffer_append(&to->values, from->values + sample * from->features,
                            from->features * sizeof(float)));
    return from->labels
               ? be_buffer_append(&to->labels.numbers, &from->labels[sample], sizeof(uint32_t))
               : BE_OK;
}

be_status be_samples_pick(const be_samples *samples, size_t count, be_samples **picked) {
    be_owned_samples *made;
    be_shuffle order = be_shuffle_make(samples->count, 0, 0);
    be_status status = be_samples_create(samples, &made);
    for (size_t place = 0; status == BE_OK && place < count; place++)
        status = copy_sample(samples, be_shuffle_at(&order, place), made);
    return be_samples_finish(made, status, picked);
}

be_status be_samples_take(const be_samples *samples, const uint32_t *rows, size_t count,
                          be_samples **taken) {
    be_owned_samples *made;
    be_status status = be_samples_create(samples, &made);
    if (status == BE_OK)
        status = be_buffer_reserve(&made->values, count * samples->features * sizeof(float));
    for (size_t i = 0; status == BE_OK && i < count; i++)
        status = copy_sample(samples, rows[i], made);
    return be_samples_finish(made, status, taken);
}

static be_status deal(const be_samples *samples, double share, uint64_t seed, size_t *quotas,
                      be_owned_samples *sides[2]) {
    BE_TRY(be_samples_create(samples, &sides[0]));
    BE_TRY(be_samples_create(samples, &sides[1]));
    for (size_t i = 0; i < samples->count; i++)
        quotas[class_of(samples, i)]++;
    for (size_t c = 0; c < be_max(samples->classes, 1); c++)
        if (quotas[c] > 0)
            quotas[c] = be_min((size_t)lround(share * (double)quotas[c]), quotas[c] - 1);
    be_shuffle order = be_shuffle_make(samples->count, seed, 0);
    for (size_t place = 0; place < samples->count; place++) {
        size_t sample = be_shuffle_at(&order, place), *quota = &quotas[class_of(samples, sample)];
        BE_TRY(copy_sample(samples, sample, sides[*quota > 0]));
        *quota -= *quota > 0;
    }
    return sides[1]->values.size > 0
               ? BE_OK
               : BE_FAIL(BE_ERROR_INPUT, "%zu samples are too few to hold some out",
                         samples->count);
}

be_status be_samples_split(const be_samples *samples, double share, uint64_t seed,
                           be_samples **kept, be_samples **held_out) {
    BE_REQUIRE(kept, held_out);
    *kept = *held_out = NULL;
    be_samples all;
    BE_TRY(be_samples_adopt(&all, samples));
    if (!(share > 0 && share < 1) || all.count == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a split needs samples, and a share between 0 and 1");
    size_t *quotas;
    BE_TRY(BE_NEW(quotas, all.classes + 1));
    be_owned_samples *sides[2] = {0};
    be_status status = deal(&all, share, seed, quotas, sides);
    status = be_samples_finish(sides[0], status, kept);
    status = be_samples_finish(sides[1], status, held_out);
    if (status == BE_OK)
        status = be_samples_refill(*kept, *held_out);
    if (status != BE_OK) {
        be_samples_destroy(*kept);
        be_samples_destroy(*held_out);
        *kept = *held_out = NULL;
    }
    free(quotas);
    return status;
}

static void write_name(be_output *output, const char *name) {
    be_buffer printable = {0};
    if (be_append_printable(&printable, name, strlen(name)) == BE_OK &&
        be_buffer_terminate(&printable) == BE_OK)
        be_csv_write_text(output, printable.data);
    else
        be_output_fail_memory(output);
    be_buffer_free(&printable);
}

static void write_csv(const be_samples *samples, be_output *output) {
    for (size_t i = 0; i < samples->features; i++) {
        be_output_write(output, ",", i > 0);
        if (samples->feature_names)
            write_name(output, samples->feature_names[i]);
        else
            be_output_print(output, "f%zu", i);
    }
    be_output_print(output, samples->labels ? ",label\n" : "\n");
    for (size_t row = 0; row < samples->count; row++) {
        be_csv_write_floats(output, samples->values + row * samples->features, samples->features);
        if (samples->labels) {
            be_output_write(output, ",", 1);
            write_name(output, samples->class_names[samples->labels[row]]);
        }
        be_output_write(output, "\n", 1);
    }
}

be_status be_samples_write(const be_samples *samples, const char *path) {
    BE_REQUIRE(path);
    be_samples all;
    be_output *output;
    BE_TRY(be_samples_adopt(&all, samples));
    BE_TRY(be_output_open(path, &output));
    if (be_path_has_extension(path, ".npy")) {
        be_npy_write_header(output, (size_t[]){all.count, all.features}, 2);
        be_output_write(output, all.values, all.count * all.features * sizeof *all.values);
    } else {
        write_csv(&all, output);
    }
    return be_output_finish(output, BE_OK);
}
