# Tests of the library as a guest of a program and a machine.
CLI_TESTS += %D%/cli/bootstrap.sh %D%/cli/machine.sh
UNIT_TESTS += %D%/unit/fork %D%/unit/public_images
check_PROGRAMS += %D%/cli/guest
tests_cli_guest_LDADD = libcore.la
