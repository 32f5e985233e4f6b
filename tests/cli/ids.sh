#!/bin/bash
# Ids apart from titles.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

# write_records ID TITLE...: in BEIR's form.
write_records() {
    local words=(otter heron pike reed alder moss) i=0
    while (($#)); do
        printf '{"_id": "%s", "title": "%s", "text": "%s river", "metadata": {}}\n' "$1" "$2" "${words[i++]}"
        shift 2
    done >corpus.jsonl
}

# expect_links LINES EXPECTED: the links as they are exported.
expect_links() {
    printf '%b' "$1" >links
    besteffort corpus build corpus.jsonl --links links -o c >/dev/null 2>notes
    besteffort corpus export c -o e >/dev/null
    expect_equal "$(paste -sd ' ' e/links.tsv | tr '\t' '>')" "$2"
}

test_titles_may_be_empty_or_repeated_and_all_is_exported() {
    write_records d1 '' '#d2' Lake d3 Lake d4 Hill d5 ''
    expect_links 'd1\td3\nd3\t#d2\nHill\td5\nd5\tnowhere\n' 'd1>d3 d3>%23d2 d4>d5'
    expect_in notes 'skipped 1 link with an unknown title or id'
    expect_equal "$(paste -sd , e/titles.txt)" ',Lake,Lake,Hill,'
    expect_equal "$(paste -sd , e/ids.txt)" 'd1,#d2,d3,d4,d5'
    besteffort info c --json >facts && expect_json facts '.has_ids'
    { cat e/titles.txt && echo; } >titles
    besteffort corpus build e/tfidf.mm --words e/words.txt --titles titles --ids e/ids.txt \
        --links e/links.tsv --language english -o again >/dev/null
    besteffort corpus export again -o f >/dev/null
    diff -r e f
    expect_failure 1 'empty titles need --ids' besteffort corpus build e/tfidf.mm --titles e/titles.txt -o again
}

test_a_file_of_links_means_ids_or_titles_throughout() {
    write_records 1 Otter 2 3 3 Pike 4 1
    expect_links 'Otter\t3\nPike\t1\n' 'Otter>3 Pike>1'
    expect_in notes 'taken as the title'
    expect_links '2\t3\n4\t1\n' '3>Pike 1>Otter'
    expect_in notes 'taken as the id'
    expect_links '1\t3\n' '1>3'
    expect_links 'source_id\ttarget_id\n1\t3\n' 'Otter>Pike'
}

test_a_split_keeps_the_ids_and_its_links_read_back() {
    write_records 1 2 2 3 3 4 4 1 5 1
    printf 'source_id\ttarget_id\n1\t2\n2\t3\n3\t4\n4\t1\n1\t3\n2\t4\n' >links
    besteffort corpus build corpus.jsonl --links links -o c >/dev/null
    besteffort corpus split c --share 0.5 --held-out held -o rest >/dev/null
    besteffort corpus build corpus.jsonl --links held -o other >/dev/null
    besteffort corpus export rest -o e >/dev/null
    besteffort corpus export other -o f >/dev/null
    expect_equal "$(paste -sd , e/ids.txt)" 1,2,3,4,5
    expect_equal "$(sort -u e/links.tsv f/links.tsv)" "$(sort links)"
}

test_the_key_of_the_id_can_be_named() {
    printf '{"id": 7, "pmid": %d, "text": "%s"}\n' 11 otter 12 heron >in
    besteffort corpus build in --id-key pmid -o c >/dev/null
    besteffort corpus export c -o e >/dev/null
    expect_equal "$(paste -sd , e/ids.txt)" 11,12
    expect_failure 1 'in:1: has no id under "doi"' besteffort corpus build in --id-key doi -o c
    expect_failure 1 "the id '7' is given to more than one" besteffort corpus build in --id-key id -o c
    expect_failure 2 '--id-key applies to JSON Lines' besteffort corpus build e/tfidf.mm --id-key id -o c
    expect_failure 2 '--ids applies to a matrix' besteffort corpus build in --ids e/ids.txt -o c
}

test_ids_that_were_not_asked_for_may_repeat() {
    write_records 1 Otter 1 Heron
    expect_links 'Otter\tHeron\n' 'Otter>Heron'
    expect_in notes "1 document has the id of an earlier one"
}

test_a_document_needs_a_title_or_an_id() {
    printf '{"title": "%s", "text": "%s"}\n' A otter '' heron >in
    expect_failure 1 'in:2: has no title under "title"' besteffort corpus build in -o c
}

test_beir_is_read_as_it_is() {
    need_data queries/cisi
    besteffort corpus build "$DATA/queries/cisi/corpus.jsonl.gz" --links "$DATA/queries/cisi/links.tsv" -o c --json >facts
    expect_json facts '.documents == 1460 and .links == 77344'
}

run_tests
