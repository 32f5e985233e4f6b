#!/bin/bash
# Typed search: its training, alone and before `full`, its answers, and the field's files.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

TINY=$SOURCE_DIR/tests/released/0.1.0

train() {
    besteffort ssi train c.corpus --dim 20 --json "$@" >out
}

search() {
    besteffort ssi search model c.corpus "$@"
}

best() {
    search "$@" --top 1 | cut -f 3
}

# The six topics' documents without their links, and a few with ids and real words.
make_library() {
    make_documents
    jq -c '._id = (.title | sub("Page "; "p"))' text.jsonl >corpus.jsonl
    jq -cnR 'inputs | split("|") | {_id: .[0], title: .[1], text: .[2]}' >>corpus.jsonl <<'DOCUMENTS'
band|The Who|A rock band from London.
who|Health|The agency who guards the health of the world, and who warns the world.
7||Photosynthesis feeds plants.
twin-a|Twin|Volcanoes erupt. The glacier melts, and a glaceir is a slip.
twin b|Twin|A placier is another thing.
DOCUMENTS
    besteffort corpus build corpus.jsonl -o c.corpus >/dev/null
    train -o model
}

# Queries that share no word with their answers, which only judgements can teach.
make_judgements() {
    printf '{"_id": "%s", "text": "%s"}\n' q1 violin q2 comet q3 'violin violinaa' >queries.jsonl
    printf 'query-id\tcorpus-id\tscore\n' | tee dev.tsv >train.tsv
    printf 'q1\tp%03d\t1\n' {0..19} >>train.tsv
    printf 'q2\tp%03d\t1\n' {20..39} >>train.tsv
    printf 'q3\tp%03d\t1\n' {0..19} >>dev.tsv
}

test_every_exact_mode_gives_the_same_bytes_and_the_relaxed_one_learns() {
    make_library && make_judgements
    local options=(--queries queries.jsonl --qrels train.tsv --drop-write 0.1 --epochs 3)
    train "${options[@]}" --mode sequential -o expected
    expect_json out '.dropped_writes > 0'
    for mode in 'conventional --owners 3' 'lockstep --owners 2 --backend openmp' 'relaxed --batch 1 --mitigate atomic'; do
        # shellcheck disable=SC2086 # A mode comes with options.
        train "${options[@]}" --threads 3 --mode $mode -o got
        cmp expected got
    done
    train --batch 4 --threads 1 -o expected
    expect_json out '.conflicts > 0'
    train --batch 4 --owners 5 -o got
    cmp expected got
    for mitigation in none reschedule; do
        train --mode relaxed --threads 3 --mitigate $mitigation -o got
        expect_json out '.accuracy > 85'
    done
}

test_judgements_are_learnt_and_validated_on() {
    make_library && make_judgements
    local files=(--queries queries.jsonl --qrels train.tsv)
    cosines() { search violin --top 200 --explain --json | jq '[.results[] | select(.id | test("^p0[01]")).parts.cosine] | add'; }
    local before
    before=$(cosines)
    train "${files[@]}" --valid-qrels dev.tsv --rate 0.1 --epochs 3 -o judged
    besteffort ssi eval judged c.corpus --queries queries.jsonl --qrels dev.tsv --json >quality
    expect_json quality ".ndcg10 == $(jq .ndcg10 out)"
    train "${files[@]}" --rate 0.1 -o model
    cosines >after
    expect_json after ". > $before + 5"
    expect_failure 1 'no judged query is left' train "${files[@]}" --valid-qrels train.tsv -o model
    expect_failure 2 'judgements apply to the variant search' train "${files[@]}" --variant basic -o model
    expect_failure 2 'need --queries' train --qrels train.tsv -o model
}

test_the_default_is_full_and_search_in_one_model() {
    make_corpus
    train --epochs 2 --rate 0.2 -o model
    train --epochs 2 --rate 0.2 --variant full -o full
    train --variant search -o typed
    besteffort ssi index model c.corpus -o index
    same() {
        besteffort ssi "$2" "$1" c.corpus "${@:3}" >expected
        besteffort ssi "$2" model c.corpus "${@:3}" | diff expected -
        besteffort ssi "$2" model c.corpus "${@:3}" --index index | diff expected -
    }
    same full search --like-all
    same full eval --links test.tsv
    same full score test.tsv
    same typed search 'lava reefaa' --explain
    same typed search --similar Page_007
    besteffort ssi export model c.corpus -o a && besteffort ssi export full c.corpus -o b && diff -r a b
    expect_failure 1 'has only the variant full' besteffort ssi search full c.corpus --similar Page_007
    besteffort ssi index model c.corpus --threads 5 -o again && cmp index again
}

