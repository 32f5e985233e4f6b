#!/bin/bash
# The two templates, in every mode.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

EXACT=('--mode conventional --threads 3' '--mode lockstep --batch 1 --threads 2' '--mode relaxed --batch 1')

expect_exact_modes_agree() {
    "$@" --mode sequential >expected
    for flags in "${EXACT[@]}"; do
        read -ra words <<<"$flags"
        "$@" "${words[@]}" | cmp - expected
    done
    "$@" --threads 1 >expected
    "$@" --owners 8 --backend openmp | cmp - expected
}

test_the_svm_separates_in_every_mode() {
    make_points
    expect_exact_modes_agree svm points
    for flags in --mode={sequential,conventional,lockstep} '--mode=relaxed --mitigate='{none,atomic,reschedule}; do
        read -ra words <<<"$flags"
        svm points "${words[@]}" >weights 2>summary
        expect_in summary 'accuracy 100,'
        expect_equal "$(wc -l <weights)" 21
    done
    expect_failure 1 'there is no option --speed' svm points --speed 3
}

test_kmeans_finds_the_blocks_in_every_mode() {
    make_points
    expect_exact_modes_agree kmeans points 7
    for mode in sequential conventional lockstep relaxed; do
        kmeans points 3 --mode $mode >clusters 2>summary
        expect_equal "$(uniq -c clusters | xargs)" '200 0 200 1 200 2'
        expect_in summary 'stop: converged'
    done
    expect_failure 1 'K must be' kmeans points 601
}

test_kmeans_drops_settled_points() {
    make_points
    kmeans points 12 --drop-settled 0 2>summary >clusters
    expect_in summary 'dropped 0,'
    kmeans points 12 2>summary >clusters
    grep -q 'dropped [1-9]' summary
}

test_both_make_a_report() {
    make_points
    svm points --study a --repeats 2 --epochs 2 --batch 1,64 >conclusion
    kmeans points 7 --study b --repeats 2 --drop-settled 0,2 >>conclusion
    expect_equal "$(grep -c sequential conclusion)" 2
    expect_equal "$(wc -l <a/runs.csv)" 8
    expect_in b/report.html '<th>loss</th>'
}

run_tests
