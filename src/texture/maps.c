/* Maps, a strip at a time. A strip's levels are padded with no data, which crops windows at edges.
 */
#include "base/clock.h"
#include "base/path.h"
#include "table/array_write.h"
#include "texture/preview.h"
#include "texture/tile.h"

#include <math.h>
#include <string.h>

enum { TILES_A_WORKER = 32, LARGEST_STRIP = 192 << 20 };

typedef struct mapper {
    be_texture_plan plan;
    be_levels levels;
    be_tiler tiler;
    be_owned_texture *made;
    be_team *team;
    size_t width, height, strip_rows;
    size_t top, rows; /* Of the current strip. */
    uint16_t *strip;
    size_t stride;
    float *maps; /* The current strip's, within the result unless that goes to a file. */
    size_t channel_stride;
    unsigned char *scratch;

    be_output *output;
    be_tiff_writer *tiff;
    size_t header_size;
    be_preview preview;
    double writing_seconds;
} mapper;

static void blank_invalid(const mapper *self, const be_tile *tile, size_t left, size_t top) {
    size_t window = self->plan.options.window, before = window / 2, after = window - 1 - before;
    for (size_t y = 0; y < tile->rows; y++) {
        const uint16_t *centres = tile->levels + (y + before) * self->stride + before;
        unsigned any = self->plan.options.nan_at_edges ? BE_NO_LEVEL : 0;
        for (size_t x = 0; x < tile->columns; x++)
            any |= centres[x];
        for (size_t x = 0; any & BE_NO_LEVEL && x < tile->columns; x++) {
            bool is_at_edge = be_min(left + x, top + y) < before ||
                              left + x + after >= self->width || top + y + after >= self->height;
            for (size_t c = 0;
                 (centres[x] == BE_NO_LEVEL || (is_at_edge && self->plan.options.nan_at_edges)) &&
                 c < self->plan.channels;
                 c++)
                tile->maps[c * tile->channel_stride + y * tile->map_stride + x] = NAN;
        }
    }
}

static be_status compute_tile(size_t index, size_t worker, void *user) {
    mapper *self = user;
    size_t across = be_divide_up(self->width, self->tiler.columns);
    size_t left = index % across * self->tiler.columns, top = index / across * self->tiler.rows;
    be_tile tile = {self->strip + top * self->stride + left,
                    self->stride,
                    be_min(self->tiler.columns, self->width - left),
                    be_min(self->tiler.rows, self->rows - top),
                    self->maps + top * self->width + left,
                    self->width,
                    self->channel_stride};
    BE_TRY(be_tile_compute(&self->tiler, &tile, self->scratch + worker * self->tiler.scratch_size));
    blank_invalid(self, &tile, left, self->top + top);
    return BE_OK;
}

static be_status read_strip(mapper *self) {
    size_t window = self->plan.options.window, kept = self->top > 0 ? window - 1 : 0;
    memmove(self->strip, self->strip + (kept > 0 ? self->strip_rows * self->stride : 0),
            kept * self->stride * sizeof *self->strip);
    for (size_t y = kept; y < self->rows + window - 1; y++) {
        uint16_t *row = self->strip + y * self->stride;
        for (size_t x = 0; x < self->stride; x++)
            row[x] = BE_NO_LEVEL;
        if (self->top + y - window / 2 < self->height)
            BE_TRY(be_levels_read(&self->levels, self->top + y - window / 2, row + window / 2));
    }
    return BE_OK;
}

static be_status write_strip(mapper *self) {
    for (size_t c = 0; c < self->plan.channels; c++) {
        float *map = self->maps + c * self->channel_stride;
        for (size_t y = 0; self->preview.samples && y < self->rows; y++)
            be_preview_add(&self->preview, c, self->top + y, map + y * self->width);
        if (self->tiff)
            BE_TRY(be_tiff_write_rows(self->tiff, c, self->top, self->rows, map));
        else if (self->output)
            be_output_write_at(self->output,
                               self->header_size +
                                   (c * self->height + self->top) * self->width * sizeof *map,
                               map, self->rows * self->width * sizeof *map);
    }
    return self->output ? be_output_status(self->output) : BE_OK;
}

static be_status map_strips(mapper *self) {
    const be_texture_options *options = &self->plan.options;
    for (self->top = 0; self->top < self->height; self->top += self->rows) {
        self->rows = be_min(self->strip_rows, self->height - self->top);
        self->maps = self->made->values + (self->output ? 0 : self->top * self->width);
        BE_TRY(read_strip(self));
        BE_TRY(be_parallel_for(self->team,
                               be_divide_up(self->width, self->tiler.columns) *
                                   be_divide_up(self->rows, self->tiler.rows),
                               compute_tile, self));
        double start = be_now();
        BE_TRY(write_strip(self));
        if (options->on_progress)
            options->on_progress((double)(self->top + self->rows) / (double)self->height,
                                 options->progress_user);
        self->writing_seconds += be_now() - start;
    }
    return BE_OK;
}

