/* Texture maps on a device. A tile's levels go there once, and only its features come back. */
#include "plugins/opencl/host.h"
#include "plugins/opencl/storage.h"
#include "texture/statistics.h"

#include <stdlib.h>
#include <string.h>

EMBED(MAP_SOURCE, "maps.cl");

enum { WARP = 32, FEWEST_IN_LOCAL = 16, ITEMS_A_UNIT = 512, MOST_STEPS = 1 << 19 };

typedef struct mapping {
    host *host;
    const be_map_job *job;
    const be_tile *tile;
    size_t pitch; /* Of the levels on the device. */
    cl_mem levels, statistics, maps, valid;
} mapping;

/* Where one work-item keeps its window's counts. */
typedef struct layout {
    storage kind;
    size_t slots, local_size, scratch_words;
} layout;

static layout choose_layout(const host *self, const be_scan *scan, size_t pairs) {
    if (scan->kind == BE_WINDOW_SUM)
        return (layout){NO_COUNTS, 0, 0, 0};
    size_t codes = scan->code_count - 1, slots = 2, room = self->local_size / FEWEST_IN_LOCAL,
           attained = scan->kind == BE_WINDOW_MOST ? scan->table_size : 0;
    while (3 * slots < 4 * least(pairs, codes) + 1)
        slots *= 2;
    layout dense = {DENSE_LOCAL, codes, codes * sizeof(cl_ushort), attained},
           sparse = {SPARSE_LOCAL, slots, slots * sizeof(cl_uint), attained};
    const char *forced = getenv("BESTEFFORT_MATRIX");
    /* Probing costs about what half the work-items would. */
    bool prefers_sparse = forced && *forced ? strcmp(forced, "sparse") == 0
                                            : dense.local_size > least(2 * sparse.local_size, room);
    if (pairs <= CL_USHRT_MAX && prefers_sparse && sparse.local_size <= room)
        return sparse;
    if (pairs <= CL_USHRT_MAX && dense.local_size <= room)
        return dense;
    return (layout){DENSE_GLOBAL, codes, 0, codes + attained};
}

static size_t plane_of(const be_map_job *job, size_t statistic) {
    return (size_t)__builtin_popcount(job->needs & ((1U << statistic) - 1));
}

/* Each is where a pair's two ends lie from the top left of the box around them, and how many such
 * boxes fit a window across and down. Gives the pairs in a window. */
static size_t describe_planes(const mapping *self, const be_scan *scan, size_t group,
                              cl_uint4 *planes) {
    const be_texture_options *options = self->job->options;
    size_t offsets = options->offset_count / self->job->groups, pairs = 0;
    for (size_t plane = 0; plane < scan->planes; plane++) {
        be_offset offset = options->offsets[group * offsets + plane % offsets];
        size_t across = (size_t)abs(offset.dx), down = (size_t)abs(offset.dy);
        size_t first = (offset.dy < 0 ? down * self->pitch : 0) + (offset.dx < 0 ? across : 0),
               second = down * self->pitch + across - first;
        bool is_swapped = scan->coding == BE_OF_SECOND || plane >= offsets;
        planes[plane] = (cl_uint4){
            {(cl_uint)(is_swapped ? second : first), (cl_uint)(is_swapped ? first : second),
             (cl_uint)(options->window - across), (cl_uint)(options->window - down)}};
        pairs += (options->window - across) * (options->window - down);
    }
    return pairs;
}

