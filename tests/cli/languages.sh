#!/bin/bash
# Terms as people type them: stems, stop words, marks and scripts.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

# make_dump CODE TEXT [TITLE]: nine linked pages, of which "Target" has the text.
make_dump() {
    local fillers=('lorem ipsum' 'dolor amet' 'magna aliqua' 'minim veniam' 'nostrud labore' 'commodo duis'
        'aute irure' 'velit esse' "$2") titles=(P{1..8} "${3:-Target}") page
    echo "<mediawiki xml:lang=\"$1\">"
    for page in {0..8}; do
        echo "<page><title>${titles[page]}</title><ns>0</ns><revision><text>${fillers[page]}" \
            "[[${titles[(page + 1) % 9]}|.]] [[${titles[(page + 2) % 9]}|.]] [[${titles[(page + 4) % 9]}|.]]" \
            '</text></revision></page>'
    done
    echo '</mediawiki>'
} >dump.xml

# expect_first TITLE QUERY...: in the corpus c.
expect_first() {
    besteffort ssi train c --dim 8 --threads 1 --quiet -o m >/dev/null
    for query in "${@:2}"; do
        expect_equal "$query: $(besteffort ssi search m c "$query" --top 1 --json | jq -r '.. | .title? // empty')" \
            "$query: $1"
    done
}

# expect_found CODE TEXT QUERY...
expect_found() {
    make_dump "$1" "$2"
    besteffort corpus build dump.xml --threads 1 -o c >/dev/null
    expect_first Target "${@:3}"
}

list_words() {
    besteffort corpus export "$1" -o exported >/dev/null
    tail -n +2 exported/words.txt | cut -f 2 | LC_ALL=C sort | xargs
}

test_another_form_of_a_word_is_found() {
    expect_found en 'Two volcanoes were erupting' volcano eruptions
    expect_found de 'Die alten Häuser' Haus
    expect_found el 'Τα νησιά της θάλασσας' θαλασσα
}

test_a_stop_word_alone_is_found_and_so_is_a_title_of_them() {
    make_dump en 'a band, which played' 'The Who'
    besteffort corpus build dump.xml -o c >/dev/null
    expect_first 'The Who' 'the who' which
}

test_numbers_in_templates_are_found() {
    expect_found en 'It is {{formatnum:731}} high and {{convert|52|km|mi}} long' 731 52
}

test_turkish_capitals_are_found() {
    expect_found tr 'İzmir bir liman kentidir, IŞIKLARI Isparta' izmir İZMİR ışık ısparta isparta
    expect_found en 'İzmir is a port' izmir Izmir
}

test_optional_marks_may_be_left_out() {
    expect_found ru 'Во́лга течёт на юг' волга Во́лга течет
    expect_found ar 'هذه مَدْرَسَة كبيرة' مدرسة
    expect_found ar 'نهر جمـــيل' جميل
    expect_found he 'שָׁלוֹם רב' שלום
}

test_a_korean_word_is_found_without_its_particle() {
    expect_found ko '부산은 항구 도시이다 물이 맑다' 부산 부산에서 물
}

test_one_chinese_character_is_found() {
    expect_found zh '我家的猫喜欢睡觉' 猫 喜欢
}

test_the_language_is_the_one_given_or_the_dumps_or_english() {
    make_dump pt-br 'casas'
    besteffort corpus build dump.xml -o c --json >facts && expect_json facts '.language == "portuguese"'
    besteffort corpus build dump.xml --language FR -o c --json >facts && expect_json facts '.language == "french"'
    make_dump tlh 'casas'
    besteffort corpus build dump.xml -o c --json >facts 2>notes && expect_json facts '.language == "none"'
    expect_in notes "language, 'tlh'"
    make_documents
    besteffort corpus build text.jsonl dump.xml -o c >/dev/null
    besteffort info c --json >facts
    expect_json facts '.format == 2 and .language == "english" and .has_stems and .stop_words > 100'
    expect_failure 2 "--language 'elvish' is not one of: none, arabic" besteffort corpus build text --language elvish -o c
}

test_every_language_that_is_listed_builds() {
    make_dump en 'houses'
    expect_failure 2 'one of' besteffort corpus build dump.xml --language '?' -o c
    read -ra languages < <(sed -n 's/.*one of: //p' stderr | tr -d ,)
    ((${#languages[@]} > 30)) || fail "only ${languages[*]}"
    for language in "${languages[@]}"; do
        besteffort corpus build dump.xml --language "$language" --threads 1 -o c >facts
        expect_in facts " $language"
    done
}

test_a_stem_is_exported_in_its_usual_spelling_and_comes_back() {
    printf '{"title": "%s", "text": "%s"}\n' A 'the ponies, ponies and a pony' B 'willing cities will' C 'the city city' >in
    printf 'A\tB\nB\tC\n' >links
    besteffort corpus build in --language none -o whole >/dev/null
    expect_equal "$(list_words whole)" 'and cities city ponies pony the will willing'
    besteffort corpus export whole -o unstemmed >/dev/null
    besteffort corpus build in --links links -o first >/dev/null
    expect_equal "$(list_words first)" 'and city ponies the will willing'
    besteffort corpus build exported/tfidf.mm --words exported/words.txt --titles exported/titles.txt \
        --links exported/links.tsv --language english -o c >/dev/null
    expect_equal "$(besteffort info c --json | jq .vocabulary)" "$(besteffort info first --json | jq .vocabulary)"
    expect_first A pony
    besteffort corpus build unstemmed/tfidf.mm --words unstemmed/words.txt -o plain >/dev/null
    expect_equal "$(list_words plain)" 'and cities city ponies pony the will willing'
    besteffort corpus build unstemmed/tfidf.mm --words unstemmed/words.txt --language en -o merged --json >facts
    expect_json facts '.words == 6'
}

test_a_borrowed_vocabulary_brings_its_language() {
    make_dump fr 'les chevaux'
    besteffort corpus build dump.xml -o lender >/dev/null
    make_dump en 'un cheval'
    besteffort corpus build dump.xml --vocabulary-from lender -o c --json >facts
    expect_json facts '.language == "french"'
    expect_equal "$(list_words c)" "$(list_words lender)"
    expect_first Target chevaux
    expect_failure 2 'whose language is french' besteffort corpus build dump.xml --vocabulary-from lender --language en -o c
}

test_the_bytes_do_not_depend_on_the_threads() {
    awk 'BEGIN { split("s ed ing er", endings); state = 1
        for (d = 0; d < 3000; d++) { printf "{\"_id\": %d, \"title\": \"Walks %d\", \"text\": \"", d, d % 7
            for (i = 0; i < 40; i++) { state = state * 16807 % 2147483647
                printf "the %c%cal%c%s ", 97 + state % 26, 97 + state % 23, 97 + state % 17, endings[state % 5] }
            print "\"}" } }' >in
    besteffort corpus build in --threads 1 --vocabulary 500 -o one >/dev/null
    besteffort corpus build in --threads 5 --vocabulary 500 -o five >/dev/null
    cmp one five
}

run_tests
