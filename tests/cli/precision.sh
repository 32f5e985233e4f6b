#!/bin/bash
# SSI's basic at 16 bits: its default, its range, and its bytes.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

train() {
    besteffort ssi train c.corpus --variant basic --valid-links test.tsv --dim 76 --epochs 1 --json "$@" >out 2>err
}

test_sixteen_bits_give_the_same_file_on_every_instruction_set() {
    make_corpus
    BESTEFFORT_ISA=reference train --threads 1 -o expected
    expect_json out '.precision == 16 and .saturated == false and .accuracy > 90'
    for isa in $(besteffort info --json | jq -r '.instruction_sets[]'); do
        BESTEFFORT_ISA=$isa train --threads 3 --owners 3 -o got
        cmp expected got
    done
}

# The mean distance between the numbers of two models' documents, over their mean size.
distance() {
    for model; do
        besteffort ssi export "$model" c.corpus -o "$model.vectors" >/dev/null
        od -An -v -j 128 -t f4 -w4 "$model.vectors/documents.npy" >"$model.numbers"
    done
    paste "$1.numbers" "$2.numbers" | awk '{ far += sqrt(($1 - $2) ^ 2); size += sqrt($1 ^ 2) } END { print far / size }'
}

test_steps_too_small_for_sixteen_bits_still_add_up() {
    make_corpus
    train --precision 32 --rate 1e-20 -o start
    train --precision 32 --rate 0.0005 -o wide
    train --precision 16 --rate 0.0005 -o narrow
    jq -en "$(distance wide narrow) < $(distance wide start) / 5"
}

test_saturation_is_told_and_the_default_avoids_it() {
    make_corpus
    train --precision 16 --rate 3 --quiet -o model
    expect_json out .saturated
    expect_in err '--precision 32'
    train --rate 0.45 -o model
    expect_json out '.precision == null'

    # Weights that fill the range leave no room to go on in it.
    train --precision 16 --rate 30 --dim 8 -o large
    train --dim 8 --init large -o model
    expect_json out '.precision == null'
    expect_failure 2 'ssi basic has no --precision 8' besteffort ssi train c.corpus --variant basic --precision 8 -o model
}

test_a_checkpoint_of_the_first_release_resumes_at_32_bits() {
    local from=$SOURCE_DIR/tests/released/0.1.0
    local resume=(besteffort ssi train "$from/tiny.corpus" --variant basic --dim 8 --epochs 2 --drop-settled 2
        --checkpoint saved --resume -o model --json)
    cat "$from/basic.checkpoint" >saved
    expect_failure 1 '--precision was 32 and is now 16' "${resume[@]}" --precision 16
    "${resume[@]}" >out
    expect_json out '.epochs == 2 and .precision == null'
}

run_tests
