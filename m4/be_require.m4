dnl What is missing is collected, so that one run of configure names every package to install.

dnl BE_MISSING(DEBIAN-PACKAGE)
AC_DEFUN([BE_MISSING], [be_missing="$be_missing $1"])

dnl BE_REQUIRE_MODULE(PREFIX, PKG-CONFIG-MODULE, DEBIAN-PACKAGE)
AC_DEFUN([BE_REQUIRE_MODULE], [
  PKG_CHECK_MODULES([$1], [$2],
    [DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $[]$1[]_CFLAGS"
     DEPENDENCY_LIBS="$DEPENDENCY_LIBS $[]$1[]_LIBS"],
    [BE_MISSING([$3])])])

dnl BE_REQUIRE_LIBRARY(NAME, FUNCTION, DEBIAN-PACKAGE), for one with no pkg-config file.
AC_DEFUN([BE_REQUIRE_LIBRARY], [
  AC_CHECK_LIB([$1], [$2], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -l$1"], [BE_MISSING([$3])])])

AC_DEFUN([BE_REPORT_MISSING], [
  AS_IF([test -n "$be_missing"],
    [AC_MSG_ERROR([some dependencies are missing. On Debian:

  apt-get install$be_missing
])])])

dnl BE_OPTIONAL(NAME, WHAT-IT-GIVES, DEBIAN-PACKAGE, TEST-THAT-SETS-be_found)
dnl Offers --without-NAME, defines HAVE_NAME for C and for make, and leaves a summary in be_NAME.
AC_DEFUN([BE_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $2])])
  be_found=no
  AS_IF([test "$with_$1" != no], [$4])
  AS_IF([test "$be_found" = yes],
    [be_$1=yes
     AC_DEFINE(AS_TR_CPP([HAVE_$1]), [1], [Define to have $2.])],
    [test "$with_$1" = yes], [AC_MSG_ERROR([$2 need: apt-get install $3])],
    [be_$1="no, so no $2 (apt-get install $3)"])
  AM_CONDITIONAL(AS_TR_CPP([HAVE_$1]), [test "$be_found" = yes])])
