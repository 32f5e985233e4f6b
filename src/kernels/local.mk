libcore_la_SOURCES += \
	%D%/bit_images.c \
	%D%/bit_images.h \
	%D%/byte_lanes.h \
	%D%/color_simd.h \
	%D%/decimals.c \
	%D%/decimals.h \
	%D%/dense_simd.h \
	%D%/dispatch.c \
	%D%/embedding.c \
	%D%/embedding.h \
	%D%/fixed_lanes.h \
	%D%/fixed_point.c \
	%D%/fixed_point.h \
	%D%/gradient_simd.h \
	%D%/integer_rows.c \
	%D%/integer_rows.h \
	%D%/isa.h \
	%D%/kernels.h \
	%D%/lanes.h \
	%D%/nibbles.c \
	%D%/nibbles.h \
	%D%/nearest.c \
	%D%/nearest.h \
	%D%/reference.c \
	%D%/row_simd.h \
	%D%/short_lanes.h \
	%D%/sort_simd.h \
	%D%/sparse_simd.h \
	%D%/vector.c

# These are also built with VNNI; see isa.h.
INTEGER_KERNELS = %D%/bit_images_simd.c %D%/decimals_simd.c %D%/embedding_simd.c \
	%D%/integer_rows_simd.c %D%/nearest_simd.c %D%/nibbles_simd.c

# The same sources, in a library for each instruction set. Nothing else gets these flags.
if X86_64
AVX512_FLAGS = -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma
noinst_LTLIBRARIES += libsse2.la libavx2.la libavx512.la libavx512vnni.la
libcore_la_LIBADD += libsse2.la libavx2.la libavx512.la libavx512vnni.la
libsse2_la_SOURCES = %D%/simd.c $(INTEGER_KERNELS)
libsse2_la_CFLAGS = $(AM_CFLAGS) -mno-avx
libavx2_la_SOURCES = %D%/simd.c $(INTEGER_KERNELS)
libavx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -mfma -mno-avx512f
libavx512_la_SOURCES = %D%/simd.c $(INTEGER_KERNELS)
libavx512_la_CFLAGS = $(AM_CFLAGS) $(AVX512_FLAGS) -mno-avx512vnni
libavx512vnni_la_SOURCES = $(INTEGER_KERNELS)
libavx512vnni_la_CFLAGS = $(AM_CFLAGS) $(AVX512_FLAGS) -mavx512vnni
endif

if AARCH64
noinst_LTLIBRARIES += libneon.la
libcore_la_LIBADD += libneon.la
libneon_la_SOURCES = %D%/simd.c $(INTEGER_KERNELS)
libneon_la_CFLAGS = $(AM_CFLAGS)
endif
