#!/bin/bash
# No lost work: signals, checkpoints, patience, divergence and damaged files.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

TRAIN=(besteffort ssi train c.corpus --variant basic --valid-links test.tsv --dim 24 --json)

# Stops an endless run, then resumes it to two epochs past wherever it was.
stop_and_resume() {
    local signal=$1 expected_status=$2 awaited=$3 checkpoint=$4 status=0 epochs
    shift 4
    rm -f log.csv model "$checkpoint"
    "${TRAIN[@]}" --epochs 1000000 --log log.csv -o model "$@" 2>err &
    await_file "$awaited"
    kill "-$signal" $!
    wait $! || status=$?
    expect_equal $status "$expected_status"
    [[ ! -e model ]]
    epochs=$(($(besteffort info "$checkpoint" --json | jq .epochs) + 2))
    expect_failure 1 '--drop-read was' "${TRAIN[@]}" --epochs $epochs --resume -o model "$@" --drop-read 0.2
    "${TRAIN[@]}" --epochs $epochs --resume --threads 3 --backend openmp --log log.csv -o model "$@"
    "${TRAIN[@]}" --epochs $epochs -o unbroken "$@"
    cmp model unbroken
    expect_equal "$(wc -l <log.csv)" $((epochs + 1))
}

test_a_signal_saves_a_checkpoint_that_resumes_to_the_same_bytes() {
    make_corpus
    stop_and_resume INT 1 log.csv model.checkpoint
    expect_in err 'saved model.checkpoint. Add --resume'
    [[ ! -e model.checkpoint ]]
    stop_and_resume TERM 1 log.csv model.checkpoint --mode sequential --drop-settled 2 --patience 100000
}

test_a_named_checkpoint_survives_a_kill() {
    make_corpus
    stop_and_resume KILL 137 saved saved --checkpoint saved
}

test_resuming_needs_a_checkpoint_of_the_same_data() {
    make_corpus
    expect_failure 1 'no such checkpoint' "${TRAIN[@]}" --resume -o model
    "${TRAIN[@]}" --epochs 1 --checkpoint saved -o model
    besteffort corpus build text --links <(tail -n +2 links.tsv) -o c.corpus
    expect_failure 1 "the corpus's digest was" "${TRAIN[@]}" --checkpoint saved --resume -o model
}

test_patience_saves_the_best_model() {
    make_corpus
    awk 'NR % 2 { print $1 "\tPage_" sprintf("%03d", (NR * 37 + 11) % 120); next } 1' test.tsv >noisy
    mv noisy test.tsv
    # At 16 bits validation is in integers too, which may turn a few of its 10,000 triples.
    for width in 32:0 16:0.1; do
        "${TRAIN[@]}" --precision "${width%:*}" --patience 3 --epochs 200 --log log.csv -o model >out
        expect_json out '.stop == "patience" and .epochs == .best_epoch + 3 and .best_epoch > 0'
        besteffort ssi eval model c.corpus --links test.tsv --json >quality
        expect_json quality ".accuracy - $(tail -n +2 log.csv | cut -d, -f 5 | sort -n | tail -n 1) | fabs <= ${width#*:}"
        "${TRAIN[@]}" --precision "${width%:*}" --epochs "$(jq .best_epoch out)" -o shorter
        besteffort ssi export model c.corpus -o a && besteffort ssi export shorter c.corpus -o b
        cmp a/words.npy b/words.npy
    done
}

test_a_target_or_a_time_limit_still_saves_the_model() {
    make_corpus
    "${TRAIN[@]}" --target-accuracy 90 -o model >out
    expect_json out '.epochs == 1 and .target_reached'
    "${TRAIN[@]}" --time-limit 0.2 --epochs 1000000 -o timed >out
    expect_json out '.stop == "time"'
    besteffort info timed
}

test_a_diverging_run_leaves_the_old_model() {
    make_corpus
    echo old >model
    for mode in lockstep relaxed; do
        expect_failure 1 'try a lower --rate' "${TRAIN[@]}" --mode $mode --rate 50 --checkpoint saved -o model
    done
    expect_equal "$(cat model)" old
    [[ ! -e saved ]]
}

test_damaged_files_are_refused() {
    make_corpus
    "${TRAIN[@]}" --epochs 1 --checkpoint saved -o model
    alter() { { head -c 5000 "$1" && printf '\252' && tail -c +5002 "$1"; } >bad; }
    alter model && expect_failure 1 'bad: the file is damaged' besteffort ssi search bad c.corpus lava
    alter c.corpus && expect_failure 1 'bad: the file is damaged' besteffort ssi search model bad lava
    alter saved && expect_failure 1 'bad: the file is damaged' "${TRAIN[@]}" --checkpoint bad --resume -o model
    head -c 5000 model >bad && expect_failure 1 'truncated' besteffort info bad
    expect_failure 1 'where the ssi model should be' besteffort ssi search c.corpus model lava
    expect_failure 1 'is not a besteffort corpus' besteffort ssi train links.tsv -o model
}

test_a_bad_output_is_refused_before_training() {
    make_corpus
    local endless=("${TRAIN[@]}" --epochs 1000000)
    expect_failure 1 'missing/model: cannot write' "${endless[@]}" -o missing/model
    expect_failure 1 'text: cannot write' "${endless[@]}" -o text
    expect_failure 1 'both an input and an output' "${endless[@]}" -o ./c.corpus
    expect_failure 1 'both an input and an output' "${endless[@]}" -o model --log test.tsv
    expect_failure 1 'two outputs' "${endless[@]}" -o model --checkpoint ./model
    expect_failure 1 'No space left' besteffort info -o /dev/full
}

run_tests
