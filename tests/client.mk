# Tests of the public interface that the command stands on.
CLI_TESTS += %D%/cli/client.sh
UNIT_TESTS += %D%/unit/from_memory %D%/unit/misuse %D%/unit/programs

# The command once more, which fails to link if it uses a symbol that is not exported.
check_PROGRAMS += %D%/cli/shared_besteffort
tests_cli_shared_besteffort_SOURCES =
tests_cli_shared_besteffort_LDADD = $(besteffort_OBJECTS) libbesteffort.la $(DEPENDENCY_LIBS) -lm
tests_cli_shared_besteffort_LDFLAGS = $(AM_LDFLAGS) -no-install
EXTRA_tests_cli_shared_besteffort_DEPENDENCIES = $(besteffort_OBJECTS)
