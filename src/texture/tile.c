#include "texture/tile.h"

#include <math.h>
#include <string.h>

/* What a code stands for: no pair, a pair of cells that share its count, or a whole cell. */
enum { NO_CELL, TWO_CELLS, ONE_CELL, SECTIONS };
enum { FRACTION_BITS = 34, FEWEST_FRACTION_BITS = 29 };

static be_coding coding_of(be_statistic statistic) {
    return statistic <= BE_SUM_LOG      ? BE_OF_SUM
           : statistic <= BE_GAP_LOG    ? BE_OF_GAP
           : statistic <= BE_FIRST_LOG  ? BE_OF_FIRST
           : statistic <= BE_SECOND_LOG ? BE_OF_SECOND
                                        : BE_OF_PAIR;
}

static bool is_of_cells(be_statistic statistic) {
    return statistic == BE_SUM_LOG || statistic == BE_GAP_LOG || statistic == BE_FIRST_LOG ||
           statistic >= BE_SECOND_LOG;
}

/* The last code is that of no pair. */
static size_t count_codes(const be_texture_options *options, be_coding how) {
    size_t levels = options->levels;
    return 1 + (how != BE_OF_PAIR   ? 2 * levels - 1
                : options->directed ? levels * levels
                                    : levels * (levels + 1) / 2);
}

/* A symmetric matrix's margin counts both ends of each pair. */
static size_t count_planes(const be_texture_plan *plan, be_coding how) {
    return plan->options.offset_count / plan->groups *
           (how == BE_OF_FIRST && !plan->options.directed ? 2 : 1);
}

static uint64_t cell_value(be_statistic statistic, size_t section, size_t count,
                           int fraction_bits) {
    if (section == NO_CELL || count == 0)
        return 0;
    if (statistic == BE_JOINT_MOST || statistic == BE_JOINT_2)
        return section * count * (statistic == BE_JOINT_2 ? count : 1);
    return (uint64_t)llround(ldexp((double)count * log2((double)(section * count)), fraction_bits));
}

static be_status tabulate_cells(be_tiler *self, be_statistic statistic) {
    const be_texture_options *options = &self->plan->options;
    be_scan *scan = &self->scans[statistic];
    be_coding how = coding_of(statistic);
    size_t most = count_planes(self->plan, how) * options->window * options->window;
    int whole_bits = 1 + (int)log2((double)most * log2(2 * (double)most)),
        square_bits = 1 + (int)log2(2 * (double)most * (double)most);
    int fraction_bits = (int)be_min(FRACTION_BITS, (size_t)(62 - whole_bits));
    /* Where both fit one word, a single scan gives the entropy and the squares. */
    if (statistic == BE_JOINT_LOG && self->scanned >> BE_JOINT_2 & 1 &&
        63 - whole_bits - square_bits >= FEWEST_FRACTION_BITS) {
        fraction_bits = (int)be_min(FRACTION_BITS, (size_t)(63 - whole_bits - square_bits));
        scan->split = (unsigned)(whole_bits + fraction_bits);
        self->scanned &= ~(1U << BE_JOINT_2);
    }
    bool is_halved = how == BE_OF_FIRST && !options->directed;
    self->units[statistic] = statistic > BE_JOINT_LOG ? 1 : ldexp(1, -fraction_bits - is_halved);
    scan->kind = statistic == BE_JOINT_MOST ? BE_WINDOW_MOST : BE_WINDOW_COUNTS;
    scan->table_size = SECTIONS * (most + 1);
    uint64_t *table;
    uint32_t *starts;
    BE_TRY(BE_NEW(table, scan->table_size));
    scan->table = table;
    for (size_t i = 0; i < scan->table_size; i++) {
        size_t section = i / (most + 1), count = i % (most + 1);
        table[i] =
            cell_value(statistic, section, count + 1, fraction_bits) -
            (scan->kind == BE_WINDOW_MOST ? 0
                                          : cell_value(statistic, section, count, fraction_bits));
        if (scan->split > 0)
            table[i] += (cell_value(BE_JOINT_2, section, count + 1, 0) -
                         cell_value(BE_JOINT_2, section, count, 0))
                        << scan->split;
    }
    BE_TRY(BE_NEW(starts, scan->code_count));
    scan->starts = starts;
    bool is_folded = how == BE_OF_PAIR && !options->directed;
    for (size_t code = 0; code + 1 < scan->code_count; code++)
        starts[code] = (uint32_t)((is_halved || is_folded ? TWO_CELLS : ONE_CELL) * (most + 1));
    for (size_t level = 0; is_folded && level < options->levels; level++)
        starts[level * (level + 1) / 2 + level] = (uint32_t)(ONE_CELL * (most + 1));
    return BE_OK;
}