static be_status allocate(mapper *self, bool has_output) {
    size_t window = self->plan.options.window, workers = be_team_size(self->team);
    size_t tile_rows = be_divide_up(self->tiler.device ? 1 : TILES_A_WORKER * workers,
                                    be_divide_up(self->width, self->tiler.columns));
    size_t most_rows =
        be_max(LARGEST_STRIP / (self->width * self->plan.channels * sizeof(float)), 1);
    self->strip_rows = be_round_up(
        be_min(be_min(tile_rows * self->tiler.rows, most_rows), self->height), BE_TIFF_STRIP_ROWS);
    self->stride = self->width + window - 1;
    self->channel_stride = (has_output ? self->strip_rows : self->height) * self->width;
    self->strip =
        be_allocate_untouched((self->strip_rows + window - 1) * self->stride, sizeof *self->strip);
    self->scratch = be_allocate_untouched(workers, self->tiler.scratch_size);
    self->made->values =
        be_allocate_untouched(self->channel_stride, self->plan.channels * sizeof(float));
    return self->strip && self->scratch && self->made->values ? BE_OK : BE_ERROR_MEMORY;
}

static be_status open_output(mapper *self, const char *path) {
    bool is_tiff = be_path_has_extension(path, ".tif") || be_path_has_extension(path, ".tiff");
    if (!is_tiff && !be_path_has_extension(path, ".npy") && be_path_is_replaceable(path))
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s: maps are written as .npy or .tif", path);
    BE_TRY(be_output_open(path, &self->output));
    if (is_tiff)
        return be_tiff_writer_open(self->output, &self->levels.raster, self->made->pointers,
                                   self->plan.channels, self->made->description, &self->tiff);
    self->header_size = be_npy_write_typed_header(
        self->output, "<f4", (size_t[]){self->plan.channels, self->height, self->width}, 3);
    return BE_OK;
}

static be_status check_window(const be_texture_plan *plan) {
    size_t window = plan->options.window;
    if (window < 2 || window > BE_MAX_WINDOW)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--window must be from 2 to %d", BE_MAX_WINDOW);
    for (const be_offset *offset = plan->offsets;
         offset < plan->offsets + plan->options.offset_count; offset++)
        if (be_max((size_t)abs(offset->dx), (size_t)abs(offset->dy)) >= window)
            return BE_FAIL(BE_ERROR_ARGUMENT, "the offset %d,%d does not fit in a window of %zu",
                           offset->dx, offset->dy, window);
    return BE_OK;
}

static be_status map(mapper *self, const be_texture_source *source, const char *output,
                     const char *preview) {
    BE_TRY(check_window(&self->plan));
    double start = be_now();
    BE_TRY(be_levels_open(&self->levels, source, &self->plan.options));
    self->width = self->levels.raster.width;
    self->height = self->levels.raster.height;
    double choosing = be_now();
    be_device *device = be_device_for_maps(&self->plan, self->width * self->height, self->team);
    be_site before = device ? device->site : (be_site){0};
    start += be_now() - choosing;
    self->team = device ? NULL : self->team;
    BE_TRY(be_texture_result_create(&self->plan, self->levels.low, self->levels.high, true,
                                    &self->made));
    BE_TRY(be_tiler_create(&self->tiler, &self->plan, device));
    BE_TRY(allocate(self, output));
    double opening = be_now();
    if (output)
        BE_TRY(open_output(self, output));
    if (preview)
        BE_TRY(be_preview_create(&self->preview, self->width, self->height, self->plan.channels));
    self->writing_seconds = be_now() - opening;
    BE_TRY(map_strips(self));
    be_texture_result *shown = &self->made->shown;
    shown->width = self->width;
    shown->height = self->height;
    shown->values = output ? NULL : self->made->values;
    shown->clipped = self->levels.clipped;
    shown->transfer_seconds = device ? device->site.transfer_seconds - before.transfer_seconds : 0;
    shown->startup_seconds = device ? device->site.startup_seconds : 0;
    shown->compute_seconds = be_now() - start - self->levels.reading_seconds -
                             self->writing_seconds - shown->transfer_seconds -
                             (shown->startup_seconds - before.startup_seconds);
    be_levels_note_counts(&self->levels);
    return preview ? be_preview_write(&self->preview, preview) : BE_OK;
}

be_status be_texture_maps(const be_texture_source *source, const be_texture_options *options,
                          be_team *team, const char *output, const char *preview,
                          be_texture_result **result) {
    BE_REQUIRE(result);
    mapper self = {.team = team};
    be_status status = be_texture_plan_create(&self.plan, options);
    if (status == BE_OK)
        status = map(&self, source, output, preview);
    status = be_output_finish(self.output, be_tiff_writer_close(self.tiff, status));
    be_levels_close(&self.levels);
    be_tiler_destroy(&self.tiler);
    free(self.strip);
    free(self.scratch);
    free(self.preview.samples);
    if (status != BE_OK)
        be_texture_result_destroy((be_texture_result *)self.made);
    *result = status == BE_OK ? &self.made->shown : NULL;
    return status;
}
