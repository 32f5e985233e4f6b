#!/bin/bash
# Every kernel, on the OpenCL device and under Oclgrind, against the CPU; and the plug-in's loader.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

# Drivers keep memory until the process ends.
export ASAN_OPTIONS=detect_leaks=0

LIMITS=()

on_device() {
    besteffort "$@" --device opencl
}

# Oclgrind exits with 0 whatever it finds, so its log decides.
on_oclgrind() {
    oclgrind "${LIMITS[@]}" --data-races --check-api --log oclgrind.log besteffort "$@" --device opencl --json >ran
    expect_json ran '.device | test("Oclgrind")'
    [[ ! -s oclgrind.log ]] || fail "$(head -n 30 oclgrind.log)"
}

need_device() {
    besteffort info --json | jq -e '.devices["opencl:0"]' >/dev/null || skip 'there is no OpenCL device'
}

need_oclgrind() {
    [[ -e $BUILD_DIR/plugins/opencl.so ]] || skip 'the plug-in is not built'
    command -v oclgrind >/dev/null || skip 'oclgrind is not installed'
    if is_sanitized; then skip 'Oclgrind cannot load before ASan'; fi
}

# compare_reranking RUNNER OPTIONS...
compare_reranking() {
    local runner=$1 options
    for line in "${@:2}"; do
        read -ra options <<<"$line"
        besteffort rerank "${options[@]}" --device cpu -o expected --distances expected.txt
        "$runner" rerank "${options[@]}" -o lists --distances got.txt
        expect_close got.txt expected.txt 1e-5
        [[ $line == *spaces* ]] || cmp lists expected
    done
}

test_reranking_on_the_device_matches_the_cpu() {
    need_device
    make_matrix 90
    compare_reranking on_device 'matrix.txt --method '{rlsim,spaces,contextual}{,' --top 50'} \
        'matrix.txt --lambda 30 --measure '{jaccard,jaccard-k,rbo,spearman,kendall,weighted-kendall,goodman} \
        'points.txt matrix.txt --method contextual --context '{32,33,70}' --iterations 2' \
        'matrix.txt --top 50 --cpu-steps '{update,normalize,sort,update\,sort}
    on_device rerank matrix.txt --cpu-steps normalize -o lists --json >out
    expect_json out '.steps | .normalize.device == "cpu" and (.sort.device | test("OpenCL")) and .normalize.transfer_seconds > 0'
    on_device rerank matrix.txt -o lists --json >out
    expect_json out '.steps.normalize.transfer_seconds == 0'
}

test_lists_longer_than_a_tile_are_merged() {
    need_device
    awk 'BEGIN { for (i = 0; i < 2100; i++) print i * 37 % 101, i * 11 % 89 }' >points
    besteffort rerank points --iterations 1 --lambda 20 --device cpu -o expected
    BESTEFFORT_DEVICE_BUFFER=18000000 on_device rerank points --iterations 1 --lambda 20 -o lists
    cmp lists expected
    BESTEFFORT_DEVICE_BUFFER=1000 expect_failure 1 'needs a buffer of' on_device rerank points -o lists
}

test_reranking_is_clean_under_oclgrind() {
    need_oclgrind
    make_matrix 14
    local small='matrix.txt --iterations 1 --neighbors 3'
    compare_reranking on_oclgrind "$small --method "{spaces,'contextual --context 5'}{,' --top 9'} \
        "$small --top 9 --measure "{intersection,rbo,weighted-kendall}
    make_matrix 70
    LIMITS=(--max-wgsize 2) # Which makes the tiles small enough to need merging.
    compare_reranking on_oclgrind 'matrix.txt --iterations 1 --cpu-steps update'
}

# compare_histograms RUNNER COMMAND...: statistics are whole numbers, so only gradients may differ.
compare_histograms() {
    local runner=$1 words
    for line in "${@:2}"; do
        read -ra words <<<"$line"
        local kind=csv && [[ $line == features* ]] || kind=npy
        besteffort "${words[@]}" --device cpu -o "expected.$kind"
        "$runner" "${words[@]}" -o "got.$kind"
        if [[ $line == *gradient* ]]; then
            expect_close got.csv expected.csv 1e-4
        else
            cmp "got.$kind" "expected.$kind"
        fi
    done
}

make_pictures() {
    make_image grey.pgm "$1" "$2"
    make_image noise $((3 * $1)) "$2"
    sed "1s/.*/P3 $1 $2 255/" noise >color.ppm
    awk 'NR == 1 { $4 = 65535 } NR > 1 { $1 *= 251 } 1' color.ppm >deep.ppm
}

test_histograms_on_the_device_match_the_cpu() {
    need_device
    make_pictures 90 70
    local all='grey.pgm color.ppm deep.ppm' maps='texture grey.pgm --features all --nodata 7'
    local features=("features color $all --counts --bins "{3,16,40} "features gradient $all"
        "features texture $all --levels "{8,256})
    compare_histograms on_device "${features[@]}" "$maps --window "{4,'17 --offset 2,-1 --directed'} \
        "$maps --window 6 --levels 256 --offset 0,1" "$maps --window 3 --combine merged"
    for storage in dense sparse; do
        BESTEFFORT_MATRIX=$storage compare_histograms on_device "$maps --window 9 --offset 1,0"
    done
    BESTEFFORT_DEVICE_BUFFER=13000 compare_histograms on_device "features color $all --counts" \
        "features gradient $all" "features texture $all" "$maps --window 3 --offset 1,0"
}

test_histograms_are_clean_under_oclgrind() {
    need_oclgrind
    make_pictures 7 5
    LIMITS=(--max-wgsize 64)
    compare_histograms on_oclgrind 'features color grey.pgm color.ppm deep.ppm --counts --bins '{4,20} \
        'features gradient grey.pgm' 'features texture grey.pgm --offset 1,-1 --levels '{8,100}
    for storage in dense sparse; do
        BESTEFFORT_MATRIX=$storage compare_histograms on_oclgrind \
            'texture grey.pgm --window 3 --levels 8 --offset 1,0 --features contrast,entropy,max_probability'
    done
}

test_a_missing_device_is_an_error_unless_the_choice_is_automatic() {
    [[ -e $BUILD_DIR/plugins/opencl.so ]] || skip 'the plug-in is not built'
    make_matrix 30
    mkdir no-drivers
    export OCL_ICD_VENDORS=$PWD/no-drivers
    expect_failure 1 'there is no OpenCL platform' on_device rerank matrix.txt -o lists
    besteffort rerank matrix.txt --device auto -o lists --json >out
    expect_json out '.device == "cpu"'
}

test_a_module_of_another_version_is_refused_and_none_comes_from_the_working_folder() {
    make_matrix 30
    echo 'const unsigned be_device_plugin[16] = {99};' | cc -shared -fPIC -x c - -o opencl.so
    BESTEFFORT_PLUGIN_PATH=$PWD expect_failure 1 'has ABI 99' on_device rerank matrix.txt -o lists
    BESTEFFORT_PLUGIN_PATH=.: besteffort info >out
    if grep 'ABI 99' out; then fail 'a module was loaded from the working folder'; fi
}

test_a_forked_child_keeps_off_its_parents_driver() {
    need_device
    BESTEFFORT_PLUGIN_PATH=$BUILD_DIR/plugins timeout 120 guest fork-opencl >out
    expect_in out "parent finds: $(besteffort info --json | jq -r '.devices["opencl:0"]')"
    expect_in out 'child: the inherited device counts 1 on cpu'
    expect_in out 'child: a forked child cannot use OpenCL'
}

run_tests
