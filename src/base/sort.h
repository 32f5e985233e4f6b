#ifndef BE_BASE_SORT_H
#define BE_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Sorts into rising order, in linear time. `spare` has room for `count` keys. */
void be_sort_keys(uint64_t *keys, uint64_t *spare, size_t count);

#endif
