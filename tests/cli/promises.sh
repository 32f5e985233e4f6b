#!/bin/bash
# What a release offered stays: its options, and the files that it wrote.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

RELEASED=$SOURCE_DIR/tests/released

test_every_released_option_is_still_offered() {
    list_commands | while read -ra words; do
        besteffort "${words[@]}" --threads 1 --help | sed -nE "s/^ {2,6}(-., )?(--[a-z-]+=?).*/${words[*]} \2/p"
    done | LC_ALL=C sort >options
    expect_equal "$(LC_ALL=C comm -23 "$RELEASED/options.txt" options)" ''
}

test_the_files_of_every_release_still_work() {
    for release in "$RELEASED"/*/; do
        bash "$release/use.sh" "$release" >got
        expect_close got "$release/expected.txt" 1e-3
    done
}

test_a_newer_format_is_refused_by_name() {
    for file in "$RELEASED"/0.1.0/*.{corpus,model,index,checkpoint}; do
        { head -c 32 "$file" && printf '\143' && tail -c +34 "$file"; } >newer
        expect_failure 1 "has $(besteffort info "$file" --json | jq -r .kind) format 99, from a newer" besteffort info newer
    done
    mkdir study && jq '.format = 99' "$RELEASED/0.1.0/study/study.json" >study/study.json
    expect_failure 1 'format 99, from a newer' besteffort study --from study -o again
}

run_tests
