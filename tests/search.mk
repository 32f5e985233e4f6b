# Tests of typed search.
CLI_TESTS += %D%/cli/queries.sh
UNIT_TESTS += %D%/unit/typed
EXTRA_DIST += %D%/bench/query_speed.py
