#include "plugins/opencl/remote.h"

#include <stdlib.h>

const remote *cl_fetch(host *self, be_ranking *ranking, unsigned arrays) {
    static const remote NOTHING = {0};
    size_t size = array_size(ranking);
    remote *copy = ranking->remote;
    if (!copy) {
        if (!(copy = ranking->remote = calloc(1, sizeof *copy))) {
            cl_fail(self, BE_ERROR_MEMORY, "out of memory");
            return &NOTHING;
        }
        copy->members = ranking->members ? cl_buffer(self, size) : NULL;
        copy->lists = cl_buffer(self, size);
        copy->slots = ranking->members ? cl_buffer(self, size) : copy->lists;
        copy->distances = cl_buffer(self, size);
        copy->updated = cl_buffer(self, size);
        copy->largest = cl_buffer(self, ranking->items * sizeof(float));
    }
    arrays &= ~(ranking->only_on_device | ranking->also_on_device);
    if (arrays & BE_MEMBERS && ranking->members)
        cl_write(self, copy->members, ranking->members, size);
    if (arrays & BE_DISTANCES)
        cl_write(self, copy->distances, ranking->distances, size);
    if (arrays & BE_UPDATED)
        cl_write(self, copy->updated, ranking->updated, size);
    if (arrays & BE_ORDER) {
        cl_write(self, copy->lists, ranking->lists, size);
        cl_write(self, copy->slots, ranking->slots, ranking->members ? size : 0);
        cl_write(self, copy->largest, ranking->largest, ranking->items * sizeof(float));
    }
    ranking->also_on_device |= arrays;
    return copy;
}

be_status cl_have_written(host *self, be_ranking *ranking, unsigned arrays) {
    ranking->only_on_device |= arrays;
    ranking->also_on_device &= ~arrays;
    return cl_outcome(self);
}

be_status cl_download(be_site *site, be_ranking *ranking, unsigned arrays) {
    host *self = site->context;
    const remote *copy = ranking->remote;
    size_t size = array_size(ranking);
    arrays = (arrays | (arrays & BE_ORDER ? BE_MEMBERS : 0)) & ranking->only_on_device;
    if (arrays & BE_MEMBERS && ranking->members)
        cl_read(self, copy->members, 0, ranking->members, size);
    if (arrays & BE_DISTANCES)
        cl_read(self, copy->distances, 0, ranking->distances, size);
    if (arrays & BE_UPDATED)
        cl_read(self, copy->updated, 0, ranking->updated, size);
    if (arrays & BE_ORDER) {
        cl_read(self, copy->slots, 0, ranking->slots, size);
        cl_read(self, copy->largest, 0, ranking->largest, ranking->items * sizeof(float));
    }
    /* The lists follow from the slots, so they need not cross the bus. */
    for (size_t row = 0; self->status == BE_OK && arrays & BE_ORDER && ranking->members &&
                         row < size / sizeof(cl_uint);
         row += ranking->length)
        for (size_t at = row; at < row + ranking->length; at++)
            ranking->lists[at] =
                ranking->members[row + least(ranking->slots[at], ranking->length - 1)];
    ranking->only_on_device &= ~arrays;
    ranking->also_on_device |= arrays;
    return cl_outcome(self);
}

be_status cl_download_heads(be_site *site, const be_ranking *ranking, size_t length,
                            uint32_t *heads) {
    const remote *copy = ranking->remote;
    cl_read_block(site->context, copy->lists, heads,
                  (block){least(length, ranking->length) * sizeof *heads, ranking->items, 1,
                          ranking->length * sizeof *heads, length * sizeof *heads, 0});
    cl_read(site->context, copy->largest, 0, ranking->largest, ranking->items * sizeof(float));
    return cl_outcome(site->context);
}

void cl_forget(be_ranking *ranking) {
    remote *copy = ranking->remote;
    if (!copy)
        return;
    cl_mem buffers[] = {
        copy->members,   copy->lists,   copy->slots == copy->lists ? NULL : copy->slots,
        copy->distances, copy->updated, copy->largest};
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        cl_release(buffers[i]);
    free(copy);
    ranking->remote = NULL;
    ranking->only_on_device = ranking->also_on_device = 0;
}
