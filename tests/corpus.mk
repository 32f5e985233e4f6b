# Tests of terms and corpora.
CLI_TESTS += %D%/cli/ids.sh %D%/cli/languages.sh
UNIT_TESTS += %D%/unit/terms
