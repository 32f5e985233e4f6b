#!/bin/bash
# Measuring and using a classifier: folds, probabilities, rejection and the page.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

TINY=$SOURCE_DIR/tests/released/0.1.0

test_the_result_says_what_it_was_measured_on_and_folds_leave_the_model_alone() {
    make_table
    besteffort glvq train table.csv --epochs 5 -o expected >out
    grep -A 1 '^accuracy:' out | grep -q 'measured_on: *training samples'
    besteffort glvq train table.csv --epochs 5 --folds 3 -o model --json >out
    expect_json out '.cv_accuracy == 100 and .cv_low < 95 and .cv_high == 100 and .accuracy == 100'
    cmp model expected
    besteffort glvq train table.csv --epochs 5 --valid table.csv -o model --json >out
    expect_json out '.measured_on == "validation samples" and (has("cv_accuracy") | not)'
    expect_failure 2 '--folds' besteffort glvq train table.csv --folds 1 -o other
    expect_failure 2 'may have seen' besteffort glvq train table.csv --folds 2 --init model -o other
}

test_a_sample_on_a_border_is_rejected() {
    make_table
    besteffort glvq train table.csv --prototypes 1 -o model
    printf '%s\n' width,height,mass 0.5,0.5,0.5 2.5,-9,0.5 >new.csv
    besteffort glvq predict model new.csv --reject 0.9 >out 2>err
    expect_equal "$(<out)" $'apple\n?'
    expect_in err 'rejected 1 of the 2'
    besteffort glvq predict model new.csv --reject 0.9 --probabilities --json >out
    expect_json out '.labels == ["apple", null] and .probabilities[0][0] > 0.99
        and ([.probabilities[] | add - 1 | fabs < 1e-6] | all)'
    expect_failure 2 'from 0 to 1' besteffort glvq predict model new.csv --reject 90
    expect_failure 2 'either' besteffort glvq predict model new.csv --scores --probabilities
}

test_a_released_model_gives_rough_probabilities_with_a_note() {
    besteffort glvq predict "$TINY/glvq.model" "$TINY/fruit.csv" --probabilities --json >out 2>err
    expect_in err 'not calibrated'
    # shellcheck disable=SC2016
    expect_json out '.classes as $names | .labels == [.probabilities[] | $names[index(max)]]'
}

test_the_page_is_whole_and_self_contained() {
    make_table
    for relevance in none matrix; do
        besteffort glvq train table.csv --epochs 3 --relevance $relevance -o model
        besteffort glvq eval model table.csv --html page.html
        for figure in confusion roc relevances map reliability; do
            expect_in page.html "<figure id=\"$figure\"><svg"
        done
        expect_equal "$(grep -c '<circle.*opacity' page.html)" 90
        if grep -E '<(script|img|link)|(src|href)=' page.html; then fail 'the page is not self-contained'; fi
    done
}

peak_kilobytes() {
    "$PYTHON" -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "$@"
}

test_many_classes_take_little_memory() {
    if is_sanitized; then skip 'the sanitizer keeps freed memory'; fi
    local peaks=()
    for classes in 50 2400; do
        seq "$classes" | sed 's/.*/&,&/' >many.csv
        besteffort glvq train many.csv --epochs 1 -o model
        peaks+=("$(peak_kilobytes besteffort glvq eval model many.csv --threads 1 --html page.html --json)")
    done
    ((peaks[1] < peaks[0] + 15000)) || fail "the peaks were ${peaks[*]} kB"
}

run_tests