test_either_stage_resumes_to_the_same_bytes() {
    make_corpus
    train --epochs 3 --rate 0.2 -o expected
    train --epochs 1 --rate 0.2 --checkpoint second -o got
    expect_failure 1 'another --variant' train --rate 0.2 --variant full --checkpoint second --resume -o got
    train --epochs 3 --rate 0.2 --checkpoint second --resume --threads 3 -o got
    cmp expected got
    # The first stage is a run of the variant search, so this leaves what Ctrl-C in it would.
    train --variant search --epochs 4 --checkpoint first -o got
    train --epochs 3 --rate 0.2 --checkpoint first --resume -o got
    cmp expected got
}

test_a_released_checkpoint_goes_on_as_full_alone() {
    for variant in '' --variant=full; do
        cp "$TINY/full.checkpoint" saved && chmod u+w saved
        besteffort ssi train "$TINY/tiny.corpus" $variant --dim 8 --epochs 2 --drop-settled 2 --checkpoint saved \
            --resume -o "model$variant"
    done
    cmp model model--variant=full
}

test_a_model_follows_a_growing_corpus() {
    make_corpus
    mv c.corpus old.corpus
    echo 'aardvark aardvark ab' | tee text/New{1..60}.txt >/dev/null
    besteffort corpus build text --links links.tsv -o c.corpus
    row() { od -An -v -t f4 -w80 -j 128 "$1/$2.npy" | sed -n "$(grep -nx comet "$1/words.txt" | cut -d: -f 1)p"; }
    for variant in search basic full; do
        besteffort ssi train old.corpus --dim 20 --variant $variant --epochs 1 -o old
        train --init old --epochs 1 --rate 1e-20 -o model 2>err
        expect_in err 'keeping its rows for'
        besteffort ssi export old old.corpus -o a && besteffort ssi export model c.corpus -o b
        expect_different a/words.txt b/words.txt
        [[ $(row a words) ]]
        expect_equal "$(row a words)" "$(row b words)"
    done
    expect_equal "$(row a query_words)" "$(row b query_words)"
    expect_failure 1 'does not name its words' besteffort ssi train c.corpus --init "$TINY/full.model" -o model
}

test_stems_common_words_and_titles_are_found() {
    make_library
    expect_equal "$(best 'the who')/$(best 'erupting volcano')" 'The Who/Twin'
    expect_equal "$(search who --top 2 | cut -f 3 | sort | paste -sd/)" 'Health/The Who'
    expect_equal "$(best 'Page 077')/$(best photosynthesis)" 'Page 077/7'
    expect_failure 1 'has no word' search 'the zzzz'
    expect_failure 1 'has no word' search ' '
}

test_a_turkish_title_is_matched_in_any_case() {
    printf '{"title": "%s", "text": "%s"}\n' Irmak 'su akar' İzmir 'bir şehir' >corpus.jsonl
    besteffort corpus build corpus.jsonl --language turkish -o c.corpus
    train -o model
    printf '%s\n' ırmak İZMİR | search --top 1 --explain --json >out
    expect_json out '[.results[] | select(.parts.title > 9).title] == ["Irmak", "İzmir"]'
}

test_spelling_is_corrected_with_a_note() {
    make_library
    for slip in photosynthisis photosyntesis photosynthessis photosnythesis; do
        expect_equal "$(best "Plants, $slip" 2>err)" 7
        expect_in err "searching for 'Plants, photosynthesis' in place of 'Plants, $slip'"
    done
    expect_failure 1 'has no word' search photosynthisis --no-spelling
    search glaceir 2>err >/dev/null
    expect_in err "searching for 'glacier'"
    # A rare word whose document lacks its neighbour is no slip, and a short one is left alone.
    expect_equal "$(best 'placier lavv' 2>err)" Twin
    [[ ! -s err ]]
}

test_a_correction_is_no_stop_word_and_may_make_a_title() {
    make_library
    expect_failure 1 'has no word' search aanother
    search helth --explain --top 1 | grep 'Health.*title=10'
}

# Each argument is an id, a title and a text.
make_shelf() {
    printf '%s\n' "$@" | jq -cR 'split("|") | {_id: .[0], title: .[1], text: .[2]}' >corpus.jsonl
    besteffort corpus build corpus.jsonl --language "${LANGUAGE_NAME:-english}" -o c.corpus >/dev/null
    train -o model
}

test_a_short_word_is_not_turned_into_another() {
    local shelf=('1|Home|A house has a roof.' '2|Bus|Double deckers carry people.')
    make_shelf "${shelf[@]}"
    expect_failure 1 'has no word' search horse
    expect_equal "$(best huose)/$(best HUOSE)" Home/Home
    expect_failure 1 'has no word' search 'a HUOSE'
    make_shelf "${shelf[@]}" "3|Many|$(echo x{a..m}{a..m}{a..m}x)"
    expect_equal "$(best hoyse)" Home
    expect_failure 1 'has no word' search docker
}

