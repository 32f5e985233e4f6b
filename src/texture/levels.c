/* From a source's values to levels. The range is always the whole source's, never a strip's. */
#include "base/clock.h"
#include "texture/texture.h"

#include <math.h>

enum { FINE_BINS = 1 << 20 };

/* NaN for no data. */
static be_status read_valid(be_levels *self, size_t row) {
    size_t width = self->raster.width;
    float *values = self->values, *mask = values + width;
    double start = be_now();
    BE_TRY(be_raster_read(&self->raster, row, values));
    if (self->mask.name)
        BE_TRY(be_raster_read(&self->mask, row, mask));
    self->reading_seconds += self->raster.tiff || self->mask.tiff ? be_now() - start : 0;
    for (size_t x = 0; self->mask.name && x < width; x++)
        values[x] = fabsf(mask[x]) > 0 ? values[x] : NAN;
    return BE_OK;
}

static be_status find_range(be_levels *self) {
    float low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < self->raster.height; row++) {
        BE_TRY(read_valid(self, row));
        for (size_t x = 0; x < self->raster.width; x++) {
            low = self->values[x] < low ? self->values[x] : low;
            high = self->values[x] > high ? self->values[x] : high;
        }
    }
    self->low = low <= high ? low : 0;
    self->high = low <= high ? high : 0;
    return BE_OK;
}

static inline size_t bin_of(const be_levels *self, double value, size_t bins) {
    double span = self->high - self->low + self->raster.is_integer;
    double clipped = value < self->low ? self->low : value > self->high ? self->high : value;
    return span > 0
               ? be_min((size_t)(int64_t)((clipped - self->low) * (double)bins / span), bins - 1)
               : 0;
}

/* A value's level follows from the share of values that lie below it. */
static be_status equalize(be_levels *self, uint64_t *counts) {
    uint64_t total = 0, below = 0;
    for (size_t row = 0; row < self->raster.height; row++) {
        BE_TRY(read_valid(self, row));
        for (size_t x = 0; x < self->raster.width; x++) {
            total += isnan(self->values[x]) ? 0 : 1;
            if (!isnan(self->values[x]))
                counts[bin_of(self, self->values[x], FINE_BINS)]++;
        }
    }
    BE_TRY(BE_NEW(self->table, FINE_BINS));
    for (size_t bin = 0; below < total; below += counts[bin++])
        self->table[bin] = (uint16_t)(below * self->options->levels / total);
    return BE_OK;
}

be_status be_levels_open(be_levels *levels, const be_texture_source *given,
                         const be_texture_options *options) {
    be_texture_source source = {0};
    be_raster *raster = &levels->raster;
    BE_TRY(be_adopt_struct(&source, sizeof source, given, "be_texture_source"));
    double start = be_now();
    BE_TRY(be_raster_open(raster, source.image, source.path, options->band, options->no_data));
    if (source.mask || source.mask_path)
        BE_TRY(be_raster_open(&levels->mask, source.mask, source.mask_path, 0, 0));
    if (source.mask && !source.mask_path)
        levels->mask.name = "the mask";
    levels->reading_seconds = be_now() - start;
    if (levels->mask.name &&
        (levels->mask.width != raster->width || levels->mask.height != raster->height))
        return BE_FAIL(BE_ERROR_INPUT, "%s: is %zu x %zu pixels, but %s is %zu x %zu",
                       levels->mask.name, levels->mask.width, levels->mask.height, raster->name,
                       raster->width, raster->height);
    levels->options = options;
    levels->low = isnan(options->low) ? 0 : options->low;
    levels->high = isnan(options->low) ? 255 : options->high;
    BE_TRY(BE_NEW(levels->values, 2 * raster->width));
    if (isnan(options->low) && !raster->is_bytes)
        BE_TRY(find_range(levels));
    if (!options->equal_probability)
        return BE_OK;
    uint64_t *counts;
    BE_TRY(BE_NEW(counts, FINE_BINS));
    be_status status = equalize(levels, counts);
    free(counts);
    return status;
}

void be_levels_close(be_levels *levels) {
    be_raster_close(&levels->raster);
    be_raster_close(&levels->mask);
    free(levels->values);
    free(levels->table);
}

be_status be_levels_read(be_levels *levels, size_t row, uint16_t *restrict found) {
    BE_TRY(read_valid(levels, row));
    const be_levels self = *levels;
    uint32_t missing = 0;
    for (size_t x = 0; x < self.raster.width; x++)
        missing += isnan(self.values[x]) != 0;
    levels->missing += missing;
    levels->pixels += self.raster.width;
    if (self.raster.is_bytes && !self.table && self.low == 0 && self.high == 255) {
        float scale = (float)self.options->levels / 256;
        for (size_t x = 0; x < self.raster.width; x++)
            found[x] = (uint16_t)(int)(self.values[x] >= 0 ? self.values[x] * scale : BE_NO_LEVEL);
        return BE_OK;
    }
    size_t bins = self.table ? FINE_BINS : self.options->levels;
    for (size_t x = 0; x < self.raster.width; x++) {
        double value = self.values[x];
        size_t bin = isnan(value) ? 0 : bin_of(&self, value, bins);
        levels->clipped += value < self.low || value > self.high;
        found[x] = isnan(value) ? BE_NO_LEVEL : self.table ? self.table[bin] : (uint16_t)bin;
    }
    return BE_OK;
}

void be_levels_note_counts(const be_levels *levels) {
    be_note_no_data(levels->raster.name, levels->missing, levels->pixels);
    if (levels->clipped > 0)
        be_note("%s: clipped %zu value%s to the range %g to %g", levels->raster.name,
                (size_t)levels->clipped, be_plural(levels->clipped), levels->low, levels->high);
}
