/* Small tables of integer kernels, each with a header and a SIMD source of its own.
 *
 * The source is listed in INTEGER_KERNELS (local.mk), is compiled for each instruction set, and
 * defines BE_FOR_THIS_ISA(table). A plain file defines table_reference. Integer kernels give the
 * same results on every set. */
#ifndef BE_KERNELS_ISA_H
#define BE_KERNELS_ISA_H

#include <stddef.h>

/* BE_FOR_EACH_ISA lists a table's versions in the order of be_kernels_available, to declare them
 * or, given &table, to fill an array. */
#if defined(__x86_64__)
#define BE_FOR_EACH_ISA(table)                                                                     \
    table##_reference, table##_sse2, table##_avx2, table##_avx512, table##_avx512vnni
#elif defined(__aarch64__)
#define BE_FOR_EACH_ISA(table) table##_reference, table##_neon
#else
#define BE_FOR_EACH_ISA(table) table##_reference
#endif

#if defined(__AVX512VNNI__)
#define BE_FOR_THIS_ISA(table) table##_avx512vnni
#elif defined(__AVX512F__)
#define BE_FOR_THIS_ISA(table) table##_avx512
#elif defined(__AVX2__)
#define BE_FOR_THIS_ISA(table) table##_avx2
#elif defined(__aarch64__)
#define BE_FOR_THIS_ISA(table) table##_neon
#else
#define BE_FOR_THIS_ISA(table) table##_sse2
#endif

/* The place in that order of the set in use. */
size_t be_active_isa(void);

#endif
