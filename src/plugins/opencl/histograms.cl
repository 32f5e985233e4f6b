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
    uint4 segment = segments[get_group_id(0)];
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

kernel void count_pairs(global const ushort *levels, uint stride, uint columns, uint rows,
                        uint step, uint level_count, uint is_reversed, uint copies,
                        global uint *counts, local uint *shared) {
    histogram own = {shared, counts, level_count * level_count, copies};
    open_histogram(&own);
    for (uint i = get_global_id(0); i < columns * rows; i += get_global_size(0)) {
        uint at = i / columns * stride + i % columns, early = levels[at], late = levels[at + step];
        if (max(early, late) < level_count)
            count_in(&own, is_reversed ? late * level_count + early : early * level_count + late);
    }
    merge_histogram(&own);
}

#define WINDOWS                                                                                    \
    global const uint *codes, global const uint2 *sizes, uint planes, uint plane_size,             \
        uint stride, uint columns, global const ulong *table, global ulong *results

/* Sums are separable: first down each column of one plane, and then across. */
kernel void sum_columns(global const uint *codes, uint first, uint stride, uint height,
                        global const ulong *table, global ulong *sums) {
    uint at = get_global_id(1) * stride + get_global_id(0);
    if (get_global_id(0) >= stride)
        return;
    ulong sum = 0;
    for (uint y = 0; y < height; y++)
        sum += table[codes[first + at + y * stride]];
    sums[at] = sum;
}

kernel void sum_across(global const ulong *sums, uint stride, uint columns, uint width, uint adds,
                       global ulong *results) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= columns)
        return;
    ulong sum = adds ? results[y * columns + x] : 0;
    for (uint i = 0; i < width; i++)
        sum += sums[y * stride + x + i];
    results[y * columns + x] = sum;
}

/* For small windows (Igual et al.): a work-item keeps only the cells that are not zero, as a list
 * of codes with their counts, interleaved with its neighbours' lists in local memory. */
kernel void count_sparse(WINDOWS, global const uint *starts, uint takes_most, local uint *shared) {
    uint x = get_global_id(0), y = get_global_id(1), gap = get_local_size(0), length = 0;
    if (x >= columns)
        return;
    local uint *list = shared + get_local_id(0);
    ulong result = 0;
    for (uint plane = 0; plane < planes; plane++) {
        for (uint i = 0; i < sizes[plane].x * sizes[plane].y; i++) {
            uint code = codes[plane * plane_size + (y + i / sizes[plane].x) * stride + x +
                              i % sizes[plane].x];
            uint place = 0;
            while (place < length && list[place * gap] >> 8 != code)
                place++;
            uint entry = place < length ? list[place * gap] : code << 8;
            length += place == length;
            list[place * gap] = entry + 1;
            ulong value = table[starts[code] + (entry & 255)];
            result = takes_most ? max(result, value) : result + value;
        }
    }
    results[y * columns + x] = result;
}

/* For large windows: a group keeps one window's dense matrix, `span` cells of it at a time. The
 * count that an increment finds there is all that the result needs, so the matrix is never scanned.
 */
kernel void count_dense(WINDOWS, global const uint *starts, uint takes_most, uint code_count,
                        uint span, local uint *matrix, local ulong *partial) {
    uint x = get_group_id(0), y = get_global_id(1), own = get_local_id(0),
         group = get_local_size(0);
    ulong result = 0;
    for (uint first = 0; first < code_count; first += span) {
        for (uint i = own; i < span; i += group)
            matrix[i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint plane = 0; plane < planes; plane++) {
            for (uint i = own; i < sizes[plane].x * sizes[plane].y; i += group) {
                uint code = codes[plane * plane_size + (y + i / sizes[plane].x) * stride + x +
                                  i % sizes[plane].x];
                ulong value = code - first < span
                                  ? table[starts[code] + atomic_inc(&matrix[code - first])]
                                  : 0;
                result = takes_most ? max(result, value) : result + value;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    partial[own] = result;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 1; own == 0 && i < group; i++)
        result = takes_most ? max(result, partial[i]) : result + partial[i];
    if (own == 0)
        results[y * columns + x] = result;
}

enum { PATCH = 56, HALVES = 18, CELLS = 8, DIRECTIONS = 8, FEATURES = CELLS * CELLS * DIRECTIONS };

/* A group takes a patch. Each half cell is summed in private, and then the cells blend those. */
kernel void gradient_histograms(global const float *patches, global float *vectors) {
    local float halves[DIRECTIONS][HALVES * HALVES], cells[FEATURES], squares[CELLS * CELLS];
    global const float *patch = patches + get_group_id(0) * PATCH * PATCH;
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
        vectors[get_group_id(0) * FEATURES + i] = total > 0 ? sqrt(cells[i] / total) : 0;
}
