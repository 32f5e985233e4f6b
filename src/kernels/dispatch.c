/* Chooses the kernel table. Compiled with no instruction-set flag, so that it runs anywhere. */
#include "base/error.h"
#include "base/number.h"
#include "kernels/isa.h"
#include "kernels/kernels.h"

#include <besteffort/vector.h>

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_TABLES = 5 };

static const be_kernels *available[MAX_TABLES];
const be_kernels *_Atomic be_chosen_kernels;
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
            __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
            available[count++] = &be_kernels_avx512;
            /* Only the integer kernels differ; see isa.h. */
            static be_kernels with_vnni;
            with_vnni = be_kernels_avx512;
            with_vnni.name = "avx512vnni";
            if (__builtin_cpu_supports("avx512vnni"))
                available[count++] = &with_vnni;
        }
    }
#elif defined(__aarch64__)
    available[count++] = &be_kernels_neon;
#endif
    return count;
}

static const be_kernels *find_wanted(void) {
    size_t count = list_available();
    const char *forced = getenv("BESTEFFORT_ISA");
    if (!forced || forced[0] == '\0')
        return available[count - 1];
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(forced, available[i]->name) == 0)
            return available[i];
    size_t length =
        be_format(refusal, sizeof refusal, "BESTEFFORT_ISA is '%.40s'; this CPU can run", forced);
    for (size_t i = 0; i < count; i++)
        length += be_format(refusal + length, sizeof refusal - length, "%s %s", i ? "," : "",
                            available[i]->name);
    return available[count - 1];
}

static void choose(void) {
    be_chosen_kernels = find_wanted();
}

const be_kernels *be_choose_kernels(void) {
    pthread_once(&chosen, choose);
    return be_chosen_kernels;
}

const be_kernels *be_kernels_available(size_t index) {
    pthread_once(&chosen, choose);
    return index < MAX_TABLES ? available[index] : NULL;
}

size_t be_active_isa(void) {
    const be_kernels *active = be_choose_kernels();
    size_t index = 0;
    while (available[index] != active)
        index++;
    return index;
}

be_status be_instruction_set(const char **name) {
    BE_REQUIRE(name);
    *name = be_choose_kernels()->name;
    return refusal[0] ? BE_FAIL(BE_ERROR_ARGUMENT, "%s", refusal) : BE_OK;
}