static be_status tabulate_pairs(be_tiler *self, be_statistic statistic) {
    be_scan *scan = &self->scans[statistic];
    int fraction_bits = statistic >= BE_IDM && statistic <= BE_INVERSE_VARIANCE ? FRACTION_BITS : 0;
    uint64_t *table;
    BE_TRY(BE_NEW(table, scan->table_size = scan->code_count));
    scan->table = table;
    self->units[statistic] = ldexp(1, -fraction_bits);
    for (size_t code = 0; code + 1 < scan->code_count; code++)
        table[code] = (uint64_t)llround(
            ldexp(be_statistic_term(statistic, code, self->plan->options.levels), fraction_bits));
    return BE_OK;
}

/* Odd, so that a column of codes does not fall in one set of the cache. */
static size_t stride_of(const be_tiler *self, size_t columns) {
    return (columns + self->plan->options.window - 1) | 1;
}

static size_t plane_size_of(const be_tiler *self, size_t columns, size_t rows) {
    return stride_of(self, columns) * (rows + self->plan->options.window - 1);
}

static size_t largest_buffer_of(const be_tiler *self) {
    size_t plane = plane_size_of(self, self->columns, self->rows);
    if (!self->device)
        return plane * be_max(2, count_planes(self->plan, BE_OF_FIRST)) * sizeof(uint32_t);
    size_t values = be_max(2 * (size_t)__builtin_popcount(self->plan->needs), self->plan->channels);
    return be_max(plane * sizeof(uint16_t), self->columns * self->rows * values * sizeof(float));
}

static void choose_tile(be_tiler *self) {
    size_t window = self->plan->options.window;
    self->columns = self->device ? 2048 : be_max(256, 4 * window);
    self->rows = self->device ? 1024 : be_round_up(be_max(32, window / 2), BE_TIFF_STRIP_ROWS);
    size_t room = self->device ? be_min(self->device->site.largest_buffer, 256 << 20) : 64 << 20;
    while (self->columns > 1 && largest_buffer_of(self) > room) {
        self->columns /= 2;
        self->rows = be_max(self->rows / 2, 1);
    }
}

/* The logarithms are the host's, since a device's may differ in the last bit. */
static be_status describe_job(be_tiler *self) {
    const be_texture_plan *plan = self->plan;
    size_t most = count_planes(plan, BE_OF_PAIR) * plan->options.window * plan->options.window;
    double *bits;
    BE_TRY(BE_NEW(bits, most + 1));
    for (size_t pairs = 1; pairs <= most; pairs++)
        bits[pairs] = log2(2 * (double)pairs);
    self->job = (be_map_job){&plan->options, plan->groups,       plan->channels, plan->needs,
                             self->scans,    self->units,        bits,           most,
                             plan->features, plan->feature_count};
    return BE_OK;
}

