#!/bin/bash
# Every exported function is called by a test. install.sh shows that the headers declare just those.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

# The library's names that the given C files follow with a bracket, outside comments and strings.
list_calls() {
    cat "$@" | sed -zE 's%/\*([^*]|\*+[^*/])*\*+/|//[^\n]*|"(\\.|[^"\\])*"|'"'(\\\\.|[^'\\\\])'"'% %g' |
        grep -oE '\bbe_[a-z0-9_]+\(' | tr -d '(' | LC_ALL=C sort -u
}

test_a_name_in_a_comment_or_a_string_is_no_call() {
    cat >sample.c <<'SAMPLE'
/* be_a() and *
 * be_b() */ be_c('"', "be_d() \" /*"); // be_e()
be_f(be_g);
SAMPLE
    expect_equal "$(list_calls sample.c | xargs)" 'be_c be_f'
}

test_every_exported_function_is_called_by_a_test() {
    sed -zE 's/\n/ /g; s/BE_API /\n/g' "$SOURCE_DIR"/src/include/besteffort/*.h |
        sed -nE 's/^[A-Za-z0-9_ *]*\b(be_[a-z0-9_]+)\(.*/\1/p' | LC_ALL=C sort -u >exported
    expect_equal "$(list_released symbols | LC_ALL=C comm -13 exported -)" ''
    # A benchmark checks no result, and a fuzzer only that there is no crash.
    mapfile -t sources < <(find "$SOURCE_DIR/tests" \( -name bench -o -name fuzz \) -prune -o -name '*.[ch]' -print)
    list_calls "${sources[@]}" >called
    expect_equal "$(LC_ALL=C comm -23 exported called | xargs)" ''
}

run_tests
