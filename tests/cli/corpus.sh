#!/bin/bash
# corpus build, split and export.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

expect_same_corpus() {
    besteffort corpus build "$@" --links links.tsv -o other.corpus >/dev/null
    cmp c.corpus other.corpus
}

test_every_container_gives_the_same_corpus() {
    make_corpus
    find text -type f | sort -r | tar cf text.tar -T -
    zip -qr text.zip text
    expect_same_corpus text.tar
    expect_same_corpus text.zip
    expect_same_corpus - <text.zip
    expect_same_corpus text.jsonl
    for packer in gzip bzip2 xz zstd; do
        $packer -c text.tar >packed
        expect_same_corpus packed
        { head -n 50 text.jsonl | $packer -c && tail -n +51 text.jsonl | $packer -c; } >packed
        expect_same_corpus packed
    done
    head -n 50 text.jsonl >first && tail -n +51 text.jsonl >second
    expect_same_corpus first second
    mkdir parts && mv first second parts
    expect_same_corpus parts
}

test_threads_and_encodings_change_nothing() {
    make_documents
    echo 'café naïve' >>text/Page_001.txt
    besteffort corpus build text --links links.tsv -o c.corpus --threads 1
    expect_same_corpus text --threads 3 --backend openmp
    iconv -t cp1252 text/Page_001.txt >converted && mv converted text/Page_001.txt
    iconv -t utf-16 text/Page_002.txt >converted && mv converted text/Page_002.txt
    gzip text/Page_003.txt
    expect_same_corpus text --threads 8
}

test_a_corpus_of_many_loads_is_the_same_on_any_team() {
    make_documents
    for copy in $(seq 200); do sed "s/Page /Copy $copy /" text.jsonl; done >large.jsonl
    cat text.jsonl >>large.jsonl
    besteffort corpus build large.jsonl --links links.tsv -o c.corpus --threads 1 --json >out
    expect_json out '.documents == 24120'
    expect_same_corpus large.jsonl --threads 3
}

test_truncated_or_damaged_packing_is_an_error() {
    make_documents
    tar cf text.tar text && zip -qr text.zip text
    for packer in gzip bzip2 xz zstd; do
        $packer -c text.tar | head -c -6 >short
        expect_failure 1 'short' besteffort corpus build short -o c.corpus
        $packer -c text.jsonl >short && truncate -s 2000 short
        expect_failure 1 'short' besteffort corpus build short -o c.corpus
    done
    head -c 20000 text.zip >short
    expect_failure 1 'short' besteffort corpus build short -o c.corpus
    head -c $((39 * 512)) text.tar >short
    expect_failure 1 'short' besteffort corpus build short -o c.corpus
    { gzip -c text.tar | head -c -8 && printf 'XXXX' && gzip -c text.tar | tail -c 4; } >bad_crc
    expect_failure 1 'incorrect data check' besteffort corpus build bad_crc -o c.corpus
    [[ ! -e c.corpus ]]
}

test_whatever_is_skipped_is_counted() {
    make_documents
    printf '\0\1\2\3\0\0\0\0' >text/image.png
    echo junk >text/.DS_Store
    : >text/Empty.txt
    printf 'Page_000\tPage_000\nPage_000\tPage_001\nPage_000\tMissing\n' >>links.tsv
    besteffort corpus build text --links links.tsv -o c.corpus --json >out 2>err
    expect_json out '.articles == 122 and .documents == 121 and .links == 480'
    for note in '1 hidden file' '1 file with no text' '1 link from a document to itself' \
        '1 repeated link' "line 483, 'Missing'" '1 document has no word'; do
        expect_in err "$note"
    done
}

test_titles_come_from_names() {
    mkdir -p text/a text/b
    echo 'one two' >text/a/index.txt && echo 'two three' >text/b/index.txt
    echo 'three four' >text/a/Ærø.txt
    zip -qr text.zip text && tar cf text.tar --format=pax text
    for input in text text.zip text.tar; do
        LC_ALL=C besteffort corpus build $input -o c.corpus
        besteffort corpus export c.corpus -o out
        expect_equal "$(paste -sd, out/titles.txt)" 'a/index,b/index,Ærø'
    done
}

