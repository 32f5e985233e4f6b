#!/bin/bash
# study and tune, through the command.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

SSI=(c.corpus --valid-links test.tsv --dim 8 --epochs 1)

test_every_valid_combination_runs_and_repeats_under_train() {
    make_corpus
    besteffort study ssi "${SSI[@]}" --mode conventional,relaxed,lockstep --threads 1,300 --batch 8,64 \
        --drop-read 0,0.1 --repeats 1 --no-profile -o out --json >result 2>err
    expect_json result '.configurations | length == 1 + 2 * 2 + 2 * 2 * 2 * 2'
    expect_json result '[.configurations[] | .oversubscribed == (.threads == 300)] | all'
    expect_in err 'should take about'
    expect_in err 'more threads than'
    expect_equal "$(wc -l <out/runs.csv)" $((1 + 21 + 2))
    read -ra options < <(jq -r '.configurations[-1].options' result)
    besteffort ssi train "${SSI[@]}" "${options[@]}" -o model --json >trained
    expect_json trained ".accuracy == $(jq '.configurations[-1].accuracy' result)"
    expect_failure 2 '--batch applies to none' besteffort study ssi "${SSI[@]}" --mode conventional --batch 8 -o x
    expect_failure 2 '--mode takes' besteffort study ssi "${SSI[@]}" --mode lockstep,fast -o x
}

test_a_comma_in_the_target_is_said_to_be_decimal() {
    make_corpus
    besteffort study ssi "${SSI[@]}" --mode lockstep --target-accuracy 10,20 --repeats 1 --no-profile \
        -o out >result 2>err
    expect_in err "'10,20' is read as 10.2"
}

test_with_no_lists_it_runs_the_papers_comparison() {
    make_corpus
    besteffort study ssi "${SSI[@]}" --threads 2 --repeats 1 -o out --json >result
    expect_json result '[.configurations[].name][:7] == ["Sequential", "Conventional", "DR", "DR-Atomic",
        "DR-DropWrd", "DR-DropCoh", "Lockstep"]'
    besteffort study --from out >table
    grep -q ' --mode relaxed --threads 2 --drop-read 0.01\(  (more.*\)\?$' table || fail "the table is $(<table)"
}

test_full_is_measured_by_the_map_that_eval_gives_and_beside_tfidf() {
    make_corpus
    local lockstep=(--mode lockstep --threads 1 --repeats 1 --no-profile --json)
    besteffort study ssi c.corpus --valid-links test.tsv --dim 8 "${lockstep[@]}" -o out >result
    read -ra options < <(jq -r '.configurations[1].options' result)
    besteffort ssi train c.corpus --valid-links test.tsv "${options[@]}" -o model
    besteffort ssi eval model c.corpus --links test.tsv --json >measured
    jq -s '{study: .[0], eval: .[1]}' result measured >both
    # shellcheck disable=SC2016
    expect_json both 'def near($a; $b; $by): $a - $b | fabs < $by;
        .study.quality == "map" and near(.study.configurations[1].map; .eval.map; 0.003)
        and near(.study.configurations[1].accuracy; .eval.accuracy; 0.1)
        and near(.study.untrained[0].map; .eval.tfidf.map; 0.003)
        and near(.study.untrained[1].map; .eval.tfidf_popularity.map; 0.003)'
    besteffort study ssi "${SSI[@]}" --measure accuracy "${lockstep[@]}" -o accuracy >result
    expect_json result ".quality == \"accuracy\" and (.untrained[0].accuracy - $(jq .tfidf.accuracy measured) | fabs < 0.1)"
    besteffort study ssi "${SSI[@]}" --variant basic --measure map "${lockstep[@]}" -o basic >result
    expect_json result '.quality == "map" and .configurations[1].map < 1'
    besteffort tune ssi "${SSI[@]}" --max-loss -100 --mode lockstep --threads 1 --batch 1 --precision 32 \
        --drop-read 0 --drop-write 0 --drop-share 0 --json >result
    expect_json result '.measure == "map" and .max_loss == -1 and .map < 1 and .accuracy > 50'
}

