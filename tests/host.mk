# Tests of the library as a guest of a program and a machine.
CLI_TESTS += %D%/cli/bootstrap.sh %D%/cli/exports.sh %D%/cli/machine.sh
UNIT_TESTS += %D%/unit/fork %D%/unit/public_images %D%/unit/public_models %D%/unit/public_runs
check_PROGRAMS += %D%/cli/guest
tests_cli_guest_LDADD = libcore.la
tests_unit_public_models_CPPFLAGS = $(tests_fuzz_fuzzer_CPPFLAGS)
tests_unit_public_runs_CPPFLAGS = $(tests_fuzz_fuzzer_CPPFLAGS)
libsupport_la_SOURCES += %D%/unit/file_text.h