test_accents_may_be_left_out() {
    LANGUAGE_NAME=french make_shelf '1|Un|Les élèves déménagent.' '2|Deux|Le blé.'
    expect_equal "$(best eleves)/$(best demenagent)/$(best ble 2>err)" Un/Un/Deux
    expect_in err "searching for 'blé' in place of 'ble'"
    make_shelf {1..5}'||Gödel proved it.' {6..12}'||A model.' '13||Godel has a model.'
    search godel 2>err >/dev/null
    expect_in err "searching for 'gödel'"
    LANGUAGE_NAME=turkish make_shelf '1|Bir|Iğdır küçüktür' '2|Meyve|Elmalar bahçede'
    expect_equal "$(best igdir)/$(best bahce)" Bir/Meyve
}

test_a_correction_late_in_a_long_query_is_named() {
    make_library
    search "$(printf 'lava %.0s' {1..80}) photosynthisis plants" 2>err >/dev/null
    expect_equal "$(<err)" "besteffort: searching for 'photosynthesis' in place of 'photosynthisis'"
}

test_a_stop_word_that_ends_a_title_counts_in_a_longer_query() {
    make_shelf '1|Vitamin A|Its deficiency causes night blindness in many children.' \
        '2|Vitamin C|Vitamin deficiency is scurvy.' '3|The Sun|A newspaper.' '4|Star|A hot sun.'
    expect_equal "$(best vitamin a deficiency)/$(best vitamin deficiency)" 'Vitamin A/Vitamin C'
    search how hot is the sun --explain --json >out
    expect_json out '[.results[].parts.title] | max == 0'
}

test_the_ids_of_a_trec_run_are_found_again() {
    make_library
    printf 'my query\tplacier\n' >queries
    search --queries queries --query-ids --trec --top 1 | awk '{print $1, 0, $3, 1}' >qrels
    expect_equal "$(<qrels)" 'my_query 0 twin_b 1'
    besteffort ssi eval model c.corpus --queries queries --qrels qrels --json >out
    expect_json out '.ndcg10 == 1'
    expect_equal "$(search thing --only <(echo twin_b) --trec | cut -d ' ' -f 3)" twin_b
}

test_a_run_has_each_query_once() {
    make_library
    printf 'a\tlava\na\tlava\n' >queries
    expect_equal "$(search --queries queries --query-ids --trec --top 1 | wc -l)" 1
    expect_equal "$(search --query-ids --top 1 <queries | wc -l)" 2
    printf 'a\tcomet\n' >>queries
    expect_failure 1 "queries:3: an earlier query has the id 'a'" search --queries queries --query-ids --trec
    expect_failure 1 'topics in SGML' search --queries <(printf '<top>\n<num> 7\n<title> lava\n</top>\n')
    expect_failure 1 'one JSON value' search --queries <(echo '[{"_id": "a", "text": "lava"}]')
    expect_failure 1 'one JSON value' search --queries <(jq -n '{a: "lava"}')
}

test_a_name_of_several_documents_gets_a_note() {
    make_library
    search --similar Twin 2>err >/dev/null
    expect_in err "'Twin' names 2 documents; taking the first with that title, whose id is 'twin-a'"
    search --similar 'twin b' 2>err >/dev/null
    [[ ! -s err ]]
}

test_a_filter_takes_every_document_with_its_title() {
    make_library
    expect_equal "$(search thing --only <(echo Twin) | wc -l)" 2
    expect_equal "$(search thing --only <(echo twin-a) | wc -l)" 1
    search --queries <(printf '301\tlava\n') --trec 2>err >/dev/null
    expect_in err 'add --query-ids'
}

test_too_few_links_train_for_typed_text_alone() {
    make_documents
    besteffort corpus build text --links <(head -n 1 links.tsv) -o c.corpus >/dev/null
    train -o model 2>err
    expect_in err 'training for typed text alone'
    best comet | grep 'Page 0[45]'
    expect_failure 1 'too few links' besteffort ssi train c.corpus --variant full -o other
}

test_filters_parts_snippets_and_similar_documents() {
    make_library
    printf 'p001\nPage_002\np100\nnowhere\n' >only && echo p002 >exclude
    search lava --only only --exclude exclude 2>err | cut -f 3,4 >got
    search lava --top 200 | cut -f 3,4 | grep -E 'Page (001|100)' | diff - got
    expect_in err "skipped 1 name that no document has, such as 'nowhere' on line 4"
    expect_failure 1 'leaves no document' search lava --only exclude --exclude only
    expect_failure 1 'names none' search lava --only /dev/null
    search 'the who band' --explain --snippets --json >out
    expect_json out '.results[0].snippet == "A rock band from London." and .results[0].parts.bm25 > 0.999
        and all(.results[]; (.parts | add) - .score | fabs < 1e-4)'
    besteffort ssi search "$TINY/full.model" "$TINY/tiny.corpus" Tide --explain --json >out
    expect_json out '.results[0].parts.title == 20 and all(.results[]; (.parts | add) - .score | fabs < 1e-3)'
    expect_equal "$(search --similar p045 --top 19 | cut -f 3 | sort | xargs)" "$(printf 'Page 0%s\n' {40..44} {46..59} | xargs)"
}

