#!/bin/bash
# The command is a client of the library like any other, and obeys signals and launchers.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

TINY=$SOURCE_DIR/tests/released/0.1.0

need_shared_library() {
    [[ -e $BUILD_DIR/.libs/libbesteffort.so ]] || skip 'built without the shared library'
}

test_the_command_includes_no_private_header() {
    grep -hE '^\s*#\s*include' "$SOURCE_DIR"/apps/*.[ch] | sort -u >includes
    expect_in includes '<besteffort/besteffort.h>'
    sed -nE 's/.*"(.*)".*/\1/p' includes | while read -r name; do
        [[ $name != */* && -e $SOURCE_DIR/apps/$name ]] || fail "apps/ includes $name"
    done
    if grep -E '<.*(\.\.|src/)' includes; then fail 'apps/ reaches into src/'; fi
}

test_the_command_runs_on_the_shared_library() {
    need_shared_library
    nm -D --undefined-only "$BUILD_DIR/tests/cli/shared_besteffort" >imports
    expect_in imports be_ssi_train
    for program in besteffort shared_besteffort; do
        $program ssi train "$TINY/tiny.corpus" --dim 8 --epochs 1 -o $program.model
        $program ssi search $program.model "$TINY/tiny.corpus" lava >$program.hits
    done
    cmp besteffort.model shared_besteffort.model
    cmp besteffort.hits shared_besteffort.hits
}

test_the_programs_in_the_guide_run() {
    if is_sanitized; then skip 'they are linked without the sanitizers'; fi
    need_shared_library
    awk '/^```/ { inside = $0 == "```c"; count += inside; next } inside { print >"example" count ".c" }' \
        "$SOURCE_DIR/docs/library.md"
    for source in example*.c; do
        cc -Wall -Wextra -Werror "$source" -I"$SOURCE_DIR/src/include" -L"$BUILD_DIR/.libs" -lbesteffort -o example
        LD_LIBRARY_PATH=$BUILD_DIR/.libs ./example
    done >out
    expect_equal "$(cat out)" $'Volcano\nlarge'
}

# ends_while_loading SIGNAL STATUS ARGUMENT...: one of the inputs is `slow`, which never ends.
ends_while_loading() {
    local status=0
    # A script's background jobs would otherwise ignore SIGINT.
    env --default-signal=INT besteffort "${@:3}" &
    exec 7>slow # This returns once the command has begun to read.
    kill "-$1" $!
    timeout 20 tail -s 0.01 --pid $! -f /dev/null || { kill -KILL $! && fail "${*:3} ignores SIG$1"; }
    wait $! || status=$?
    exec 7>&-
    expect_equal $status "$2"
    expect_equal "$(ls -A work)" ''
}

test_a_signal_ends_a_command_while_its_input_loads() {
    mkfifo slow
    mkdir work
    for signal in 'INT 130' 'TERM 143'; do
        read -ra how <<<"$signal"
        ends_while_loading "${how[@]}" glvq train slow -o work/model
        ends_while_loading "${how[@]}" ssi train "$TINY/tiny.corpus" --valid-links slow -o work/model
        ends_while_loading "${how[@]}" eyes train . --eyes slow -o work/model
        ends_while_loading "${how[@]}" eyes train . --eyes <(echo 'slow 59 80 111 80') -o work/model
        ends_while_loading "${how[@]}" study glvq slow -o work/study
        ends_while_loading "${how[@]}" tune ssi "$TINY/tiny.corpus" --valid-links slow
        ends_while_loading "${how[@]}" glvq predict "$TINY/glvq.model" slow -o work/labels
        ends_while_loading "${how[@]}" corpus build slow -o work/corpus
    done
}

test_copies_that_a_launcher_started_do_not_train_alone() {
    local train=(besteffort glvq train "$TINY/fruit.csv" --epochs 1 -o model)
    for variable in PMI_SIZE OMPI_COMM_WORLD_SIZE SLURM_STEP_NUM_TASKS; do
        expect_failure 1 "several processes ($variable=4)" env $variable=4 "${train[@]}"
    done
    expect_in stderr 'add --backend mpi'
    expect_failure 1 'start only one' env PMI_SIZE=2 besteffort study glvq "$TINY/fruit.csv" -o study
    [[ ! -e model && ! -e study ]]
    SLURM_NTASKS=4 SLURM_PROCID=0 "${train[@]}" # As in a script that sbatch runs.
    SLURM_STEP_NUM_TASKS=1 "${train[@]}"
    PMI_SIZE=4 besteffort glvq predict model "$TINY/fruit.csv"
}

run_tests
