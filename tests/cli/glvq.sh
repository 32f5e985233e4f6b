#!/bin/bash
# The classifier, from tables as people save them.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

test_columns_are_matched_by_name_and_labels_are_text() {
    make_table
    besteffort glvq train table.csv -o model --json >out
    expect_json out '.accuracy == 100 and .epochs == 60'
    awk -F, '{ print $4 "\t" $3 "\t" $1 "\t" $2 }' table.csv | sed '1s/width/WIDTH/' >moved.tsv
    besteffort glvq eval model moved.tsv --json >out
    expect_json out '.accuracy == 100 and .auc == 1 and .confusion == [[30,0,0],[0,30,0],[0,0,30]]'
    cut -f 2- moved.tsv >bare.tsv
    besteffort glvq predict model bare.tsv | diff - <(cut -d, -f 4 table.csv | tail -n +2)
    expect_equal "$(besteffort glvq predict model bare.tsv --scores | head -n 1 | wc -w)" 4
}

test_a_table_from_a_spreadsheet_gives_the_same_model() {
    make_table
    besteffort glvq train table.csv -o expected
    { echo 'Measurements, spring' && echo && sed 's/,/;/g; s/\./,/g; s/$/\r/' table.csv; } |
        iconv -t UTF-16 | gzip >'saved table'
    besteffort glvq train 'saved table' -o model
    cmp model expected
}

test_faults_are_named_by_row_and_column() {
    make_table
    besteffort glvq train table.csv -o model
    spoil() { sed "$1" table.csv >bad.csv; }
    spoil '5s/,[^,]*,/,1e,/'
    expect_failure 1 'row 5, column 2' besteffort glvq train bad.csv -o other
    spoil '6s/^[^,]*/inf/'
    expect_failure 1 'row 6, column 1' besteffort glvq predict model bad.csv
    spoil '6s/^[^,]*/1e39/'
    expect_failure 1 'row 6, column 1' besteffort glvq train bad.csv -o other
    spoil '7s/$/,1/'
    expect_failure 1 'row 7, column 5' besteffort glvq train bad.csv -o other
    spoil '8s/[a-z]*$/quince/'
    expect_failure 1 "row 8, column 4" besteffort glvq eval model bad.csv
    expect_in stderr "'quince' is unknown"
    spoil '2,/never/s/[a-z]*$/fig/'
    expect_failure 1 "column 4: every row has the one class 'fig'" besteffort glvq train bad.csv -o other
    spoil '1s/width/breadth/'
    expect_failure 1 "no column is named 'width'" besteffort glvq eval model bad.csv
    tail -n +2 table.csv | cut -d, -f 1-2 >bad.csv
    expect_failure 1 'row 1: has 2 columns' besteffort glvq predict model bad.csv
    expect_failure 1 'try a lower --rate' besteffort glvq train table.csv --rate 1e9 -o other
    [[ ! -e other ]]
}

test_classes_take_counts_and_prototypes_go_out_and_in() {
    make_table
    besteffort glvq train table.csv --prototypes 2 --class-prototypes pear=5,fig=99 --standardize \
        --class-weights balanced -o model 2>err
    expect_in err '1 of the 3 classes get fewer'
    besteffort info model --json >out
    expect_json out '.classes == ["apple", "fig", "pear"] and .prototypes == [2, 30, 5] and .standardized'
    besteffort glvq export model -o prototypes.csv
    expect_equal "$(head -n 1 prototypes.csv)" width,height,mass,label
    for start in '--init-prototypes=prototypes.csv' '--init=model'; do
        besteffort glvq train table.csv "$start" --epochs 1 --rate 1e-20 -o again
        besteffort glvq export again -o again.csv
        paste -d, prototypes.csv again.csv | awk -F, 'NR > 1 && (($3 - $7) ^ 2 > 1e-9 || $4 != $8) { exit 1 }'
    done
    expect_failure 2 "'plum' is unknown" besteffort glvq train table.csv --class-weights plum=2 -o again
}

test_a_row_that_repeats_gets_its_commonest_class() {
    printf '%s\n' a,a,no=240 a,a,yes=25 a,b,no=150 a,b,yes=80 b,a,no=90 b,a,yes=170 b,b,no=45 b,b,yes=200 |
        awk -F= 'NR == 1 { print "p,q,label" } { while ($2--) print $1 }' >votes.csv
    for kind in none matrix; do
        for seed in 1 2 3; do
            besteffort glvq train votes.csv --relevance $kind --seed $seed --threads 1 --json -o model >out
            expect_json out '.accuracy == 76'
        done
    done
}

# The options that follow the first are left out of the resumed run.
expect_resuming_to_change_nothing() {
    local train=(besteffort glvq train table.csv --epochs 10000 --drop-settled 3 --threads 1 "$1") status=0
    shift
    rm -f log.csv
    "${train[@]}" "$@" --log log.csv -o model &
    await_file log.csv
    kill -INT $!
    wait $! || status=$?
    expect_equal $status 1
    expect_failure 1 '--epochs was 10000' "${train[@]}" --resume -o model --epochs 30000
    "${train[@]}" --resume -o model
    "${train[@]}" "$@" -o unbroken
    cmp model unbroken
}

test_an_interrupted_run_resumes_to_the_same_bytes() {
    make_table
    expect_resuming_to_change_nothing --relevance=none
    expect_resuming_to_change_nothing --relevance=none --precision 8
    expect_resuming_to_change_nothing --relevance=matrix
}

test_bytes_give_the_same_prototypes_on_every_instruction_set() {
    make_points
    local train=(besteffort glvq train points --prototypes 40 --precision 8 --epochs 3 --json -o model)
    BESTEFFORT_ISA=reference "${train[@]}" --threads 1 >out
    expect_json out '.precision == 8 and .saturated == false and .accuracy > 99'
    besteffort glvq export model -o expected.npy
    for isa in $(besteffort info --json | jq -r '.instruction_sets[]'); do
        BESTEFFORT_ISA=$isa "${train[@]}" --threads 3 --owners 3
        besteffort glvq export model -o got.npy
        cmp expected.npy got.npy
    done
    expect_failure 2 'glvq has no --precision 16' besteffort glvq train points --precision 16 -o model
    expect_failure 2 'it takes only 32' besteffort glvq train points --relevance matrix --precision 8 -o model
}

test_measures_agree_with_scikit_learn() {
    cross_check sklearn classifier.py measures
}

test_every_format_gives_the_same_prototypes() {
    cross_check sklearn classifier.py formats
}

test_fashion_mnist_is_prepared_and_learnt() {
    [[ -e /usr/share/datasets/fashion-mnist ]] || skip 'dataset-fashion-mnist is not installed'
    "$PYTHON" "$SOURCE_DIR/datasets/fashion_mnist.py" -o .
    besteffort glvq train train-images.idx --labels train-labels.txt --prototypes 4 --epochs 1 -o model
    besteffort glvq eval model test-images.idx --labels test-labels.txt --json >out
    expect_json out '.samples == 10000 and .accuracy > 78 and .classes[0] == "bag"'
}

run_tests