test_the_report_loads_in_a_browser_with_its_plots() {
    command -v gnuplot chromium | wc -l | grep -qx 2 || skip 'gnuplot or chromium is not installed'
    make_table
    mv table.csv '<img src=x>.csv'
    besteffort study glvq '<img src=x>.csv' --prototypes 4 --epochs 30 --threads 2 --repeats 2 --characterize \
        --pdf -o out --json >result
    expect_json result '.character | (.writes.share_of_model - 2 / 12 | fabs) < 1e-6
        and .collisions[0].writes_colliding == 0 and .collisions[8].writes_colliding > 0.95
        and .perturbations[-1].magnitude == 1024 and .perturbations[-1].wrong_choices > .perturbations[1].wrong_choices
        and .batches[-1].batch == 4096'
    timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir=profile --dump-dom "file://$PWD/out/report.html" >page 2>err
    expect_in page "<p class=\"lead\">$(jq -r .conclusion result)</p>"
    expect_in page '<h1>Study of glvq on &lt;img src=x&gt;.csv</h1>'
    expect_in out/plots/trade-off.gp "set label 'DR-Atomic' at"
    expect_equal "$(grep -c '<code>--prototypes 4</code>' page)" 1
    if grep -q '>missing<' page; then fail 'a cell says missing'; fi
    expect_json result '.untrained[0] | .name == "the starting model" and .accuracy > 0'
    for plot in trade-off threads curves breakdown writes collisions recovery wrong-choices weights batches; do
        expect_in page "<figure id=\"$plot\"><svg"
        expect_equal "$(head -c 4 "out/plots/$plot.pdf")" %PDF
    done
    if grep -E '<(script|img|link)|(src|href)="[^#]' page; then fail 'the page is not self-contained'; fi
}

test_saved_studies_redraw_and_merge_and_need_no_gnuplot() {
    make_table
    local study=(study glvq table.csv --epochs 2 --repeats 2)
    besteffort "${study[@]}" --mode lockstep -o one --json >first
    PATH=$BUILD_DIR besteffort "${study[@]}" --mode relaxed,lockstep -o two
    expect_in two/report.html 'gnuplot was not found'
    expect_in two/report.html '<table>'
    besteffort study --from one --json | cmp - first
    besteffort study --from one --from two/runs.csv --from one -o both --json >result
    expect_json result '[.configurations[].runs] == [6, 4, 2]'
    besteffort "${study[@]}" --epochs 3 --mode lockstep -o three
    expect_failure 1 'studies other work' besteffort study --from one,three -o all
    head -c 200 one/study.json >three/study.json
    expect_failure 1 'three/study.json:1:' besteffort study --from three
}

test_a_released_study_is_saved_again_with_the_same_bytes() {
    local released=$SOURCE_DIR/tests/released/0.1.0/study
    PATH=$BUILD_DIR besteffort study --from "$released" -o again
    cmp again/study.json <(tr -d '\n' <"$released/study.json")
    sed 's/"status":"ok"/"status":"fine"/' "$released/study.json" >again/study.json
    expect_failure 1 'is not a whole record' besteffort study --from again
}

test_a_failed_allocation_leaves_nothing_out_of_a_report() {
    local redraw=(study --from "$SOURCE_DIR/tests/released/0.1.0/study" -o got) number status
    PATH=$BUILD_DIR besteffort "${redraw[@]}"
    mv got expected
    for ((number = 0; ; number += 19)); do
        rm -rf struck got && status=0
        BESTEFFORT_FAULT="memory $number" PATH=$BUILD_DIR:$BUILD_DIR/tests/cli faulty "${redraw[@]}" >out 2>err || status=$?
        [[ -e struck ]] || break
        if [[ $status == 0 ]]; then diff -r got expected; else expect_equal $status 1 && expect_in err memory; fi
    done
    ((number > 0)) || fail 'no allocation failed'
}

test_events_are_counted_for_each_worker_or_shown_as_missing() {
    make_table
    besteffort glvq train table.csv --prototypes 16 --owners 2 --events task-clock,no_such -o model --json >out 2>err
    expect_in err 'no_such'
    # shellcheck disable=SC2016
    expect_json out '. as $run | .events.no_such == null and (.missing_events | has("no_such"))
        and ([.workers[] | (.work + .waiting + .overhead) / $run.train_seconds - 1 | fabs < 0.01] == [true, true])'
    if jq -e '.missing_events["task-clock"]' out; then skip 'this machine allows no software events'; fi
    expect_json out '.events["task-clock"] > 0 and .events["task-clock"] < 2.1e9 * .train_seconds
        and .events["task-clock"] == ([.workers[].events["task-clock"]] | add)'
    besteffort glvq train table.csv -o model --json >out
    expect_json out 'has("workers") | not'
}

test_tune_gives_options_that_train_takes() {
    make_table
    read -ra options < <(besteffort tune glvq table.csv --max-loss 1 --epochs 5 --time-limit 20)
    besteffort glvq train table.csv "${options[@]}" --seed 77 -o model --json >out
    expect_json out '.accuracy >= 97 and .epochs == 5'
    besteffort tune glvq table.csv --max-loss -5 --epochs 5 --json >out 2>err
    expect_json out '(.found | not) and (.options | test("--mode (sequential|conventional)"))'
    expect_in err 'these are the exact settings'
}

run_tests
