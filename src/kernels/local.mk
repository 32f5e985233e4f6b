libcore_la_SOURCES += %D%/dense_simd.h %D%/dispatch.c %D%/gradient_simd.h %D%/kernels.h %D%/lanes.h %D%/reference.c \
	%D%/color_simd.h %D%/row_simd.h %D%/sort_simd.h %D%/sparse_simd.h %D%/vector.c

# One source, a library for each instruction set. Nothing else gets these flags.
if X86_64
noinst_LTLIBRARIES += libsse2.la libavx2.la libavx512.la
libcore_la_LIBADD += libsse2.la libavx2.la libavx512.la
libsse2_la_SOURCES = %D%/simd.c
libsse2_la_CFLAGS = $(AM_CFLAGS) -mno-avx
libavx2_la_SOURCES = %D%/simd.c
libavx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -mfma -mno-avx512f
libavx512_la_SOURCES = %D%/simd.c
libavx512_la_CFLAGS = $(AM_CFLAGS) -mavx512f -mavx512dq -mavx512vl -mfma
endif

if AARCH64
noinst_LTLIBRARIES += libneon.la
libcore_la_LIBADD += libneon.la
libneon_la_SOURCES = %D%/simd.c
libneon_la_CFLAGS = $(AM_CFLAGS)
endif
