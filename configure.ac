AC_PREREQ([2.69])
AC_INIT([besteffort], [0.2.0])
AC_CONFIG_SRCDIR([src/runtime/run.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Werror])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}"
: "${CXXFLAGS=-O2 -g}"
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config's macros are missing: apt-get install pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [BE_MISSING([pkg-config])])

AC_LANG_PUSH([C++])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <memory>]])], [], [BE_MISSING([g++])])
AC_LANG_POP([C++])

AC_OPENMP
be_saved_cflags=$CFLAGS
CFLAGS="$CFLAGS $OPENMP_CFLAGS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <omp.h>]], [[return omp_get_max_threads() < _OPENMP;]])],
  [], [BE_MISSING([libomp-dev])])
CFLAGS=$be_saved_cflags

BE_REQUIRE_MODULE([TBB], [tbb >= 2021.8], [libtbb-dev])
BE_REQUIRE_MODULE([ZLIB], [zlib], [zlib1g-dev])
BE_REQUIRE_MODULE([ARCHIVE], [libarchive >= 3.3.3], [libarchive-dev])
BE_REQUIRE_MODULE([EXPAT], [expat >= 2.2], [libexpat1-dev])
BE_REQUIRE_MODULE([XML], [libxml-2.0], [libxml2-dev])
BE_REQUIRE_MODULE([JANSSON], [jansson >= 2.14], [libjansson-dev])
BE_REQUIRE_MODULE([UTF8PROC], [libutf8proc], [libutf8proc-dev])
BE_REQUIRE_MODULE([PNG], [libpng >= 1.6], [libpng-dev])
BE_REQUIRE_MODULE([JPEG], [libjpeg], [libjpeg-dev])
BE_REQUIRE_MODULE([TIFF], [libtiff-4 >= 4.5], [libtiff-dev])
BE_REQUIRE_LIBRARY([bz2], [BZ2_bzDecompress], [libbz2-dev])
BE_REQUIRE_LIBRARY([csv], [csv_parse], [libcsv-dev])
BE_REQUIRE_LIBRARY([stemmer], [sb_stemmer_new], [libstemmer-dev])
BE_REQUIRE_LIBRARY([gif], [DGifOpen], [libgif-dev])
# Used through its header alone.
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8], [], [BE_MISSING([libxxhash-dev])])
BE_REPORT_MISSING
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])

BE_OPTIONAL([libpfm], [hardware counters], [libpfm4-dev], [
  AC_CHECK_LIB([pfm], [pfm_initialize], [be_found=yes DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lpfm"])])

BE_OPTIONAL([opencl], [OpenCL plug-in], [ocl-icd-opencl-dev], [
  PKG_CHECK_MODULES([OPENCL], [OpenCL], [be_found=yes], [:])])
BE_OPTIONAL([poppler], [comparison of PDFs], [libpoppler-glib-dev], [
  PKG_CHECK_MODULES([POPPLER], [poppler-glib >= 0.82 cairo-script zlib], [be_found=yes], [:])])
BE_OPTIONAL([mpi], [training on several machines], [libmpich-dev], [
  PKG_CHECK_MODULES([MPI], [mpich], [be_found=yes], [
    PKG_CHECK_MODULES([MPI], [mpi-c], [be_found=yes], [:])])])
AC_SEARCH_LIBS([dlopen], [dl])

PKG_CHECK_MODULES([CHECK], [check >= 0.13], [be_tests=yes],
  [be_tests="no (apt-get install check)"])
AM_CONDITIONAL([HAVE_CHECK], [test "$be_tests" = yes])
AC_ARG_VAR([PYTHON], [Python 3, for datasets/ and the benchmarks])
AC_PATH_PROG([PYTHON], [python3], [python3])

AS_CASE([$host_cpu],
  [x86_64], [be_kernels="reference sse2 avx2 avx512"],
  [aarch64], [be_kernels="reference neon"],
  [be_kernels=reference])
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

# The benchmark's baseline needs this to be fast under gcc; clang has no such flag.
be_saved_cflags=$CFLAGS
CFLAGS="$CFLAGS -Werror -fno-loop-unroll-and-jam"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [NO_UNROLL_AND_JAM=-fno-loop-unroll-and-jam])
CFLAGS=$be_saved_cflags
AC_SUBST([NO_UNROLL_AND_JAM])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat <<SUMMARY

$PACKAGE_STRING
  Prefix      $prefix
  Compiler    $CC $CFLAGS
  Kernels     $be_kernels, chosen at run time
  Back ends   oneTBB $($PKG_CONFIG --modversion tbb), OpenMP
  Counters    $be_libpfm
  OpenCL      $be_opencl
  PDF         $be_poppler
  MPI         $be_mpi
  Libraries   shared: $enable_shared, static: $enable_static
  Unit tests  $be_tests

SUMMARY
