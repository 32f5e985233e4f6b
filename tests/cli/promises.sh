#!/bin/bash
# What a release offered stays: its options, and the files that it wrote.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

RELEASED=$SOURCE_DIR/tests/released

test_every_released_option_is_still_offered() {
    list_commands | while read -ra words; do
        besteffort "${words[@]}" --threads 1 --help | sed -nE "s/^ {2,6}(-., )?(--[a-z-]+=?).*/${words[*]} \2/p"
    done | LC_ALL=C sort >options
    expect_equal "$(list_released options | LC_ALL=C comm -23 - options)" ''
}

test_the_files_of_every_release_still_work() {
    for release in "$RELEASED"/*/; do
        (cd "$(mktemp -dp .)" && bash "$release/use.sh" "$release") >got
        expect_close got "$release/expected.txt" 1e-3
    done
}

test_a_corpus_of_format_1_keeps_its_format_and_its_terms() {
    local old=$RELEASED/0.1.0
    besteffort corpus split "$old/tiny.corpus" --share 0.3 --held-out held -o split >/dev/null
    besteffort info split --json >facts && expect_json facts '.format == 1'
    besteffort ssi search "$old/full.model" split 'molten rock' >/dev/null
    # Stems would make "rocks" a word of the model's, and the newer folding "izmir" a term.
    printf '{"title": "%s", "text": "%s"}\n' A 'molten rock' B 'İzmir lava' C comet >in
    besteffort corpus build in --vocabulary-from "$old/tiny.corpus" -o new >/dev/null
    besteffort info new --json >facts && expect_json facts '.format == 2 and .folding == "plain" and .language == "none"'
    besteffort ssi search "$old/full.model" new İzmir --top 1 >hits && expect_in hits B
    expect_failure 1 'has no word' besteffort ssi search "$old/full.model" new izmir
    expect_failure 1 'has no word' besteffort ssi search "$old/full.model" "$old/tiny.corpus" rocks
}

test_a_newer_format_is_refused_by_name() {
    for file in "$RELEASED"/*/*.{corpus,model,index,checkpoint}; do
        { head -c 32 "$file" && printf '\143' && tail -c +34 "$file"; } >newer
        expect_failure 1 "has $(besteffort info "$file" --json | jq -r .kind) format 99, from a newer" besteffort info newer
    done
    mkdir study && jq '.format = 99' "$RELEASED/0.1.0/study/study.json" >study/study.json
    expect_failure 1 'format 99, from a newer' besteffort study --from study -o again
}

run_tests
