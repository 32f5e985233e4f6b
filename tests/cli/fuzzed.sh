#!/bin/bash
# The fuzzer's seeds, and every input on which it has found a fault.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

test_no_kept_input_breaks_its_parser() {
    bash "$SOURCE_DIR/tests/fuzz/seeds.sh" .
    for parser in */; do
        BESTEFFORT_FUZZ=${parser%/} timeout 120 "$BUILD_DIR/tests/fuzz/replay" "$parser"*
    done
}

run_tests
