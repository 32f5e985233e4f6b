/* Chooses the kernel table. Compiled with no instruction-set flag, so that it runs anywhere. */
#include "base/error.h"
#include "base/number.h"
#include "kernels/kernels.h"

#include <besteffort/vector.h>

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_TABLES = 4 };

static const be_kernels *available[MAX_TABLES];
static const be_kernels *active;
static char refusal[256]; /* Why BESTEFFORT_ISA was not followed. */
static pthread_once_t chosen = PTHREAD_ONCE_INIT;

static size_t list_available(void) {
    size_t count = 0;
    available[count++] = &be_kernels_reference;
#if defined(__x86_64__)
    available[count++] = &be_kernels_sse2;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        available[count++] = &be_kernels_avx2;
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512vl"))
            available[count++] = &be_kernels_avx512;
    }
#elif defined(__aarch64__)
    available[count++] = &be_kernels_neon;
#endif
    return count;
}

static void choose(void) {
    size_t count = list_available();
    active = available[count - 1];
    const char *forced = getenv("BESTEFFORT_ISA");
    if (!forced || forced[0] == '\0')
        return;
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(forced, available[i]->name) == 0) {
            active = available[i];
            return;
        }
    }
    size_t length =
        be_format(refusal, sizeof refusal, "BESTEFFORT_ISA is '%.40s'; this CPU can run", forced);
    for (size_t i = 0; i < count; i++)
        length += be_format(refusal + length, sizeof refusal - length, "%s %s", i ? "," : "",
                            available[i]->name);
}

const be_kernels *be_kernels_active(void) {
    pthread_once(&chosen, choose);
    return active;
}

const be_kernels *be_kernels_available(size_t index) {
    pthread_once(&chosen, choose);
    return index < MAX_TABLES ? available[index] : NULL;
}

be_status be_instruction_set(const char **name) {
    *name = be_kernels_active()->name;
    return refusal[0] ? BE_FAIL(BE_ERROR_ARGUMENT, "%s", refusal) : BE_OK;
}

float be_vector_dot(const float *row, const float *other, size_t length) {
    return be_kernels_active()->dot(row, other, length);
}

float be_vector_squared_distance(const float *row, const float *other, size_t length) {
    return be_kernels_active()->squared_distance(row, other, length);
}

void be_vector_add(float *row, float scale, const float *other, size_t length) {
    be_kernels_active()->add(row, scale, other, length);
}
