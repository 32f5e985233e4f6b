TEST_EXTENSIONS = .sh
SH_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)' \
	PYTHON='$(PYTHON)';

# The slowest come first.
CLI_TESTS = \
	%D%/cli/real_data.sh \
	%D%/cli/python.sh \
	%D%/cli/opencl.sh \
	%D%/cli/eyes.sh \
	%D%/cli/faults.sh \
	%D%/cli/manual.sh \
	%D%/cli/bootstrap.sh \
	%D%/cli/bundle.sh \
	%D%/cli/client.sh \
	%D%/cli/compare.sh \
	%D%/cli/corpus.sh \
	%D%/cli/documents.sh \
	%D%/cli/dumps.sh \
	%D%/cli/evaluation.sh \
	%D%/cli/exports.sh \
	%D%/cli/fuzzed.sh \
	%D%/cli/glvq.sh \
	%D%/cli/glvq_accuracy.sh \
	%D%/cli/ids.sh \
	%D%/cli/install.sh \
	%D%/cli/languages.sh \
	%D%/cli/layers.sh \
	%D%/cli/machine.sh \
	%D%/cli/mpi.sh \
	%D%/cli/neon.sh \
	%D%/cli/precision.sh \
	%D%/cli/promises.sh \
	%D%/cli/queries.sh \
	%D%/cli/rasters.sh \
	%D%/cli/recovery.sh \
	%D%/cli/rerank.sh \
	%D%/cli/search.sh \
	%D%/cli/ssi.sh \
	%D%/cli/study.sh \
	%D%/cli/tables.sh \
	%D%/cli/templates.sh \
	%D%/cli/texture.sh \
	%D%/cli/usage.sh
EXTRA_DIST += $(CLI_TESTS) %D%/cases %D%/cli/leaks.txt %D%/cli/pretend_driver.c %D%/cli/support.sh \
	%D%/cross %D%/fuzz/found %D%/fuzz/seeds.sh %D%/fuzz/uninstrumented.txt %D%/peers %D%/python \
	%D%/released %D%/unit/missing_check.sh

check_PROGRAMS = %D%/cli/dump_image %D%/cli/faulty %D%/cli/guest %D%/cli/rerank_oracle \
	%D%/cli/shared_besteffort %D%/cross/train_basic %D%/fuzz/replay
tests_cross_train_basic_LDADD = libcore.la
tests_cli_guest_LDADD = libcore.la
tests_cli_faulty_LDADD = $(besteffort_OBJECTS) libcore.la
EXTRA_tests_cli_faulty_DEPENDENCIES = $(besteffort_OBJECTS)
tests_cli_faulty_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup \
	-Wl,--wrap=posix_memalign,--wrap=write,--wrap=pwrite,--wrap=fsync,--wrap=rename

# The command once more, which fails to link if it uses a symbol that is not exported.
tests_cli_shared_besteffort_SOURCES =
tests_cli_shared_besteffort_LDADD = $(besteffort_OBJECTS) libbesteffort.la $(DEPENDENCY_LIBS) -lm
tests_cli_shared_besteffort_LDFLAGS = $(AM_LDFLAGS) -no-install
EXTRA_tests_cli_shared_besteffort_DEPENDENCIES = $(besteffort_OBJECTS)

# The fuzzer needs clang; see .ci/run.
EXTRA_PROGRAMS = %D%/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = %D%/fuzz/parsers.c
tests_fuzz_fuzzer_CPPFLAGS = $(AM_CPPFLAGS) -DBE_RELEASED_FOLDER='"$(abs_srcdir)/%D%/released"'
tests_fuzz_fuzzer_LDADD = libcore.la
tests_fuzz_fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_replay_SOURCES = %D%/fuzz/parsers.c %D%/fuzz/replay.c
tests_fuzz_replay_CPPFLAGS = $(tests_fuzz_fuzzer_CPPFLAGS)
tests_fuzz_replay_LDADD = libcore.la

tests_cli_rerank_oracle_SOURCES = %D%/bench/textbook_rerank.c
tests_cli_rerank_oracle_LDADD = -lm
tests_cli_dump_image_LDADD = libcore.la

if HAVE_CHECK
RUNTIME_TESTS = %D%/unit/converge %D%/unit/crews %D%/unit/glvq %D%/unit/loops %D%/unit/modes \
	%D%/unit/relaxed %D%/unit/team
UNIT_TESTS = $(RUNTIME_TESTS) %D%/unit/base %D%/unit/container %D%/unit/dense_kernels \
	%D%/unit/device %D%/unit/embedding_kernels %D%/unit/evaluation %D%/unit/fork %D%/unit/from_memory \
	%D%/unit/integer_kernels %D%/unit/kernels %D%/unit/large_search %D%/unit/list_kernels \
	%D%/unit/misuse %D%/unit/precision %D%/unit/programs %D%/unit/public_images %D%/unit/public_models \
	%D%/unit/public_runs %D%/unit/readers %D%/unit/row_kernels %D%/unit/ssi %D%/unit/study \
	%D%/unit/terms %D%/unit/texture %D%/unit/toolkit %D%/unit/typed %D%/unit/vision %D%/unit/wiki \
	%D%/unit/words
check_PROGRAMS += $(UNIT_TESTS)
tests_unit_study_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=clock_gettime
tests_unit_crews_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=be_team_cpus
tests_unit_loops_LDFLAGS = $(tests_unit_crews_LDFLAGS)
check_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = %D%/unit/file_text.h %D%/unit/many_cpus.h \
	%D%/unit/support.c %D%/unit/support.h %D%/unit/toy.c %D%/unit/toy.h
libsupport_la_LIBADD = $(CHECK_LIBS)
tests_unit_public_models_CPPFLAGS = $(tests_fuzz_fuzzer_CPPFLAGS)
tests_unit_public_runs_CPPFLAGS = $(tests_fuzz_fuzzer_CPPFLAGS)
TESTS = $(CLI_TESTS) $(UNIT_TESTS)
else
TESTS = $(CLI_TESTS) %D%/unit/missing_check.sh
endif
LDADD = libsupport.la libcore.la
AM_LDFLAGS = $(OPENMP_CFLAGS)

# What ThreadSanitizer should see.
check-runtime:
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS='$(RUNTIME_TESTS)' \
	    TESTS='$(RUNTIME_TESTS) %D%/cli/templates.sh'

include %D%/bench/local.mk
