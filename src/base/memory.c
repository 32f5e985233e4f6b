#include "base/memory.h"

#include "base/cgroup.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

enum { HUGE_PAGE = 2 << 20 };

/* The kernel would grant more than it has, and kill the process when the pages are touched. */
static size_t machine_bytes(void) {
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        return SIZE_MAX / 2;
    return be_times(machine.totalram + machine.totalswap, machine.mem_unit);
}

size_t be_memory_limit(void) {
    struct rlimit own;
    return be_min(be_min(be_own_cgroup_limit(BE_RESOURCE_MEMORY), machine_bytes()),
                  getrlimit(RLIMIT_AS, &own) == 0 ? own.rlim_cur : SIZE_MAX);
}

void *be_allocate_untouched(size_t count, size_t size) {
    size_t bytes = be_round_up(be_max(be_times(count, size), 1), BE_APART);
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : BE_APART;
    void *block = NULL;
    if ((bytes >= HUGE_PAGE && bytes > machine_bytes()) ||
        posix_memalign(&block, alignment, bytes) != 0) {
        be_fail(BE_ERROR_MEMORY, "out of memory: cannot allocate %.1f MB", (double)bytes / 1e6);
        return NULL;
    }
    if (alignment == HUGE_PAGE)
        madvise(block, bytes, MADV_HUGEPAGE); /* Random rows would otherwise miss the TLB. */
    return block;
}

void *be_allocate(size_t count, size_t size) {
    void *block = be_allocate_untouched(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

be_status be_buffer_grow(be_buffer *buffer, size_t extra) {
    size_t capacity = be_max(be_plus(buffer->size, extra), be_times(buffer->capacity, 2));
    capacity = be_max(capacity, BE_CACHE_LINE);
    bool fits = capacity < HUGE_PAGE || be_plus(buffer->size, extra) <= machine_bytes();
    void *data = fits ? realloc(buffer->data, capacity) : NULL;
    if (!data)
        return be_fail_memory();
    buffer->data = data;
    buffer->capacity = capacity;
    return BE_OK;
}

be_status be_buffer_append(be_buffer *buffer, const void *bytes, size_t size) {
    BE_TRY(be_buffer_reserve(buffer, size));
    if (size > 0)
        memcpy(be_buffer_end(buffer), bytes, size);
    buffer->size += size;
    return BE_OK;
}

be_status be_buffer_terminate(be_buffer *buffer) {
    BE_TRY(be_buffer_reserve(buffer, 1));
    *be_buffer_end(buffer) = '\0';
    return BE_OK;
}

void be_buffer_free(be_buffer *buffer) {
    free(buffer->data);
    *buffer = (be_buffer){0};
}

be_status be_adopt_struct(void *ours, size_t our_size, const void *theirs, const char *type) {
    if (!theirs)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the %s may not be NULL", type);
    size_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size <= sizeof their_size)
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s.size is not set", type);
    if (their_size > our_size)
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s comes from a newer version of the library", type);
    memcpy(ours, theirs, their_size);
    memcpy(ours, &our_size, sizeof our_size);
    return BE_OK;
}
