#!/bin/bash
# The templates, in every mode.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

export BESTEFFORT_PLUGIN_PATH=$BUILD_DIR/plugins

# Writes 6,000 ratings of rank 2 to train and 600 to test, and text whose words keep to two topics.
make_ratings_and_text() {
    awk 'function next_below(n) { state = state * 16807 % 2147483647; return state % n }
    BEGIN { state = 1
        for (n = 0; n < 6600; n++) { user = next_below(90); film = next_below(50)
            print user "\t" film "\t" 1 + user % 2 * (film % 3) + film % 2 > (n < 6000 ? "train" : "test") }
        for (n = 0; n < 400; n++) { line = ""
            for (i = 0; i < 8; i++) line = line (n % 2 ? "sea" : "sky") next_below(20) " "
            print line > "text" } }'
}

MF=(mf train test --rank 12 --grid 5)
SKIPGRAM=(skipgram text --dim 16 --sample 0 --grid 4 --epochs 3)

expect_exact_modes_agree() {
    "$@" --mode sequential >expected
    for flags in '--threads 2' '--mode conventional --threads 3' '--owners 8 --backend openmp'; do
        read -ra words <<<"$flags"
        "$@" "${words[@]}" | cmp - expected
    done
}

test_mf_predicts_the_test_ratings_with_the_factors_that_it_prints() {
    make_ratings_and_text
    expect_exact_modes_agree "${MF[@]}" --epochs 2
    for mode in lockstep relaxed; do
        "${MF[@]}" --mode $mode --lambda 0.01 --epochs 12 --log log >factors
        expect_equal "$(cut -f 1 factors | uniq -c | xargs)" '90 user 50 item'
        expect_in log ',rmse,'
        awk 'NR == FNR { for (i = 3; i <= NF; i++) factor[$1, $2, i] = $i; next }
            { for (i = 3; i <= 14; i++) $3 -= factor["user", $1, i] * factor["item", $2, i]; sum += $3 ^ 2 }
            END { print sqrt(sum / FNR) }' factors test >rmse
        expect_close rmse <(tail -n 1 log | cut -d , -f 5) 1e-4
        expect_json rmse '. < 0.15'
    done
}

test_skipgram_puts_a_word_nearest_to_those_of_its_topic() {
    make_ratings_and_text
    expect_exact_modes_agree "${SKIPGRAM[@]}" --epochs 1
    for mode in lockstep relaxed; do
        "${SKIPGRAM[@]}" --mode $mode --log log >vectors
        expect_equal "$(head -n 1 vectors)" '40 16'
        awk 'NR > 1 { topic[NR] = substr($1, 1, 3); for (i = 2; i <= NF; i++) vector[NR, i] = $i }
            END { for (a = 2; a <= NR; a++) { best = -1e9
                for (b = 2; b <= NR; b++) { dot = 0
                    for (i = 2; i <= 17; i++) dot += vector[a, i] * vector[b, i]
                    if (a != b && dot > best) { best = dot; nearest = b } }
                right += topic[a] == topic[nearest] }
            print right }' vectors >right
        expect_json right '. == 40'
        expect_in log ',loss,'
        awk -F , 'NR == 2 { first = $5 } END { exit !($5 < first && $5 > 1) }' log
    done
}

test_ranks_give_the_bytes_of_one_process() {
    local mpirun command
    mpirun=$(command -v mpirun.mpich || command -v mpirun || true)
    [[ $mpirun && -e $BESTEFFORT_PLUGIN_PATH/mpi.so ]] || skip 'built without MPI'
    if grep -q __tsan_init "$BUILD_DIR/besteffort"; then skip 'MPI does not run under ThreadSanitizer'; fi
    make_ratings_and_text
    make_points
    for command in "${MF[*]} --epochs 3" "${SKIPGRAM[*]} --grid 2" 'svm points --lanes 4' 'kmeans points 7 --lanes 2'; do
        read -ra words <<<"$command --drop-settled 1 --drop-share 0.1"
        "${words[@]}" >expected 2>alone
        ASAN_OPTIONS=detect_leaks=0 timeout 300 "$mpirun" -n 3 "${words[@]}" --backend mpi 2>together | cmp - expected
        expect_in together "$(sed -n 's/, seconds.*//p' alone)"
    done
}

test_an_interrupted_template_resumes_with_its_own_options() {
    make_ratings_and_text
    local slow=("${MF[@]}" --epochs 1000000 --checkpoint saved) status=0
    "${slow[@]}" >out 2>message &
    await_file saved
    kill -TERM $!
    wait $! || status=$?
    expect_equal "$status/$(wc -c <out)" 1/0
    expect_in message 'Add --resume'
    expect_failure 1 '--lambda was 0.1 and is now 0.5' "${slow[@]}" --resume --lambda 0.5
    "${slow[@]}" --resume --time-limit 0.01 2>&1 >out | grep 'stop: time'
    mf --help | grep -e '--rank, from 1 to 4096 (default: 64)'
    expect_failure 1 'usage: mf TRAIN TEST' mf train
}

