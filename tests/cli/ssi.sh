#!/bin/bash
# Training SSI, and using its models.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

train() {
    besteffort ssi train c.corpus --variant basic --valid-links test.tsv --dim 68 --epochs 1 --json "$@" >out
}

test_batch_one_gives_the_sequential_model_in_every_mode() {
    make_corpus
    train --mode sequential --drop-read 0.1 --drop-write 0.2 -o expected
    for mode in conventional lockstep relaxed 'relaxed --mitigate '{atomic-write,atomic,reschedule}; do
        # shellcheck disable=SC2086 # A mode may come with its mitigation.
        train --mode $mode --batch 1 --threads 3 --drop-read 0.1 --drop-write 0.2 -o got
        cmp expected got
    done
}

test_lockstep_gives_the_same_file_on_any_team() {
    make_corpus
    for isa in $(besteffort info --json | jq -r '.instruction_sets[]'); do
        export BESTEFFORT_ISA=$isa
        train --threads 1 -o expected
        expect_json out '.accuracy > 90 and .iterations == 10000 and .conflicts > 0'
        for backend in tbb openmp; do
            for threads in 2 3 8; do
                train --threads $threads --owners $threads --backend $backend -o "got $threads"
                cmp expected "got $threads"
            done
        done
    done
}

test_the_relaxed_mode_learns() {
    make_corpus
    for mitigation in none atomic-write atomic reschedule; do
        train --mode relaxed --mitigate $mitigation --threads 4 -o model
        expect_json out '.accuracy > 90 and .iterations == 10000'
    done
}

test_dropping_is_counted() {
    make_corpus
    train --drop-read 0 -o model
    expect_json out '.dropped == 0 and .dropped_reads == 0 and .dropped_writes == 0'
    train --drop-read 0 --drop-write 0.1 --drop-share 0.5 -o model
    expect_json out '.dropped_reads == 0 and .dropped_writes > 0 and .dropped + .iterations == 10000'
    train --drop-read 0.1 --drop-settled 2 --epochs 2 -o model
    expect_json out '.dropped_reads > 0 and .dropped > 1000'
}

test_search_score_eval_and_export_agree() {
    make_corpus
    train --drop-read 0.1 -o model
    besteffort ssi eval model c.corpus --links test.tsv --json >quality
    expect_json quality ".accuracy == $(jq .accuracy out) and .tfidf.map > 0 and .tfidf_popularity.p10 > 0"

    besteffort ssi search model c.corpus $'A\tCOMET' --top 3 >hits
    expect_equal "$(cut -f 1,2 hits | paste -sd,)" $'A COMET\t1,A COMET\t2,A COMET\t3'
    expect_equal "$(grep -c 'Page 0[45]' hits)" 3
    printf 'lava\r\n\r\nzzzz\r\nA COMET' >queries
    besteffort ssi search model c.corpus --queries queries --top 3 2>err | tail -n 3 | diff - hits
    expect_in err "queries:3: 'zzzz' has no word"

    besteffort ssi search model c.corpus --like-all --top 1000 -o all
    expect_equal "$(wc -l <all)" $((120 * 119))
    besteffort ssi search model c.corpus --like Page_007 --top 119 | diff - <(grep '^Page 007' all)
    cut -f 1,3 all | besteffort ssi score model c.corpus - | diff - <(cut -f 1,3,4 all)

    besteffort ssi export model c.corpus -o vectors
    expect_in vectors/documents.npy "'shape': (120, 68)"
    od -An -v -j 128 -N $((2 * 68 * 4)) -t f4 -w$((68 * 4)) vectors/documents.npy |
        awk '{ for (i = 1; i <= NF; i++) if (NR == 1) a[i] = $i; else s += a[i] * $i } END { print s }' >product
    head -n 1 links.tsv | besteffort ssi score model c.corpus - --json >scored
    expect_json scored "(.scores[0].score - $(cat product) | fabs) < 1e-3"

    expect_failure 1 'has no word' besteffort ssi search model c.corpus zzzz
    expect_failure 1 "there is 'Page 007'" besteffort ssi search model c.corpus --like 'page 007'
    printf 'Page 001\tPage 002\nPage 001\tNowhere\n' >pairs
    expect_failure 1 "pairs:2: no document has the title 'Nowhere'" besteffort ssi score model c.corpus pairs
}

test_a_model_belongs_to_a_vocabulary() {
    make_corpus
    train -o model
    mkdir new && cp text/Page_0[24]0.txt new && echo 'unheard of violin' >new/Strad.txt
    besteffort corpus build new -o own.corpus
    expect_failure 1 '--vocabulary-from' besteffort ssi search model own.corpus violin
    besteffort corpus build new --vocabulary-from c.corpus -o new.corpus
    expect_equal "$(besteffort ssi search model new.corpus violin --top 1 | cut -f 3)" Strad
    echo 'Page_020 Page_040' >pair
    diff <(besteffort ssi score model c.corpus pair) <(besteffort ssi score model new.corpus pair)
    expect_failure 1 'build it again with --links' besteffort ssi train new.corpus --variant full -o other
}

test_validation_links_are_never_trained_on() {
    make_corpus
    train -o expected
    awk '{ print; print $2 "\t" $1 }' test.tsv | cat - links.tsv >all.tsv
    besteffort corpus build text --links all.tsv -o c.corpus
    train -o got 2>err
    expect_in err 'not training on 240 links'
    besteffort ssi export expected c.corpus -o a && besteffort ssi export got c.corpus -o b
    cmp a/words.npy b/words.npy
}

test_training_goes_on_from_a_model() {
    make_corpus
    train -o first
    train --init first --rate 1e-20 -o second
    besteffort ssi export first c.corpus -o a && besteffort ssi export second c.corpus -o b
    cmp a/documents.npy b/documents.npy
    expect_failure 2 '--dim is 16' train --init first --dim 16 -o third
}

run_tests