test_bad_json_lines_get_their_place() {
    printf '{"title": "a", "text": "bb"}\n\n{"title": "b", "text": \n' >cut.jsonl
    expect_failure 1 'cut.jsonl:3: is not JSON' besteffort corpus build cut.jsonl -o c
    printf '{"page": "a", "words": "bb"}\n{"page": 7, "words": "cc"}\n' >keys.jsonl
    expect_failure 1 '--text-key' besteffort corpus build keys.jsonl -o c
    besteffort corpus build keys.jsonl --title-key page --text-key words -o c
    echo '[{"title": "a", "text": "bb"}]' >array.json
    expect_failure 1 'not JSON Lines' besteffort corpus build array.json -o c
    mkdir empty
    expect_failure 1 'holds no documents' besteffort corpus build empty -o c
}

expect_same_export() {
    besteffort corpus build "$@" -o other.corpus
    besteffort corpus export other.corpus -o again
    diff -r out again
}

test_an_export_comes_back_from_every_matrix_form() {
    make_corpus
    besteffort corpus export c.corpus -o out
    local lists=(--words out/words.txt --titles out/titles.txt --links out/links.tsv)
    expect_same_export out/tfidf.mm "${lists[@]}"
    { head -n 2 out/tfidf.mm && tail -n +3 out/tfidf.mm | sort -k2,2n; } | xz >by_column
    expect_same_export by_column "${lists[@]}"
    for base in 0 1; do
        awk -v base=$base 'NR > 2 { if ($1 != row) printf "%s0", row ? "\n" : ""; row = $1
            printf " %d:%s", $2 - 1 + base, $3 } END { print "" }' out/tfidf.mm | gzip >svmlight
        expect_same_export svmlight "${lists[@]}"
    done
    tail -n +2 out/words.txt | cut -f 2 | tr '[:lower:]' '[:upper:]' >plain_words
    sed 's/Page_0*\([0-9]\)/\1/g' links.tsv >numbers
    expect_same_export out/tfidf.mm --words plain_words --titles out/titles.txt --links numbers --link-base 0
    besteffort ssi train c.corpus --epochs 1 --dim 8 -o model
    besteffort ssi search model other.corpus lava
}

test_a_bad_matrix_gets_its_place() {
    local banner='%%MatrixMarket matrix coordinate real general'
    bad() { printf '%s\n%b' "$banner" "$2" >m && expect_failure 1 "$1" besteffort corpus build m -o c "${@:3}"; }
    bad 'truncated: it has 1 of its 2' '2 2 2\n1 1 1\n'
    bad 'm:4: there are more entries' '2 2 1\n1 1 1\n2 2 1\n'
    bad 'm:3: (3, 1) is outside' '2 2 1\n3 1 1\n'
    bad "m:3: 'nan' is not a finite" '2 2 1\n1 1 nan\n'
    bad 'm:3: the weight -1 is negative' '2 2 1\n1 1 -1\n'
    bad 'over the limit' '99999999999 2 1\n'
    echo one >list
    bad 'list: has 1 words, but the matrix has 2' '2 2 1\n1 1 1\n' --words list
    bad 'list: has 1 title,' '2 2 1\n1 1 1\n' --titles list
    expect_failure 2 '--link-base' besteffort corpus build m --links list -o c
}

test_a_split_keeps_a_link_with_its_reverse() {
    make_documents
    awk '{ print; print $2 "\t" $1 }' links.tsv >both.tsv
    besteffort corpus build text --links both.tsv -o c.corpus
    besteffort corpus split c.corpus --share 0.25 -o rest.corpus --held-out held.tsv --json >out
    expect_json out '.links == 720 and .held_out == 240'
    diff <(sort held.tsv) <(awk -F '\t' '{ print $2 "\t" $1 }' held.tsv | sort)
    besteffort corpus export rest.corpus -o rest
    diff <(sort held.tsv rest/links.tsv) <(tr _ ' ' <both.tsv | sort)
    besteffort corpus split c.corpus --share 0.25 -o rest.corpus --held-out other.tsv --seed 2
    expect_different held.tsv other.tsv
}

run_tests
