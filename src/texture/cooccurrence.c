/* Co-occurrence matrices of whole regions. */
#include "base/clock.h"
#include "texture/texture.h"

#include <math.h>
#include <string.h>

enum { STRIP_PIXELS = 1 << 22, PIXELS_A_TASK = 1 << 19 };

struct be_cooccurrence {
    be_texture_plan plan;
    uint64_t *counts; /* Directed; a matrix for each offset. */
    be_texture_result latest;
};

typedef struct counting {
    const be_pair_job *job;
    const be_pair_set *set;
    size_t rows_a_task;
} counting;

static be_status count_rows(size_t task, size_t worker, void *user) {
    (void)worker;
    const counting *self = user;
    const be_pair_job *job = self->job;
    const be_pair_set *set = self->set;
    size_t side = job->level_count + 1, first = task * self->rows_a_task;
    uint32_t *counts; /* Two copies, since a run of equal pairs would wait on one counter. */
    BE_TRY(BE_NEW(counts, 2 * side * side));
    for (size_t row = first; row < be_min(first + self->rows_a_task, set->rows); row++) {
        const uint16_t *early = job->levels + set->first + row * job->stride,
                       *late = early + set->step;
        for (size_t x = 0, columns = set->columns; x < columns; x++)
            counts[2 * (be_min(early[x], side - 1) * side + be_min(late[x], side - 1)) + x % 2]++;
    }
    for (size_t i = 0; i < job->level_count; i++)
        for (size_t j = 0; j < job->level_count; j++)
            if (counts[2 * (i * side + j)] + counts[2 * (i * side + j) + 1] > 0)
                __atomic_fetch_add(&set->counts[set->is_reversed ? j * job->level_count + i
                                                                 : i * job->level_count + j],
                                   counts[2 * (i * side + j)] + counts[2 * (i * side + j) + 1],
                                   __ATOMIC_RELAXED);
    free(counts);
    return BE_OK;
}

static be_status count_pairs_on_cpu(be_site *site, const be_pair_job *job) {
    for (const be_pair_set *set = job->sets; set < job->sets + job->set_count; set++) {
        counting self = {job, set, be_divide_up(PIXELS_A_TASK, set->columns)};
        BE_TRY(be_parallel_for(site->team, be_divide_up(set->rows, self.rows_a_task), count_rows,
                               &self));
    }
    return BE_OK;
}

be_status be_cooccurrence_create(const be_texture_options *options, be_cooccurrence **matrices) {
    BE_REQUIRE(matrices);
    BE_TRY(BE_NEW(*matrices, 1));
    be_cooccurrence *self = *matrices;
    be_status status = be_texture_plan_create(&self->plan, options);
    if (status == BE_OK)
        status = BE_NEW(self->counts, self->plan.options.offset_count * self->plan.options.levels *
                                          self->plan.options.levels);
    if (status != BE_OK) {
        be_cooccurrence_destroy(self);
        *matrices = NULL;
    }
    return status;
}

void be_cooccurrence_destroy(be_cooccurrence *matrices) {
    if (matrices)
        free(matrices->counts);
    free(matrices);
}

/* The pairs whose upper ends are in the first `rows` of a strip that has `held`. */
static be_status count_strip(be_cooccurrence *self, const uint16_t *strip, size_t stride,
                             size_t width, size_t rows, size_t held, be_team *team) {
    const be_texture_options *options = &self->plan.options;
    be_pair_set sets[BE_MAX_OFFSETS];
    be_pair_job job = {strip, (held - 1) * stride + width, stride, options->levels, sets, 0};
    for (size_t i = 0; i < options->offset_count; i++) {
        be_offset offset = self->plan.offsets[i];
        bool is_reversed = offset.dy < 0 || (offset.dy == 0 && offset.dx < 0);
        size_t across = (size_t)abs(offset.dx), down = (size_t)abs(offset.dy);
        bool goes_left = is_reversed ? offset.dx > 0 : offset.dx < 0;
        if (across >= width || down >= held)
            continue;
        sets[job.set_count++] =
            (be_pair_set){goes_left ? across : 0,
                          width - across,
                          be_min(rows, held - down),
                          goes_left ? down * stride - across : down * stride + across,
                          is_reversed,
                          self->counts + i * options->levels * options->levels};
    }
    be_device *device = be_device_for_counting(options->device);
    return BE_OPERATE(device, team, count_pairs, count_pairs_on_cpu, &job);
}