test_the_svm_separates_in_every_mode() {
    make_points
    expect_exact_modes_agree svm points --lanes 4
    for flags in --mode={sequential,conventional,lockstep} '--mode=relaxed --mitigate='{none,atomic,reschedule}; do
        read -ra words <<<"$flags"
        svm points "${words[@]}" >weights 2>summary
        expect_in summary 'accuracy 100,'
        expect_equal "$(wc -l <weights)" 21
    done
    expect_failure 1 'there is no option --speed' svm points --speed 3
}

test_kmeans_finds_the_blocks_in_every_mode() {
    make_points
    expect_exact_modes_agree kmeans points 7
    for mode in sequential conventional lockstep relaxed; do
        kmeans points 3 --mode $mode >clusters 2>summary
        expect_equal "$(uniq -c clusters | xargs)" '200 0 200 1 200 2'
        expect_in summary 'stop: converged'
    done
    expect_failure 1 'K must be' kmeans points 601
}

# A sparse point keeps its own entries, and a dense one is centred, however far out it lies.
test_kmeans_reports_the_loss_of_its_clusters() {
    awk 'BEGIN { for (n = 0; n < 90; n++) { k = int(n / 30)
        print 0, 1 + 100 * k ":" 5 + n % 2 >"sparse"; print 0, "1:" 100000 + 9 * k + n % 2, "2:1" >"dense" } }'
    for file in sparse dense; do
        kmeans $file 3 --log log >clusters
        expect_equal "$(uniq -c clusters | xargs)" '30 0 30 1 30 2'
        expect_close <(tail -n 1 log | cut -d , -f 5) <(echo 0.25) 1e-4
    done
}

test_kmeans_converges_only_when_every_point_is_nearest_to_its_own_centre() {
    awk 'BEGIN { state = 1; for (n = 0; n < 900; n++) { printf "0"
        for (i = 1; i <= 2; i++) printf " %d:%d", i, 1 + (state = state * 16807 % 2147483647) % 999; print "" } }' >even
    kmeans even 12 2>summary >clusters
    expect_in summary 'stop: converged'
    paste -d ' ' clusters even | tr : ' ' | awk '{ k[NR] = $1; x[NR] = $4; y[NR] = $6; n[$1]++; a[$1] += $4; b[$1] += $6 }
        function distance(p, c) { return (x[p] - a[c] / n[c]) ^ 2 + (y[p] - b[c] / n[c]) ^ 2 }
        END { for (p in k) for (c in n) strays += distance(p, c) < distance(p, k[p]) - 1; print strays }' >strays
    expect_equal "$(<strays)" 0
    make_points
    kmeans points 3 --epochs 1 --drop-share 0.5 | grep -c 0 >zeros
    expect_json zeros '. > 150 and . < 250'
}

test_a_template_refuses_what_would_lose_or_mix_results() {
    make_ratings_and_text
    expect_failure 1 'train: is both an input and an output' mf train test --log train
    PMI_SIZE=2 expect_failure 1 'add --backend mpi, or set PMI_SIZE=0' mf train test
    BESTEFFORT_ISA=none expect_failure 1 BESTEFFORT_ISA mf train test
    expect_failure 1 'no line has two words' skipgram <(tr ' ' '\n' <text)
    local study=(mf train test --epochs 1 --study saved --repeats 1 --mode lockstep --no-profile)
    "${study[@]}" --rank 2
    expect_failure 1 saved "${study[@]}" --rank 2 --lambda 0.2
    printf '0\t0\t999\n' >>train
    mf train test --epochs 3 2>&1 >/dev/null | grep 'rmse 0\.'
}

test_kmeans_drops_settled_points() {
    make_points
    kmeans points 12 --drop-settled 0 2>summary >clusters
    expect_in summary 'dropped 0,'
    kmeans points 12 2>summary >clusters
    grep -q 'dropped [1-9]' summary
}

test_loops_are_studied_and_tuned() {
    make_points
    svm points --study a --repeats 2 --epochs 2 --batch 1,64 >conclusion
    kmeans points 7 --study b --repeats 2 --drop-settled 0,2 >>conclusion
    expect_equal "$(grep -c sequential conclusion)" 2
    expect_equal "$(wc -l <a/runs.csv)" 8
    expect_in b/report.html '>loss</th>'
    make_ratings_and_text
    mf train test --rank 4 --study c --repeats 1 --epochs 1 --mode lockstep,relaxed --grid 2,3 --characterize
    expect_json c/study.json '[.configurations[].options | select(test("grid"))] | length == 4'
    svm points --tune --epochs 1 --time-limit 2 | grep -i 'sequential\|--mode'
}

run_tests
