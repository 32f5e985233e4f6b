/* XXH3, inlined from its header so that nothing more is linked. */
#ifndef BE_BASE_HASH_H
#define BE_BASE_HASH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#endif
