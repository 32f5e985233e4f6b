/* A ranking's copy on a device. Arrays stay there until the host asks for them. */
#ifndef BE_PLUGINS_OPENCL_REMOTE_H
#define BE_PLUGINS_OPENCL_REMOTE_H

#include "plugins/opencl/host.h"

typedef struct remote {
    cl_mem members, lists, slots, distances, updated, largest;
} remote;

static inline size_t array_size(const be_ranking *ranking) {
    return ranking->items * ranking->length * sizeof(cl_uint);
}

/* Sends those of these arrays that are not there yet. */
const remote *cl_fetch(host *self, be_ranking *ranking, unsigned arrays);
be_status cl_have_written(host *self, be_ranking *ranking, unsigned arrays);

#endif
