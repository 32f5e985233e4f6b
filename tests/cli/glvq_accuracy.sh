#!/bin/bash
# The classifier's accuracy on published tables, with its defaults.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

TABLES=$DATA/tables

# expect_accuracy FOLDER LEAST SEEDS OPTION...: the mean over the seeds, on the folder's test file.
expect_accuracy() {
    local folder=$1 least=$2 seeds=$3
    shift 3
    for seed in $(seq "$seeds"); do
        besteffort glvq train "$folder/train.csv" "$@" --seed "$seed" --quiet -o model >/dev/null
        besteffort glvq eval model "$folder/test.csv" --json
    done | jq -s 'map(.accuracy)' | tee out
    expect_json out "length == $seeds and add / length >= $least"
}

test_digits() {
    need_data digits
    expect_accuracy "$DATA/digits" 98 5 --prototypes 8
}

test_small_tables() {
    need_data tables
    expect_accuracy "$TABLES/segment" 88.5 3 --label-column 1
    expect_accuracy "$TABLES/titanic" 79.5 3 --label-column Survived
    expect_accuracy "$TABLES/spambase" 93 1
}

test_letter_with_a_matrix_and_with_one_for_each_class() {
    need_data tables
    need_speed
    expect_accuracy "$TABLES/letter" 96.5 1 --label-column 1 --relevance matrix
    expect_accuracy "$TABLES/letter" 97.2 1 --label-column 1 --relevance local
}

# Two discriminant axes and a vote among 25 neighbours reach 43% on letter.
test_a_low_rank_learns_overlapping_classes() {
    need_data tables
    need_speed
    local letter=(--label-column 1 --epochs 15 --threads 1)
    expect_accuracy "$TABLES/letter" 40 1 "${letter[@]}" --relevance matrix --rank 2
    expect_accuracy "$TABLES/letter" 50 1 "${letter[@]}" --relevance matrix --prototypes 1 --rank 4
    expect_accuracy "$TABLES/letter" 55 1 "${letter[@]}" --relevance local --rank 2
}

test_a_diagonal_sees_through_columns_of_noise() {
    need_data tables
    for side in train test; do
        awk -F, -v OFS=, -v state=${#side} '
            function unit() { state = state * 16807 % 2147483647; return state / 2147483647 }
            NF == 20 { sub(/\r/, ""); for (i = 21; i <= 70; i++) $i = sqrt(-2 * log(unit())) * cos(6.2832 * unit()); print }' \
            "$TABLES/segment/$side.csv" >$side.csv
    done
    expect_accuracy . 85 3 --label-column 1 --relevance diagonal
    besteffort glvq export model -o prototypes.csv --relevances shares.csv
    tail -n 1 shares.csv | jq -R 'split(",") | map(tonumber)' >out
    expect_json out 'length == 69 and (.[19:] | add) < 0.2'
}

test_fashion_mnist() {
    [[ -e /usr/share/datasets/fashion-mnist ]] || skip 'dataset-fashion-mnist is not installed'
    need_speed
    "$PYTHON" "$SOURCE_DIR/datasets/fashion_mnist.py" -o .
    besteffort glvq train train-images.idx --labels train-labels.txt --prototypes 64 -o model
    besteffort glvq eval model test-images.idx --labels test-labels.txt --json | tee out
    expect_json out '.accuracy >= 87.9'
}

run_tests
