#!/bin/bash
# The main jobs on real data. Those on data that is not installed are skipped.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

expect_full_beats_the_baselines() {
    besteffort ssi train c -o model "$@"
    besteffort ssi eval model c --links test.tsv --max-queries 500 --json >out
    expect_json out '.accuracy > .tfidf_popularity.accuracy and .map > 1.2 * .tfidf_popularity.map'
}

test_the_greek_dump_trains_and_answers() {
    need_speed
    need_data mediawiki
    besteffort corpus build "$DATA/mediawiki/sample-pages-articles.xml.bz2" -o all
    besteffort corpus split all -o c --held-out test.tsv
    expect_full_beats_the_baselines --epochs 2
    expect_equal "$(besteffort ssi search model c 'ΑΘΉΝΑ' --top 1 | cut -f 3)" Αθήνα
}

test_wikispeedia_trains_to_its_target_and_answers() {
    need_speed
    need_data wikispeedia
    local from=$DATA/wikispeedia
    besteffort corpus build "$from/articles.tar.xz" --links "$from/links-train.tsv" --language none -o c --json >out
    expect_json out '.documents == 4604 and .words == 30000 and .links == 107755 - 110'
    besteffort ssi train c --variant basic --valid-links "$from/links-test.tsv" --target-accuracy 93.5 \
        -o model --json >out
    expect_json out '.target_reached and .epochs <= 16'
    besteffort ssi search model c 'volcanic islands of the Pacific' >hits
    expect_in hits 'Pacific Ocean'
    besteffort ssi eval model c --links "$from/links-test.tsv" --json >out
    expect_json out '.accuracy >= 93.5 and (.tfidf.accuracy - 94.15 | fabs) < 0.6
        and (.tfidf.map - 0.123 | fabs) < 0.002 and (.tfidf_popularity.map - 0.203 | fabs) < 0.002'
}

test_typed_search_beats_bm25_on_cranfield() {
    need_data queries
    local from=$DATA/queries/cranfield
    besteffort corpus build "$from/corpus.jsonl.gz" -o c
    besteffort ssi train c -o model
    besteffort ssi eval model c --queries "$from/queries.jsonl" --qrels "$from/qrels/test.tsv" --json >out
    expect_json out '(.bm25.ndcg10 - 0.382 | fabs) < 0.01 and .ndcg10 >= 0.44'
}

test_a_gensim_dump_trains_and_answers() {
    need_data gensim
    local from=$DATA/gensim
    "$PYTHON" "$SOURCE_DIR/datasets/gensim_titles.py" "$from/wiki_bow.mm.metadata.cpickle" -o titles
    besteffort corpus build "$from/wiki_tfidf.mm.gz" --words "$from/wiki_wordids.txt.bz2" \
        --titles titles --links "$from/links.tsv" -o c --json >out
    expect_json out '.documents == 1110 and .words == 661 and .links == 4479'
    besteffort ssi train c --variant basic --epochs 3 -o model --json >out
    expect_json out '.accuracy > 88'
    # gensim lists this word with a final sigma, which folding turns into the other one.
    besteffort ssi search model c 'ΕΛΛΆΔΑΣ' | cut -f 3 >upper
    besteffort ssi search model c 'ελλάδας' | cut -f 3 | diff - upper
    expect_equal "$(wc -l <upper)" 10
}

test_a_pickle_is_read_but_never_run() {
    printf '(dp0\nI0\n(V60\np1\nVOne\np2\ntp3\nsI1\n(g1\nVTwo\ntp4\ns.' >plain
    expect_equal "$("$PYTHON" "$SOURCE_DIR/datasets/gensim_titles.py" plain | paste -sd,)" One,Two
    printf 'cos\nmkdir\n(Vran\ntR.' >active
    expect_failure 1 'opcode GLOBAL' "$PYTHON" "$SOURCE_DIR/datasets/gensim_titles.py" active
    [[ ! -e ran ]]
}

test_foldoc_trains_and_answers() {
    need_speed
    [[ -e /usr/share/dictd/foldoc.index ]] || skip 'dict-foldoc is not installed'
    "$PYTHON" "$SOURCE_DIR/datasets/foldoc.py" -o foldoc
    besteffort corpus build foldoc/articles.jsonl --links foldoc/links.tsv -o all --json >out
    expect_json out ".documents > 12000 and .links > 45000 and .links == $(wc -l <foldoc/links.tsv)"
    besteffort corpus export all -o again
    besteffort corpus build foldoc/articles.jsonl --links again/links.tsv -o same
    cmp all same
    besteffort corpus split all -o c --held-out test.tsv
    besteffort ssi train c --variant basic --epochs 15 -o model
    besteffort ssi eval model c --links test.tsv --max-queries 200 --json >out
    expect_json out '.accuracy > 94'
    besteffort ssi search model c 'lazy functional programming language' >hits
    expect_in hits 'functional programming'
    expect_full_beats_the_baselines --variant full --epochs 2
}

run_tests
