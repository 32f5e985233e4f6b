/* Allocation with checked sizes. Every block is released with free(). */
#ifndef BE_BASE_MEMORY_H
#define BE_BASE_MEMORY_H

#include "base/error.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    BE_CACHE_LINE = 64,
    BE_APART = 128 /* Keeps two threads' data apart, as lines are fetched in pairs. */
};

#define BE_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t be_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t be_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t be_divide_up(size_t value, size_t unit) {
    return value / unit + (value % unit != 0);
}

/* These saturate, so that a size which overflows fails to allocate. */
static inline size_t be_times(size_t a, size_t b) {
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t be_plus(size_t a, size_t b) {
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static inline size_t be_round_up(size_t value, size_t unit) {
    return be_times(be_divide_up(value, unit), unit);
}

/* The most that this process can have: the machine's, or its control group's or its own limit. */
size_t be_memory_limit(void);

/* Zeroed and aligned to BE_APART; in huge pages if large. NULL, with a message, on failure. */
void *be_allocate(size_t count, size_t size);

/* The same, but not zeroed, so that its first user decides where its pages lie. */
void *be_allocate_untouched(size_t count, size_t size);

/* Points `pointer` at `count` zeroed elements, and gives a status. */
#define BE_NEW(pointer, count)                                                                     \
    (((pointer) = be_allocate((count), sizeof *(pointer))) ? BE_OK : BE_ERROR_MEMORY)

/* Bytes that grow; zero is an empty buffer. Also serves as a growing array of any type. */
typedef struct be_buffer {
    void *data;
    size_t size, capacity;
} be_buffer;

be_status be_buffer_grow(be_buffer *buffer, size_t extra);

/* Makes room for `extra` bytes after `size`. */
static inline be_status be_buffer_reserve(be_buffer *buffer, size_t extra) {
    return buffer->data && extra <= buffer->capacity - buffer->size ? BE_OK
                                                                    : be_buffer_grow(buffer, extra);
}

static inline char *be_buffer_end(const be_buffer *buffer) {
    return (char *)buffer->data + buffer->size;
}

be_status be_buffer_append(be_buffer *buffer, const void *bytes, size_t size);
/* Puts a NUL after the contents, not counted in their size. */
be_status be_buffer_terminate(be_buffer *buffer);
void be_buffer_free(be_buffer *buffer);

/* Copies a caller's struct, which starts with its size, over the library's defaults. */
be_status be_adopt_struct(void *ours, size_t our_size, const void *theirs, const char *type);

#endif