static void slide_windows(const mapping *self, size_t statistic, size_t offset_group) {
    host *device = self->host;
    const be_scan *scan = &self->job->scans[statistic];
    const be_texture_options *options = self->job->options;
    cl_uint4 described[2 * BE_MAX_OFFSETS];
    size_t pairs = describe_planes(self, scan, offset_group, described);
    layout counts = choose_layout(device, scan, pairs);

    size_t columns = self->tile->columns, rows = self->tile->rows,
           steps_a_row = 2 * scan->planes * options->window;
    /* A short run spends its time on filling its first window, and long ones leave units idle. */
    size_t run =
        least(rows * columns / (ITEMS_A_UNIT * device->units), MOST_STEPS / most(steps_a_row, 1));
    run = least(most(run, options->window), rows);
    size_t in_scratch = least(device->site->largest_buffer, LARGEST_SCRATCH) /
                        (counts.scratch_words * sizeof(cl_uint) + 1);
    size_t group =
        least(device->local_size / (counts.local_size + 1), least(in_scratch, 4UL * WARP));
    group =
        cl_group(device, MAP_SOURCE, "slide_windows", group > WARP ? group / WARP * WARP : group);
    size_t blocks = divide_up(columns, group);
    shape range =
        groups(group, blocks * divide_up(rows, run), group * (steps_a_row * run + 2 * pairs));
    range.variant = 2 * (size_t)counts.kind + (scan->kind == BE_WINDOW_MOST);
    if (counts.scratch_words > 0)
        range.most_rows = least(most(in_scratch / group, 1),
                                least(range.down, 2 * device->units * ITEMS_A_UNIT / group));

    cl_mem planes = cl_copy_of(device, described, scan->planes * sizeof *described),
           table = cl_copy_of(device, scan->table, scan->table_size * sizeof *scan->table),
           starts = cl_copy_of(device, scan->starts, scan->code_count * sizeof *scan->starts),
           scratch =
               cl_zeros(device, range.most_rows * group * counts.scratch_words * sizeof(cl_uint));
    LAUNCH(device, MAP_SOURCE, "slide_windows", range, BUFFER(self->levels), NUMBER(self->pitch),
           NUMBER(columns), NUMBER(rows), NUMBER(run), BUFFER(planes), NUMBER(scan->planes),
           NUMBER(options->window), NUMBER(scan->coding),
           NUMBER(options->directed ? options->levels : 0), BUFFER(table), BUFFER(starts),
           NUMBER(scan->kind == BE_WINDOW_MOST), NUMBER(counts.kind), NUMBER(counts.slots),
           BUFFER(scratch), NUMBER(counts.scratch_words),
           LOCAL(group * counts.local_size + sizeof(cl_uint)), NUMBER(scan->split),
           NUMBER(plane_of(self->job, statistic)), NUMBER(plane_of(self->job, BE_JOINT_2)),
           BUFFER(self->statistics));
    cl_release(planes);
    cl_release(table);
    cl_release(starts);
    cl_release(scratch);
}

static void map_groups(const mapping *self) {
    host *device = self->host;
    const be_map_job *job = self->job;
    const be_texture_options *options = job->options;
    cl_mem units = cl_copy_of(device, job->units, BE_STATISTICS * sizeof *job->units),
           bits = cl_copy_of(device, job->bits, (job->most_pairs + 1) * sizeof *job->bits),
           features = cl_copy_of(device, job->features, job->feature_count * sizeof *job->features);
    for (size_t group = 0; group < job->groups; group++) {
        for (size_t statistic = 0; statistic < BE_STATISTICS; statistic++)
            if (job->scans[statistic].table)
                slide_windows(self, statistic, group);
        LAUNCH(device, MAP_SOURCE, "finish_features",
               grid(self->tile->columns, self->tile->rows, 32 * job->feature_count),
               BUFFER(self->statistics), NUMBER(self->tile->columns), NUMBER(self->tile->rows),
               NUMBER(job->needs), BUFFER(units), BUFFER(bits), NUMBER(options->directed),
               NUMBER(options->natural_log), NUMBER(options->levels_from_one),
               DOUBLE(options->flat_correlation), BUFFER(features), NUMBER(job->feature_count),
               NUMBER(group),
               NUMBER(job->channels < job->groups * job->feature_count ? job->groups : 0),
               BUFFER(self->valid), BUFFER(self->maps));
    }
    cl_release(units);
    cl_release(bits);
    cl_release(features);
}

be_status cl_map_windows(be_site *site, const be_map_job *job, const be_tile *tile) {
    host *device = site->context;
    size_t windows = tile->columns * tile->rows, margin = job->options->window - 1,
           pitch = tile->columns + margin, level_row = pitch * sizeof(cl_ushort),
           map_row = tile->columns * sizeof(float);
    mapping self = {device,
                    job,
                    tile,
                    pitch,
                    cl_buffer(device, level_row * (tile->rows + margin)),
                    cl_buffer(device, plane_of(job, BE_STATISTICS) * windows * sizeof(double)),
                    cl_buffer(device, job->channels * windows * sizeof(float)),
                    cl_buffer(device, windows * sizeof(float))};
    cl_write_block(device, self.levels, tile->levels,
                   (block){level_row, tile->rows + margin, 1, level_row,
                           tile->level_stride * sizeof(cl_ushort), 0});
    map_groups(&self);
    cl_read_block(device, self.maps, tile->maps,
                  (block){map_row, tile->rows, job->channels, map_row,
                          tile->map_stride * sizeof(float), tile->channel_stride * sizeof(float)});
    cl_release(self.levels);
    cl_release(self.statistics);
    cl_release(self.maps);
    cl_release(self.valid);
    return cl_outcome(device);
}