static be_status add_region(be_cooccurrence *self, be_levels *levels, be_region region,
                            uint16_t **strip, be_team *team) {
    size_t stride = levels->raster.width, reach = 0, rows = be_divide_up(STRIP_PIXELS, stride);
    if (be_plus(region.left, region.width) > stride ||
        be_plus(region.top, region.height) > levels->raster.height)
        return BE_FAIL(BE_ERROR_INPUT, "%s: the region is not inside its %zu x %zu pixels",
                       levels->raster.name, stride, levels->raster.height);
    for (size_t i = 0; i < self->plan.options.offset_count; i++)
        reach = be_max(reach, (size_t)abs(self->plan.offsets[i].dy));
    const be_device *device = be_device_for_counting(self->plan.options.device);
    size_t fitting = device ? device->site.largest_buffer / (stride * sizeof **strip) : SIZE_MAX;
    rows = be_min(rows, fitting > reach ? fitting - reach : 1);
    if (!(*strip =
              be_allocate_untouched(be_min(rows + reach, region.height) * stride, sizeof **strip)))
        return BE_ERROR_MEMORY;
    for (size_t top = 0, held = 0; top < region.height; top += rows) {
        for (; held < be_min(rows + reach, region.height - top); held++)
            BE_TRY(be_levels_read(levels, region.top + top + held, *strip + held * stride));
        BE_TRY(count_strip(self, *strip + region.left, stride, region.width, rows, held, team));
        if (held > rows)
            memmove(*strip, *strip + rows * stride, (held - rows) * stride * sizeof **strip);
        held -= be_min(rows, held);
    }
    be_levels_note_counts(levels);
    return BE_OK;
}

be_status be_cooccurrence_add(be_cooccurrence *matrices, const be_texture_source *source,
                              const be_region *region, be_team *team) {
    BE_REQUIRE(matrices, source);
    be_levels levels = {0};
    uint16_t *strip = NULL;
    double start = be_now();
    be_status status = be_levels_open(&levels, source, &matrices->plan.options);
    if (status == BE_OK)
        status = add_region(matrices, &levels,
                            region ? *region
                                   : (be_region){0, 0, levels.raster.width, levels.raster.height},
                            &strip, team);
    matrices->latest.low = levels.low;
    matrices->latest.high = levels.high;
    matrices->latest.clipped += levels.clipped;
    matrices->latest.compute_seconds += be_now() - start - levels.reading_seconds;
    free(strip);
    be_levels_close(&levels);
    return status;
}

static uint64_t count_at(const be_cooccurrence *self, size_t offset, size_t i, size_t j) {
    size_t levels = self->plan.options.levels;
    const uint64_t *counts = self->counts + offset * levels * levels;
    return counts[i * levels + j] + (self->plan.options.directed ? 0 : counts[j * levels + i]);
}

static bool has_offset(const be_cooccurrence *matrices, size_t offset) {
    return matrices && offset < matrices->plan.options.offset_count;
}

void be_cooccurrence_dense(const be_cooccurrence *matrices, size_t offset, uint64_t *counts) {
    if (!has_offset(matrices, offset) || !counts)
        return;
    size_t levels = matrices->plan.options.levels;
    for (size_t cell = 0; cell < levels * levels; cell++)
        counts[cell] = count_at(matrices, offset, cell / levels, cell % levels);
}

size_t be_cooccurrence_sparse(const be_cooccurrence *matrices, size_t offset,
                              be_matrix_entry *entries, size_t room) {
    if (!has_offset(matrices, offset))
        return 0;
    size_t found = 0;
    for (uint32_t i = 0; i < matrices->plan.options.levels; i++)
        for (uint32_t j = 0; j < matrices->plan.options.levels; j++)
            if (count_at(matrices, offset, i, j) > 0 && found++ < room && entries)
                entries[found - 1] = (be_matrix_entry){i, j, count_at(matrices, offset, i, j)};
    return found;
}

