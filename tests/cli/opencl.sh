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
        {matrix,points}'.txt --top 50 --cpu-steps '{update,normalize,sort,update\,sort} \
        'points.txt --method '{rlsim,lhrr,reciprocal}{,' --top 50'} 'points.txt --cpu-steps initialize' \
        'points.txt --top 50 --names names --classes classes'
    on_device rerank matrix.txt --cpu-steps normalize -o lists --json >out
    expect_json out '.steps | .normalize.device == "cpu" and (.sort.device | test("OpenCL")) and .normalize.transfer_seconds > 0'
    on_device rerank matrix.txt -o lists --json >out
    expect_json out '.steps.normalize.transfer_seconds == 0'
    head -n 3 points.txt >new
    besteffort rerank points.txt --probes new --device cpu -o expected
    on_device rerank points.txt --probes new -o lists --json >out
    expect_json out '.device | test("OpenCL")'
    cmp lists expected
}

# Rows of fractions, whose sums depend on their order. The last few are duplicates of the first.
make_features() {
    awk -v rows="$1" -v columns="$2" 'BEGIN { for (r = 0; r < rows; r++) { if (r == 0 || r >= rows - 12) state = 1
        for (c = 1; c <= columns; c++) { state = state * 16807 % 2147483647; printf "%.4f%s", state % 9973 / 997, c < columns ? " " : "\n" } } }' >features
}

test_distances_from_features_have_the_bits_of_the_cpu() {
    need_device
    local options isa
    # Past 4,096 items, products choose the members.
    for shape in '150 83' '4100 70'; do
        make_features "${shape% *}" "${shape#* }"
        for isa in $(besteffort info --json | jq -r '.instruction_sets[]'); do
            [[ $shape == 150* || $isa != reference ]] || continue
            for line in '--top 9' '--top 40 --metric cosine' ''; do
                [[ $shape == 150* || $line == *9 ]] || continue
                read -ra options <<<"features --input features --method none $line"
                BESTEFFORT_ISA=$isa besteffort rerank "${options[@]}" --device cpu -o expected --distances expected.npy
                BESTEFFORT_ISA=$isa on_device rerank "${options[@]}" -o lists --distances got.npy --json >out
                expect_json out '.steps.initialize.device | test("OpenCL")'
                cmp lists expected
                cmp got.npy expected.npy
            done
        done
        need_speed
    done
}

