/* The one table of operations that can be offloaded. The subjects fill it for the CPU, and a
 * plug-in exports it as `be_device_plugin`. A plug-in calls nothing in the library. */
#ifndef BE_DEVICE_OPERATIONS_H
#define BE_DEVICE_OPERATIONS_H

#include "device/histograms.h"
#include "device/ranking.h"

#include <besteffort/device.h>

enum { BE_DEVICE_ABI = 2, BE_DEVICE_TEXT = 512 };
/* Choices other than a number. The last two take only a GPU whose arithmetic is the CPU's. */
enum { BE_ANY_DEVICE = -1, BE_GPU_FOR_MAPS = -2, BE_GPU_FOR_RANKING = -3 };

/* What every operation is given. */
typedef struct be_site {
    be_team *team; /* For the CPU. */
    void *context; /* A plug-in's own. */
    size_t largest_buffer;
    bool has_doubles, has_exact_floats;
    char name[BE_DEVICE_TEXT];
    char failure[BE_DEVICE_TEXT];                             /* A plug-in's message. */
    double startup_seconds, transfer_seconds, kernel_seconds; /* Running totals. */
    uint64_t transfer_bytes;
} be_site;

typedef struct be_operations {
    unsigned abi;
    be_status (*list)(be_site *site, be_note_fn *found, void *user);
    be_status (*open)(be_site *site, int choice);
    void (*close)(be_site *site);

    be_status (*find_nearest)(be_site *site, be_ranking *ranking, const be_feature_job *job);
    /* Each step first fetches the arrays that it needs, if they are elsewhere. */
    be_status (*update)(be_site *site, be_ranking *ranking, const be_update *update);
    be_status (*normalize)(be_site *site, be_ranking *ranking);
    be_status (*sort)(be_site *site, be_ranking *ranking);
    /* Brings these arrays back to the host; and frees a ranking's copy on the device. */
    be_status (*download)(be_site *site, be_ranking *ranking, unsigned arrays);
    be_status (*download_heads)(be_site *site, const be_ranking *ranking, size_t length,
                                uint32_t *heads);
    void (*forget)(be_ranking *ranking);

    be_status (*count_colors)(be_site *site, const be_color_job *job);
    be_status (*count_pairs)(be_site *site, const be_pair_job *job);
    be_status (*map_windows)(be_site *site, const be_map_job *job, const be_tile *tile);
    be_status (*gradient_histograms)(be_site *site, const float *patches, size_t count,
                                     float *vectors);
} be_operations;

#endif