static double log_term(double weight) {
    return weight > 0 ? weight * log2(2 * weight) : 0;
}

static void sum_statistics(const be_cooccurrence *self, size_t first, size_t end, double *sums) {
    static const be_statistic LOGS[] = {BE_SUM_LOG, BE_GAP_LOG, BE_FIRST_LOG, BE_SECOND_LOG};
    size_t levels = self->plan.options.levels;
    double margins[BE_COUNT(LOGS)][2 * BE_MAX_LEVELS] = {{0}};
    for (size_t i = 0; i < levels; i++) {
        for (size_t j = 0; j < levels; j++) {
            double weight = 0;
            for (size_t offset = first; offset < end; offset++)
                weight +=
                    (double)count_at(self, offset, i, j) / (self->plan.options.directed ? 1 : 2);
            const size_t codes[] = {i + j, be_max(i, j) - be_min(i, j), i, j};
            for (size_t m = 0; m < BE_COUNT(codes); m++)
                margins[m][codes[m]] += weight;
            sums[BE_JOINT_LOG] += log_term(weight);
            sums[BE_JOINT_2] += 2 * weight * weight;
            sums[BE_JOINT_MOST] = fmax(sums[BE_JOINT_MOST], 2 * weight);
        }
    }
    for (be_statistic statistic = 0, m = 0; m < BE_COUNT(LOGS); m += statistic++ == LOGS[m])
        for (size_t code = 0; code < 2 * levels; code++)
            sums[statistic] += statistic == LOGS[m]
                                   ? log_term(margins[m][code])
                                   : margins[m][code] * be_statistic_term(statistic, code, levels);
}

static void compute_row(const be_cooccurrence *self, float *row) {
    const be_texture_plan *plan = &self->plan;
    size_t offsets = plan->options.offset_count / plan->groups, valid = 0;
    for (size_t group = 0; group < plan->groups; group++) {
        double sums[BE_STATISTICS] = {0};
        float features[BE_MAX_TEXTURE_FEATURES * BE_WINDOWS_AT_ONCE];
        be_statistics statistics = {.count = 1};
        sum_statistics(self, group * offsets, (group + 1) * offsets, sums);
        for (size_t i = 0; i < BE_STATISTICS; i++) {
            statistics.values[i] = &sums[i];
            statistics.units[i] = 1;
        }
        be_compute_features(plan, &statistics, features);
        valid += sums[BE_PAIRS] > 0;
        for (size_t f = 0; f < plan->feature_count; f++) {
            if (plan->options.rule == BE_OFFSETS_EACH)
                row[group * plan->feature_count + f] = features[f * BE_WINDOWS_AT_ONCE];
            else if (sums[BE_PAIRS] > 0)
                row[f] += features[f * BE_WINDOWS_AT_ONCE];
        }
    }
    for (size_t f = 0; plan->options.rule != BE_OFFSETS_EACH && f < plan->feature_count; f++)
        row[f] = valid > 0 ? row[f] / (float)valid : NAN;
}

be_status be_cooccurrence_features(const be_cooccurrence *matrices, be_texture_result **result) {
    BE_REQUIRE(result);
    *result = NULL;
    BE_REQUIRE(matrices);
    be_owned_texture *made;
    be_status status = be_texture_result_create(&matrices->plan, matrices->latest.low,
                                                matrices->latest.high, false, &made);
    if (status == BE_OK)
        status = BE_NEW(made->values, matrices->plan.channels);
    if (status != BE_OK) {
        be_texture_result_destroy((be_texture_result *)made);
        return status;
    }
    compute_row(matrices, made->values);
    made->shown.values = made->values;
    made->shown.clipped = matrices->latest.clipped;
    made->shown.compute_seconds = matrices->latest.compute_seconds;
    *result = &made->shown;
    return BE_OK;
}
