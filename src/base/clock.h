#ifndef BE_BASE_CLOCK_H
#define BE_BASE_CLOCK_H

#include <time.h>

/* Seconds from an arbitrary start; never goes back. */
static inline double be_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