test_a_job_crosses_the_bus_once_each_way() {
    need_device
    make_features 600 64
    on_device rerank features --input features --top 50 -o lists --json >out
    expect_json out '.transfer_bytes < 1.5 * 4 * 600 * (64 + 2 * 50) and .host_seconds > 0'
    make_image grey.pgm 256 256
    on_device texture grey.pgm --features contrast,entropy -o maps.npy --json >out
    expect_json out '.transfer_bytes < 1.2 * 256 * 256 * (1 + 2 * 4)'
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
    LIMITS=(--max-wgsize 20)
    compare_reranking on_oclgrind 'points.txt --method none'{,' --top 9',' --top 1'}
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
        "$maps --window 6 --levels 256 --offset 0,1" "$maps --window 3 --combine "{merged,each} \
        "$maps --window 24 --levels 200 --offset -1,1 --edges nan --log-base e --first-level 1"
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

# pretend HABITS COMMAND...: see pretend_driver.c.
pretend() {
    [[ -e driver.so ]] || cc -D_GNU_SOURCE -shared -fPIC "$SOURCE_DIR/tests/cli/pretend_driver.c" -o driver.so -ldl
    PRETEND=$1 LD_PRELOAD=$PWD/driver.so besteffort "${@:2}"
}

need_pretence() {
    need_device
    if is_sanitized; then skip 'nothing can load before ASan'; fi
}

on_narrow_device() {
    pretend narrow "$@" --device opencl
}

test_a_kernels_own_limit_on_groups_is_kept() {
    need_pretence
    make_matrix 90
    make_pictures 40 30
    compare_reranking on_narrow_device 'points.txt --top 50 --method contextual --iterations 1'
    compare_histograms on_narrow_device 'features '{color,gradient,texture}' color.ppm' 'texture grey.pgm'
}

test_launches_end_before_a_watchdog_and_fill_a_wide_device() {
    need_pretence
    make_features 1300 2
    besteffort rerank features --iterations 1 --lambda 20 --device cpu -o expected
    pretend watchdog rerank features --iterations 1 --lambda 20 --device opencl --threads 1 -o lists
    cmp lists expected
    make_image grey.pgm 512 512
    for kind in color texture; do
        pretend wide features $kind grey.pgm --device opencl -o got.csv 2>launches
        awk '$1 == "groups" { seen = 1; idle += $2 < 100 } END { exit !seen || idle }' launches
    done
}

test_a_kernels_fast_path_does_not_size_the_launches_of_its_slow_one() {
    need_pretence
    { echo 'P5 512 512 255' && head -c $((512 * 512)) /dev/zero; } >blank.pgm
    pretend watchdog,uneven texture blank.pgm --nodata 0 --window 64 --offset 1,0 --features entropy --device opencl --threads 1 -o maps.npy
}

test_a_device_that_flushes_tiny_floats_is_not_trusted_with_distances() {
    need_pretence
    make_matrix 30
    pretend flushing rerank points.txt --device opencl -o lists --json >out 2>notes
    expect_in notes 'the lists may differ'
    expect_json out '.steps.initialize.device == "cpu"'
}

test_auto_tries_a_gpu_and_needs_its_double_precision_for_maps() {
    need_pretence
    make_image grey.pgm 16 16
    besteffort texture grey.pgm -o expected.npy
    pretend single texture grey.pgm --device opencl -o got.npy --json >out 2>notes
    expect_in notes 'has no double precision'
    expect_json out '.device == "cpu"'
    cmp got.npy expected.npy
    # Pixels of no data make long work that is soon done.
    { echo 'P5 1000 1000 255' && head -c 1000000 /dev/zero; } >blank.pgm
    pretend quick texture blank.pgm --nodata 0 --window 64 --features sum_entropy,entropy,asm,max_probability --threads 1 -o got.npy --json >out
    expect_json out '.device | test("GPU")'
}

# The trial's sample fits the device and the whole does not, so only a trial that was won fails so.
test_auto_tries_a_gpu_for_reranking_and_starts_again_if_it_fails() {
    need_pretence
    make_features 1500 2
    BESTEFFORT_DEVICE_BUFFER=3000000 pretend quick rerank features --iterations 90 --lambda 1 --neighbors 1 \
        --device auto --cpu-steps sort --threads 1 --length 1 -o lists --json >out 2>notes
    expect_in notes 'needs a buffer of 9000000 bytes, and allows 3000000; using the CPU instead'
    expect_json out '.device == "cpu" and .iterations == 90'
    seq 0 1499 | cmp - lists
}

test_a_driver_without_its_icd_file_is_named() {
    [[ -e $BUILD_DIR/plugins/opencl.so ]] || skip 'the plug-in is not built'
    mkdir lib vendors
    touch lib/libnvidia-opencl.so.1
    export LD_LIBRARY_PATH=$PWD/lib
    besteffort info >out 2>&1
    expect_in out "$PWD/lib/libnvidia-opencl.so.1 is installed, but no ICD file names it"
    OCL_ICD_VENDORS=$PWD/vendors besteffort info >out
    expect_in out 'libnvidia-opencl.so.1 is installed'
    echo libnvidia-opencl.so.1 >vendors/nvidia.icd
    OCL_ICD_VENDORS=$PWD/vendors besteffort info >out 2>&1
    if grep libnvidia out; then fail 'the driver is named'; fi
}

test_kernels_compile_for_nvidia_and_amd() {
    command -v clang >/dev/null || skip 'clang is not installed'
    [[ -e $BUILD_DIR/plugins/opencl.so ]] || skip 'the plug-in is not built'
    need_speed
    local source flags=(-x cl -cl-std=CL1.2 -Xclang -finclude-default-header -O1 -Wall -Werror -S -o code.s)
    for source in "$BUILD_DIR"/plugins/*.cl; do
        clang -target nvptx64-nvidia-nvcl "${flags[@]}" "$source"
        clang -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib "${flags[@]}" "$source"
    done
    expect_in code.s sort_tiles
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