test_queries_with_ids_give_a_trec_run() {
    make_library
    printf '{"_id": "a 1", "text": "placier"}\n{"_id": 2, "text": "plants", "metadata": {}}\n' >queries.jsonl
    search --queries queries.jsonl --trec --top 1 >run
    expect_equal "$(cut -d ' ' -f 1-4,6 run | paste -sd,)" 'a_1 Q0 twin_b 1 besteffort,2 Q0 7 1 besteffort'
    printf 'a 1\tplacier\r\n2\tplants\r\n' | search --query-ids --trec --top 1 | diff - run
    expect_equal "$(search --queries queries.jsonl --top 1 | cut -f 1-3 | paste -sd,)" $'placier\t1\tTwin,plants\t1\t7'
    echo '{"_id": "3"' >>queries.jsonl
    expect_failure 1 'queries.jsonl:3: is not JSON, at column 12' search --queries queries.jsonl
    expect_failure 1 ":1: expected a query's id" search --query-ids <<<plants
    expect_failure 2 '--trec has no room' search lava --trec --snippets
}

test_judgements_in_either_form_and_their_mistakes() {
    make_library
    printf 'a\tplants\nb\tzzzz\nunjudged\tlava\n' >queries
    measure() { besteffort ssi eval model c.corpus --queries queries --qrels "$1" --json; }
    printf 'query-id\tcorpus-id\tscore\na\t7\t1\na\tlost\t1\nb\ttwin b\t2\nc\t7\t1\n' >beir
    printf 'a 0 7 1\r\na  Q0  lost 1\r\nb 0 Health 2\r\n' >trec
    measure beir >out 2>err
    expect_json out '.queries == 2 and .mrr == 0.5 and .map == 0.25 and .bm25.recall100 == 0.25 and (.ndcg10 - 0.30657 | fabs) < 1e-5'
    expect_in err "1 judgement with an unknown query id, such as 'c' on line 5"
    expect_in err "1 judgement with an unknown document id, such as 'lost' on line 3"
    measure trec | diff - out
    awk -F '\t' -v OFS='\t' '{ print $3, $2, "checked", "\"" $1 "\"" }' beir | measure - | diff - out
    expect_failure 1 "no judgement matches: c.corpus has no document 'lost'" measure <(echo 'a 0 lost 1')
    expect_failure 1 "no judgement matches: queries has no query 'c'" measure <(echo 'c 0 7 1')
    expect_failure 1 ":2: 'high' is not a relevance" measure <(printf 'a 0 7 1\na 0 7 high\n')
    expect_failure 1 ":1: expected BEIR's" measure <(echo 'a Q0 7 1 2.5 run')
    printf 'a\tlava\n' >>queries
    expect_failure 1 "queries:4: an earlier query has the id 'a'" measure beir
}

test_the_measures_are_those_of_pytrec_eval() {
    make_library
    cross_check pytrec_eval relevance.py
}

test_a_study_of_search_repeats_under_train() {
    make_library
    besteffort study ssi c.corpus --dim 8,16 --epochs 1 --mode lockstep --threads 2 --repeats 1 --no-profile \
        -o study --json >result
    read -ra options < <(jq -r '.configurations[-1].options' result)
    expect_equal "${options[*]:0:2}" '--variant search'
    train --epochs 1 "${options[@]}" -o model
    expect_json out ".accuracy == $(jq '.configurations[-1].accuracy' result)"
}

test_a_study_with_judgements_measures_ndcg_beside_bm25() {
    make_library && make_judgements
    local study=(study ssi c.corpus --dim 8 --epochs 1 --mode lockstep --threads 1 --repeats 1 --no-profile)
    PATH=$BUILD_DIR besteffort "${study[@]}" --queries queries.jsonl --qrels train.tsv -o study --json >result 2>err
    expect_in err 'not learning from them'
    besteffort ssi eval model c.corpus --queries queries.jsonl --qrels train.tsv --json >out
    expect_json result ".quality == \"ndcg10\" and .untrained[0] == {name: \"BM25\", ndcg10: $(jq .bm25.ndcg10 out)}"
    expect_failure 2 'needs --queries' besteffort "${study[@]}" --measure ndcg10 -o other
    expect_failure 2 'is for links' besteffort "${study[@]}" --measure map -o other
}

run_tests
