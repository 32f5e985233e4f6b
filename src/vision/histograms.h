/* The CPU's table of histogram operations. */
#ifndef BE_VISION_HISTOGRAMS_H
#define BE_VISION_HISTOGRAMS_H

#include "base/memory.h"
#include "device/device.h"

be_status be_count_colors(be_site *site, const be_color_job *job);
be_status be_count_pairs(be_site *site, const be_pair_job *job);
be_status be_scan_windows(be_site *site, const be_window_job *job);
be_status be_gradient_histograms(be_site *site, const float *patches, size_t count, float *vectors);

static const be_operations BE_HISTOGRAMS_ON_CPU = {.abi = BE_DEVICE_ABI,
                                                   .count_colors = be_count_colors,
                                                   .count_pairs = be_count_pairs,
                                                   .scan_windows = be_scan_windows,
                                                   .gradient_histograms = be_gradient_histograms};

/* Runs an operation on a device, or with a team on the CPU if that is NULL. */
#define BE_OPERATE(device, cpu_team, operation, ...)                                               \
    ((device) ? be_device_outcome(device,                                                          \
                                  (device)->operations->operation(&(device)->site, __VA_ARGS__))   \
              : BE_HISTOGRAMS_ON_CPU.operation(&(be_site){.team = (cpu_team)}, __VA_ARGS__))

/* Counting takes less time than sending the pixels would, so `auto` keeps it on the CPU. */
static inline be_device *be_device_for_counting(be_device *device) {
    return be_device_for(device, 0);
}

#endif
