/* The features of every window in a tile. Statistics are whole numbers, in fixed point where need
 * be, so tiles, threads and devices all agree. */
#ifndef BE_TEXTURE_TILE_H
#define BE_TEXTURE_TILE_H

#include "texture/texture.h"

typedef struct be_tiler {
    const be_texture_plan *plan;
    be_device *device;
    size_t columns, rows; /* Of the largest tile. */
    size_t scratch_size;
    be_scan scans[BE_STATISTICS];
    double units[BE_STATISTICS];
    uint32_t scanned; /* The statistics that take a scan of their own. */
    be_map_job job;   /* For the device. */
} be_tiler;

/* Start from zero, and destroy whatever the status. */
be_status be_tiler_create(be_tiler *tiler, const be_texture_plan *plan, be_device *device);
void be_tiler_destroy(be_tiler *tiler);

/* With a device, only one call at a time, and with no scratch. */
be_status be_tile_compute(be_tiler *tiler, const be_tile *tile, void *scratch);

#endif
