/* Colour, co-occurrence and gradient histograms; device/histograms.h describes the jobs. */

/* A group counts into `copies` sub-histograms in local memory. A bin's copies lie side by side, and
 * neighbouring work-items take different ones, so even on a flat image they meet in no bank. With
 * no room for one copy, it counts straight into global memory. */
typedef struct histogram {
    local uint *shared;
    global uint *counts;
    uint bins, copies;
} histogram;

void open_histogram(const histogram *self) {
    for (uint i = get_local_id(0); i < self->bins * self->copies; i += get_local_size(0))
        self->shared[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

void count_in(const histogram *self, uint bin) {
    if (self->copies > 0)
        atomic_inc(&self->shared[bin * self->copies + (get_local_id(0) & (self->copies - 1))]);
    else
        atomic_inc(&self->counts[bin]);
}

void merge_histogram(const histogram *self) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = get_local_id(0); self->copies > 0 && bin < self->bins;
         bin += get_local_size(0)) {
        uint sum = 0;
        for (uint i = 0; i < self->copies; i++)
            sum += self->shared[bin * self->copies + ((bin + i) & (self->copies - 1))];
        if (sum > 0)
            atomic_add(&self->counts[bin], sum);
    }
}

/* A group takes a segment: its first byte, its pixels, its histogram, and channels + 8 * is_deep.
 */
kernel void count_colors(global const uchar *bytes, global const uint4 *segments, uint bins,
                         uint keeps_transparent, uint copies, global uint *counts,
                         local uint *shared) {
    uint4 segment = segments[get_global_id(1)];
    uint channels = segment.w % 8, is_deep = segment.w / 8, total = bins * bins * bins;
    histogram own = {shared, counts + (size_t)segment.z * total, total, copies};
    open_histogram(&own);
    for (uint i = get_local_id(0); i < segment.y; i += get_local_size(0)) {
        uint bin = 0, value = 0;
        for (uint c = 0; c < 4; c++) {
            uint channel = c == 3 ? channels - 1 : channels >= 3 ? c : 0;
            uint at = segment.x + ((i * channels + channel) << is_deep);
            value = is_deep ? upsample(bytes[at + 1], bytes[at]) : bytes[at];
            bin = c < 3 ? bin * bins + (value * bins >> (8 << is_deep)) : bin;
        }
        if (value > 0 || channels % 2 == 1 || keeps_transparent)
            count_in(&own, bin);
    }
    merge_histogram(&own);
}

kernel void count_pairs(global const ushort *levels, uint first, uint stride, uint columns,
                        uint pairs, uint segment, uint step, uint level_count, uint is_reversed,
                        uint copies, global uint *counts, local uint *shared) {
    histogram own = {shared, counts, level_count * level_count, copies};
    open_histogram(&own);
    uint start = get_global_id(1) * segment, end = min(start + segment, pairs);
    for (uint i = start + get_local_id(0); i < end; i += get_local_size(0)) {
        uint at = first + i / columns * stride + i % columns, early = levels[at],
             late = levels[at + step];
        if (max(early, late) < level_count)
            count_in(&own, is_reversed ? late * level_count + early : early * level_count + late);
    }
    merge_histogram(&own);
}

enum { PATCH = 56, HALVES = 18, CELLS = 8, DIRECTIONS = 8, FEATURES = CELLS * CELLS * DIRECTIONS };

/* A group takes a patch. Each half cell is summed in private, and then the cells blend those. */
kernel void gradient_histograms(global const float *patches, global float *vectors) {
    local float halves[DIRECTIONS][HALVES * HALVES], cells[FEATURES], squares[CELLS * CELLS];
    global const float *patch = patches + get_global_id(1) * PATCH * PATCH;
    uint own = get_local_id(0), group = get_local_size(0);
    for (uint i = own; i < HALVES * HALVES; i += group) {
        float sums[DIRECTIONS] = {0};
        for (uint p = 0; p < 9; p++) {
            uint at = (1 + i / HALVES * 3 + p / 3) * PATCH + 1 + i % HALVES * 3 + p % 3;
            float x = patch[at + 1] - patch[at - 1], y = patch[at + PATCH] - patch[at - PATCH];
            float shares[DIRECTIONS] = {
                x - fabs(y),  M_SQRT2_F * fmin(x, y),   y - fabs(x),  M_SQRT2_F * fmin(-x, y),
                -x - fabs(y), M_SQRT2_F * fmin(-x, -y), -y - fabs(x), M_SQRT2_F * fmin(x, -y)};
            for (uint d = 0; d < DIRECTIONS; d++)
                sums[d] += fmax(shares[d], 0);
        }
        for (uint d = 0; d < DIRECTIONS; d++)
            halves[d][i] = sums[d];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint cell = own; cell < CELLS * CELLS; cell += group) {
        float square = 0;
        for (uint d = 0; d < DIRECTIONS; d++) {
            float sum = 0;
            for (uint t = 0; t < 16; t++)
                sum += (t / 4 % 3 ? 3 : 1) * (t % 4 % 3 ? 3 : 1) *
                       halves[d][(cell / CELLS * 2 + t / 4) * HALVES + cell % CELLS * 2 + t % 4];
            cells[cell * DIRECTIONS + d] = sum;
            square += sum;
        }
        squares[cell] = square;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float total = 0;
    for (uint cell = 0; cell < CELLS * CELLS; cell++)
        total += squares[cell];
    for (uint i = own; i < FEATURES; i += group)
        vectors[get_global_id(1) * FEATURES + i] = total > 0 ? sqrt(cells[i] / total) : 0;
}
