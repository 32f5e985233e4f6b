/* Texture maps. A work-item slides a window down one column, so that neighbours read neighbouring
 * levels, and a step costs one row of pairs in and one out. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#include "device/coding.h"
#include "plugins/opencl/storage.h"
#include "texture/statistics.h"

#include "texture/formulas.h"

/* Each work-item's counters are interleaved with those of the rest of its group. */
typedef struct slider {
    global const ulong *table;
    global const uint *starts;
    uint kind, slots, takes_most, gap;
    local ushort *counts;
    local uint *entries; /* A code above its count, or 0. */
    global uint *spilled, *attained;
    ulong result;
} slider;

uint home_of(const slider *self, uint code) {
    return code * 2654435761U >> (clz(self->slots) + 1);
}

/* Moves later entries back into an emptied slot, so that no search has to pass a gap. */
void close_hole(const slider *self, uint hole) {
    uint mask = self->slots - 1, entry;
    for (uint slot = (hole + 1) & mask; (entry = self->entries[slot * self->gap]) != 0;
         slot = (slot + 1) & mask) {
        if (((slot - home_of(self, entry >> 16)) & mask) >= ((slot - hole) & mask)) {
            self->entries[hole * self->gap] = entry;
            self->entries[slot * self->gap] = 0;
            hole = slot;
        }
    }
}

uint change_entry(const slider *self, uint code, int change) {
    uint slot = home_of(self, code), entry;
    while ((entry = self->entries[slot * self->gap]) != 0 && entry >> 16 != code)
        slot = (slot + 1) & (self->slots - 1);
    uint count = (entry & 0xFFFF) + change;
    self->entries[slot * self->gap] = count > 0 ? code << 16 | count : 0;
    if (count == 0)
        close_hole(self, slot);
    return count;
}

void change_code(slider *self, uint code, int change) {
    uint place = code;
    if (self->kind != NO_COUNTS) {
        uint count = self->kind == DENSE_LOCAL    ? (self->counts[code * self->gap] += change)
                     : self->kind == SPARSE_LOCAL ? change_entry(self, code, change)
                                                  : (self->spilled[code * self->gap] += change);
        place = self->starts[code] + count - (change > 0);
    }
    ulong value = self->table[place];
    if (self->takes_most)
        self->attained[value * self->gap] += change;
    self->result = self->takes_most ? max(self->result, value)
                   : change > 0     ? self->result + value
                                    : self->result - value;
}

/* `directed_levels` is 0 for a symmetric matrix. */
void change_row(slider *self, global const ushort *row, uint4 plane, uint coding,
                uint directed_levels, int change) {
    for (uint x = 0; x < plane.z; x++) {
        uint i = row[x + plane.x], j = row[x + plane.y], high = max(i, j), low = min(i, j);
        if (high < BE_NO_LEVEL)
            change_code(self,
                        coding == BE_OF_SUM    ? i + j
                        : coding == BE_OF_GAP  ? high - low
                        : coding != BE_OF_PAIR ? i
                        : directed_levels > 0  ? i * directed_levels + j
                                               : high * (high + 1) / 2 + low,
                        change);
    }
}

/* A group takes a block of columns for a run of rows. It leaves the scratch at zero, as it was. */
kernel void slide_windows(global const ushort *levels, uint pitch, uint columns, uint rows,
                          uint run, global const uint4 *planes, uint plane_count, uint window,
                          uint coding, uint directed_levels, global const ulong *table,
                          global const uint *starts, uint takes_most, uint kind, uint slots,
                          global uint *scratch, uint scratch_words, local uint *shared, uint split,
                          uint low_plane, uint high_plane, global double *statistics) {
    uint own = get_local_id(0), group = get_local_size(0), blocks = (columns + group - 1) / group;
    uint x = get_global_id(1) % blocks * group + own, top = get_global_id(1) / blocks * run;
    if (x >= columns)
        return;
    scratch += scratch_words > 0 ? get_group_id(1) * group * scratch_words + own : 0;
    slider self = {table,
                   starts,
                   kind,
                   slots,
                   takes_most,
                   group,
                   (local ushort *)shared + own,
                   shared + own,
                   scratch,
                   scratch + (kind == DENSE_GLOBAL ? slots * group : 0),
                   0};
    for (uint slot = 0; kind == DENSE_LOCAL && slot < slots; slot++)
        self.counts[slot * group] = 0;
    for (uint slot = 0; kind == SPARSE_LOCAL && slot < slots; slot++)
        self.entries[slot * group] = 0;
    int count = min(run, rows - top), end = scratch_words > 0 ? count + window : count;
    levels += top * pitch + x;
    for (int y = 1 - (int)window; y < end; y++) {
        for (int change = -1; change <= 1; change += 2) {
            for (uint p = 0; p < plane_count; p++) {
                int height = planes[p].w, row = change < 0 ? y - 1 : y + height - 1;
                if (row >= 0 && row < count + height - 1)
                    change_row(&self, levels + row * pitch, planes[p], coding, directed_levels,
                               change);
            }
        }
        if (y < 0 || y >= count)
            continue;
        while (takes_most && self.result > 0 && self.attained[self.result * group] == 0)
            self.result--;
        uint at = (top + y) * columns + x;
        if (split > 0)
            statistics[high_plane * rows * columns + at] = (long)(self.result >> split);
        statistics[low_plane * rows * columns + at] =
            (long)(split > 0 ? self.result & ((1UL << split) - 1) : self.result);
    }
}

/* `averaged` is the number of groups of offsets to average over, or 0. Those that have no pair in a
 * window are left out, and `valid` counts the others. */
kernel void finish_features(global const double *statistics, uint columns, uint rows, uint needs,
                            global const double *units, global const double *bits, uint is_directed,
                            uint is_natural, uint origin, double flat_correlation,
                            global const uint *features, uint feature_count, uint group,
                            uint averaged, global float *valid, global float *maps) {
    uint at = get_global_id(1) * columns + get_global_id(0), size = rows * columns;
    if (get_global_id(0) >= columns)
        return;
    be_windows self = {.is_directed = is_directed,
                       .log_unit = is_natural ? M_LN2 : 1,
                       .origin = origin,
                       .flat_correlation = flat_correlation};
    self.of.count = 1;
#pragma unroll
    for (uint s = 0; s < BE_STATISTICS; s++) {
        self.of.values[s][0] =
            needs >> s & 1 ? statistics[popcount(needs & ((1U << s) - 1)) * size + at] : 0;
        self.of.units[s] = units[s];
    }
    uint pairs = self.of.values[BE_PAIRS][0];
    self.shares[0] = 1.0 / pairs;
    self.bits[0] = bits[pairs];
    float counted = (averaged > 0 && group > 0 ? valid[at] : 0) + (pairs > 0);
    valid[at] = counted;
    maps += (averaged > 0 ? 0 : group * feature_count * size) + at;
    for (uint f = 0; f < feature_count; f++, maps += size) {
        float value;
        be_apply_formula(&self, features[f], &value);
        if (averaged > 0 && group > 0)
            value = pairs > 0 ? value + (counted > 1 ? *maps : 0) : *maps;
        /* Unlike a division of floats, this is rounded correctly on every device. */
        if (group + 1 == averaged)
            value = (double)value / counted;
        *maps = isnan(value) ? as_float(0x7FC00000) : value;
    }
}