be_status be_tiler_create(be_tiler *tiler, const be_texture_plan *plan, be_device *device) {
    *tiler = (be_tiler){.plan = plan, .device = device, .scanned = plan->needs};
    choose_tile(tiler);
    tiler->units[BE_JOINT_2] = 1;
    size_t most = 0;
    for (be_statistic statistic = 0; statistic < BE_STATISTICS; statistic++) {
        be_scan *scan = &tiler->scans[statistic];
        if (!(tiler->scanned >> statistic & 1))
            continue;
        scan->coding = coding_of(statistic);
        scan->planes = count_planes(plan, scan->coding);
        scan->code_count = count_codes(&plan->options, scan->coding);
        BE_TRY((is_of_cells(statistic) ? tabulate_cells : tabulate_pairs)(tiler, statistic));
        most = be_max(most, be_window_scratch_size(stride_of(tiler, tiler->columns), scan));
    }
    if (device)
        return describe_job(tiler);
    size_t windows = tiler->columns * tiler->rows;
    tiler->scratch_size = be_round_up(
        ((size_t)__builtin_popcount(plan->needs) * sizeof(double) + sizeof(float)) * windows + 16 +
            most +
            count_planes(plan, BE_OF_FIRST) * plane_size_of(tiler, tiler->columns, tiler->rows) *
                sizeof(uint32_t),
        BE_APART);
    return BE_OK;
}

void be_tiler_destroy(be_tiler *tiler) {
    for (size_t i = 0; i < BE_STATISTICS; i++) {
        free((void *)tiler->scans[i].table);
        free((void *)tiler->scans[i].starts);
    }
    free((void *)tiler->job.bits);
}

static inline __attribute__((always_inline)) void
encode_row(be_coding how, bool is_directed, const int16_t *firsts, const int16_t *seconds,
           size_t count, uint16_t levels, uint32_t none, uint32_t *restrict codes) {
    for (size_t x = 0; x < count; x++) {
        int16_t i = firsts[x], j = seconds[x], high = (int16_t)(i > j ? i : j),
                low = (int16_t)(i < j ? i : j);
        uint16_t code = (uint16_t)(how == BE_OF_SUM     ? i + j
                                   : how == BE_OF_GAP   ? high - low
                                   : how == BE_OF_FIRST ? i
                                   : is_directed        ? i * levels + j
                                                        : (uint16_t)(high * (high + 1)) / 2 + low);
        codes[x] = high < BE_NO_LEVEL ? code : none;
    }
}

/* A pair's code lies at the top left of the box around its two ends. */
static void encode_planes(const be_texture_plan *plan, const be_tile *tile, size_t group,
                          be_coding how, be_window_job *job, be_window_size *sizes,
                          uint32_t *codes) {
    const be_texture_options *options = &plan->options;
    size_t offsets = options->offset_count / plan->groups;
    uint32_t none = (uint32_t)job->scan.code_count - 1;
    for (size_t plane = 0; plane < job->scan.planes; plane++) {
        be_offset offset = plan->offsets[group * offsets + plane % offsets];
        ptrdiff_t stride = (ptrdiff_t)tile->level_stride, step = offset.dy * stride + offset.dx;
        const int16_t *firsts = (const int16_t *)tile->levels +
                                (offset.dy < 0 ? -offset.dy * stride : 0) +
                                (offset.dx < 0 ? -offset.dx : 0);
        sizes[plane] = (be_window_size){(uint32_t)options->window - (uint32_t)abs(offset.dx),
                                        (uint32_t)options->window - (uint32_t)abs(offset.dy)};
        size_t count = tile->columns + sizes[plane].width - 1;
        for (size_t y = 0; y < tile->rows + sizes[plane].height - 1; y++, firsts += stride) {
            uint32_t *row = codes + plane * job->plane_size + y * job->stride;
            if (how == BE_OF_SUM)
                encode_row(BE_OF_SUM, false, firsts, firsts + step, count, 0, none, row);
            else if (how == BE_OF_GAP)
                encode_row(BE_OF_GAP, false, firsts, firsts + step, count, 0, none, row);
            else if (how == BE_OF_PAIR)
                encode_row(BE_OF_PAIR, options->directed, firsts, firsts + step, count,
                           (uint16_t)options->levels, none, row);
            else if (how == BE_OF_FIRST && plane < offsets)
                encode_row(BE_OF_FIRST, false, firsts, firsts + step, count, 0, none, row);
            else
                encode_row(BE_OF_FIRST, false, firsts + step, firsts, count, 0, none, row);
            memset(row + count, 0, (job->stride - count) * sizeof *row);
        }
    }
}

