TEST_EXTENSIONS = .sh
SH_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)' \
	PYTHON='$(PYTHON)';

CLI_TESTS = %D%/cli/corpus.sh %D%/cli/real_data.sh %D%/cli/recovery.sh %D%/cli/ssi.sh \
	%D%/cli/templates.sh %D%/cli/usage.sh
EXTRA_DIST += $(CLI_TESTS) %D%/cli/support.sh %D%/unit/missing_check.sh

if HAVE_CHECK
RUNTIME_TESTS = %D%/unit/converge %D%/unit/modes %D%/unit/relaxed %D%/unit/team
check_PROGRAMS = $(RUNTIME_TESTS) %D%/unit/base %D%/unit/container %D%/unit/kernels \
	%D%/unit/readers %D%/unit/ssi %D%/unit/words
check_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = %D%/unit/support.c %D%/unit/support.h %D%/unit/toy.c %D%/unit/toy.h
libsupport_la_LIBADD = $(CHECK_LIBS)
TESTS = $(CLI_TESTS) $(check_PROGRAMS)
else
TESTS = $(CLI_TESTS) %D%/unit/missing_check.sh
endif
LDADD = libsupport.la libcore.la
AM_LDFLAGS = $(OPENMP_CFLAGS)

# What ThreadSanitizer should see.
check-runtime:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(RUNTIME_TESTS) %D%/cli/templates.sh'

include %D%/bench/local.mk

.PHONY: bench check-runtime
