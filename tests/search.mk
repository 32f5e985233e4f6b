# Tests of typed search.