static void scan_group(const be_tiler *self, const be_tile *tile, size_t group,
                       double *const *values, uint32_t *codes) {
    be_window_size sizes[2 * BE_MAX_OFFSETS];
    be_window_job job = {.codes = codes,
                         .sizes = sizes,
                         .plane_size = plane_size_of(self, tile->columns, tile->rows),
                         .stride = stride_of(self, tile->columns),
                         .columns = tile->columns,
                         .rows = tile->rows,
                         .high = values[BE_JOINT_2]};
    int encoded = -1;
    for (be_statistic statistic = 0; statistic < BE_STATISTICS; statistic++) {
        if (!(self->scanned >> statistic & 1))
            continue;
        job.scan = self->scans[statistic];
        job.low = values[statistic];
        job.scratch = codes + be_round_up(job.scan.planes * job.plane_size, 2);
        if (encoded != (int)job.scan.coding)
            encode_planes(self->plan, tile, group, job.scan.coding, &job, sizes, codes);
        encoded = (int)job.scan.coding;
        be_scan_windows(&job);
    }
}

/* Averaging skips the offsets that have no pair in a window, and `valid` counts the others. */
static void store_run(const be_texture_plan *plan, const be_tile *tile, size_t group,
                      const be_statistics *run, const float *features, float *maps,
                      float *restrict valid) {
    bool averages = plan->options.rule == BE_OFFSETS_AVERAGED && plan->groups > 1;
    const double *pairs = run->values[BE_PAIRS];
    for (size_t i = 0; averages && i < run->count; i++)
        valid[i] = (group > 0 ? valid[i] : 0) + (pairs[i] > 0 ? 1.0F : 0);
    for (size_t f = 0; f < plan->feature_count; f++, features += BE_WINDOWS_AT_ONCE) {
        float *restrict map =
            maps + (averages ? f : group * plan->feature_count + f) * tile->channel_stride;
        if (!averages || group == 0)
            memcpy(map, features, run->count * sizeof *map);
        for (size_t i = 0; averages && group > 0 && i < run->count; i++)
            map[i] = pairs[i] > 0 ? features[i] + (valid[i] > 1 ? map[i] : 0) : map[i];
        for (size_t i = 0; averages && group + 1 == plan->groups && i < run->count; i++)
            map[i] /= valid[i];
    }
}

be_status be_tile_compute(be_tiler *tiler, const be_tile *tile, void *scratch) {
    be_device *device = tiler->device;
    if (device)
        return be_device_outcome(device,
                                 device->operations->map_windows(&device->site, &tiler->job, tile));
    const be_texture_plan *plan = tiler->plan;
    size_t windows = tile->columns * tile->rows;
    double *values[BE_STATISTICS], *next = scratch;
    for (size_t i = 0; i < BE_STATISTICS; i++) {
        values[i] = next;
        next += plan->needs >> i & 1 ? windows : 0;
    }
    float *valid = (float *)next, features[BE_MAX_TEXTURE_FEATURES * BE_WINDOWS_AT_ONCE];
    be_statistics run;
    memcpy(run.units, tiler->units, sizeof run.units);
    for (size_t group = 0; group < plan->groups; group++) {
        scan_group(tiler, tile, group, values, (uint32_t *)(valid + be_round_up(windows, 2)));
        for (size_t y = 0; y < tile->rows; y++) {
            for (size_t x = 0; x < tile->columns; x += BE_WINDOWS_AT_ONCE) {
                run.count = be_min(BE_WINDOWS_AT_ONCE, tile->columns - x);
                for (size_t i = 0; i < BE_STATISTICS; i++)
                    run.values[i] = values[i] + y * tile->columns + x;
                be_compute_features(plan, &run, features);
                store_run(plan, tile, group, &run, features, tile->maps + y * tile->map_stride + x,
                          valid + y * tile->columns + x);
            }
        }
    }
    return BE_OK;
}
