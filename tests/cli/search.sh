#!/bin/bash
# The variant full, and searching with it.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

train() {
    besteffort ssi train c.corpus --variant full --valid-links test.tsv --dim 36 --epochs 3 --json "$@" >out
}

# Also two articles that only a number tells apart, and words that miss the vocabulary.
make_engine() {
    make_documents
    echo 'apollo 11 landed, ab ac' >text/Apollo_11.txt
    echo 'apollo 8 orbited, ab ac' >text/Apollo_8.txt
    echo 'a sauropod, ab' >text/Diplodocus.txt
    besteffort corpus build text --links links.tsv --vocabulary 140 -o c.corpus
    train -o model
}

best() {
    besteffort ssi search model c.corpus "$@" --top 1 | cut -f 3
}

# The comparisons would show little if the best model were the one that training began with.
train_and_keep() {
    train --rate 0.2 --drop-write 0.1 --checkpoint "$1.saved" -o "$1" "${@:2}"
    expect_json out '.best_epoch > 0'
}

test_the_exact_modes_agree_and_the_relaxed_one_learns() {
    make_corpus
    train_and_keep expected --mode sequential
    for mode in 'conventional --owners 3' 'lockstep --owners 2 --backend openmp' 'relaxed --batch 1 --mitigate atomic'; do
        # shellcheck disable=SC2086 # A mode comes with options.
        train_and_keep got --threads 3 --mode $mode
        cmp expected got
    done
    train_and_keep expected --batch 4 --threads 1
    train_and_keep got --batch 4 --owners 5
    cmp expected got
    for mitigation in none atomic-write reschedule; do
        train_and_keep got --mode relaxed --threads 3 --mitigate $mitigation
    done
}

test_a_resumed_run_gives_the_same_bytes() {
    make_corpus
    train_and_keep expected --epochs 4
    train_and_keep got --epochs 1 --threads 1
    train_and_keep got --epochs 4 --resume --owners 3
    cmp expected got
}

test_training_ends_when_the_map_levels_off() {
    make_corpus
    besteffort ssi train c.corpus --variant full --valid-links test.tsv --dim 36 --rate 0.2 --json -o model >out 2>err
    expect_json out '.best_epoch > 0 and .epochs < 30 and .precision == 16'
    expect_in err 'chosen by its MAP'
    besteffort info model --json >facts
    besteffort ssi eval model c.corpus --links test.tsv --json >quality
    expect_json quality "(.map - $(jq .training.validation_map facts) | fabs) < 0.002"
}

test_sixteen_bits_give_way_to_a_high_rate_and_tell_of_saturation() {
    make_corpus
    train --rate 0.3 -o model
    expect_json out '.precision == null'
    train --rate 3 --precision 16 -o model 2>err
    expect_json out .saturated
    expect_in err '--precision 32'
}

test_only_basic_drops_settled_items() {
    make_corpus
    for variant in '' --variant={full,search}; do
        # shellcheck disable=SC2086 # The first is no word at all.
        expect_failure 2 'only to --variant basic' besteffort ssi train c.corpus $variant --drop-settled 2 -o model
    done
    expect_failure 2 'only to --variant basic' besteffort study ssi c.corpus --drop-settled 1,2 -o study
}

test_numbers_rare_words_and_titles_are_matched() {
    make_engine
    expect_equal "$(best 'Apollo 11')/$(best 'apollo 8')/$(best 'about 11')" 'Apollo 11/Apollo 8/Apollo 11'
    expect_equal "$(best diplodocus)/$(best sauropod)" Diplodocus/Diplodocus
    expect_failure 1 "'zzzz' has no word" besteffort ssi search model c.corpus zzzz
    expect_failure 1 "no document has the title 'Zzzz'" besteffort ssi search model c.corpus --like Zzzz
}

test_an_index_gives_the_same_answers() {
    make_engine
    besteffort ssi index model c.corpus -o index
    printf 'Apollo 8\nlava reefaa\nsauropod\n' >queries
    same() { diff <(besteffort ssi "$1" model c.corpus "${@:2}") <(besteffort ssi "$1" model c.corpus "${@:2}" --index index); }
    same search --queries queries
    same search --like-all
    same eval --links test.tsv
    besteffort ssi search model c.corpus --like-all --index index >all
    expect_equal "$(wc -l <all)" 1230
    cut -f 1,3 all | besteffort ssi score model c.corpus - | diff - <(cut -f 1,3,4 all)

    { head -c 30000 index && printf 'spoilt' && tail -c +30007 index; } >bad
    expect_failure 1 'bad: the file is damaged' besteffort ssi search model c.corpus lava --index bad
    besteffort corpus split c.corpus -o other.corpus --held-out held
    expect_failure 1 'from another corpus' besteffort ssi search model other.corpus lava --index index
    train --seed 2 -o model
    expect_failure 1 'from another model' besteffort ssi search model c.corpus lava --index index
}

test_results_in_a_csv_file_stay_text() {
    make_documents
    echo 'ab ac ad' >'text/=1+1, "x".txt'
    besteffort corpus build text --links links.tsv -o c.corpus
    train -o model
    besteffort ssi search model c.corpus '=1+1, "x"' --top 1 --explain --snippets -o r.csv
    expect_equal "$(head -n 1 r.csv | cut -d, -f 1-5,12-)" query,rank,title,score,vectors,snippet
    [[ $(sed -n 2p r.csv) == "\"'=1+1, \"\"x\"\"\",1,\"'=1+1, \"\"x\"\"\","*',ab ac ad' ]] || fail "$(<r.csv)"
    printf '=1+1, "x"\t=1+1, "x"\n' >pairs.tsv
    besteffort ssi score model c.corpus pairs.tsv -o s.csv
    expect_equal "$(grep -o "\"'=1+1" s.csv | wc -l)" 2
}

test_each_line_of_standard_input_is_answered_as_it_comes() {
    make_engine
    mkfifo questions answers
    besteffort ssi search model c.corpus --top 1 <questions >answers 2>err &
    exec 7>questions 8<answers
    for query in 'Apollo 8' Diplodocus; do
        printf 'zzzz\n%s\n' "$query" >&7
        IFS=$'\t' read -r -t 60 _ _ title _ <&8
        expect_equal "$title" "$query"
    done
    exec 7>&-
    wait $!
    expect_in err "'zzzz' has no word"
}

test_the_synthetic_corpus_is_seeded_and_has_the_papers_shape() {
    find_python numpy
    generate() { "$FOUND_PYTHON" "$SOURCE_DIR/datasets/synthetic.py" --documents 400 --links links; }
    generate >documents
    generate | cmp - documents
    jq -s 'map(.text | split(" ") | unique | length) | add / length' documents >distinct
    expect_json distinct '. > 380 and . < 420'
    besteffort corpus build documents --links links -o c --json >out
    expect_json out ".documents == 400 and .links == $(wc -l <links)"
}

run_tests
