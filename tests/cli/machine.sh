#!/bin/bash
# What a machine may impose: limits on threads, OpenMP's bindings, and files that cannot be renamed onto.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

TRAIN=(besteffort glvq train table.csv --epochs 2)
# This would never end, so it shows that a refusal comes before the work.
ENDLESS=(timeout 60 besteffort glvq train table.csv --epochs 1000000000 --patience 1000000000)

need_plain_build() {
    if grep -q '__[at]san_init' "$BUILD_DIR/besteffort"; then skip 'a sanitizer cannot run under this limit'; fi
}

need_other_users() {
    setpriv --reuid 54321 --regid 54321 --clear-groups besteffort --version >/dev/null 2>&1 ||
        skip 'cannot run the command as another user'
}

test_threads_that_do_not_fit_in_memory_are_an_error() {
    need_plain_build
    make_table
    for backend in tbb openmp; do
        (ulimit -v 1000000 && expect_failure 1 'cannot start the threads' \
            "${TRAIN[@]}" --threads 600 --mode relaxed --batch 4096 --backend $backend -o model)
        # Each of malloc's arenas takes 64 MB, which would end the series early.
        (ulimit -v 300000 && MALLOC_ARENA_MAX=1 guest memory $backend >out)
        expect_in out 'cannot start the threads'
    done
    (ulimit -v 1000000 && OMP_STACKSIZE=100M guest memory openmp >out)
    expect_in out 'cannot start the threads'
}

test_threads_past_the_limit_on_processes_are_an_error() {
    need_plain_build
    need_other_users
    for backend in tbb openmp; do
        guest processes $backend >out
        expect_in out 'cannot start the threads'
    done
}

# Sets CPUS to the first two that this process may use.
need_two_cpus() {
    find_python os
    read -ra CPUS < <("$FOUND_PYTHON" -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2])')
    [[ $(guest cpus) != '1 '* ]] || skip 'there is only one CPU'
}

test_openmp_bindings_take_no_cpus_away_and_add_none() {
    need_two_cpus
    local both=${CPUS[0]},${CPUS[1]}
    for binding in OMP_PROC_BIND={true,master} OMP_PLACES={threads,"{${CPUS[0]}}"} GOMP_CPU_AFFINITY={"$both",0-1000}; do
        for backend in tbb openmp; do
            expect_equal "$binding $(env "$binding" taskset -c "$both" guest cpus $backend)" "$binding 2 2"
            expect_equal "$binding $(env "$binding" taskset -c "${CPUS[1]}" guest cpus $backend)" "$binding 1 1"
        done
    done
}

# cpus_in_python LIBRARY...: after loading them, the last one's available CPUs and Python's own.
cpus_in_python() {
    OMP_PROC_BIND=true taskset -c "${CPUS[0]},${CPUS[1]}" "$FOUND_PYTHON" -c 'import ctypes, os, sys
print([ctypes.CDLL(name) for name in sys.argv[1:]][-1].be_available_cpus(), len(os.sched_getaffinity(0)))' "$@"
}

test_loading_the_library_leaves_a_host_bound_as_it_was() {
    need_two_cpus
    local library=$BUILD_DIR/.libs/libbesteffort.so
    [[ -e $library && $(ldd "$library") == *libgomp* ]] || skip 'built without the shared library, or libgomp'
    need_plain_build
    expect_equal "$(cpus_in_python "$library")" '2 2'
    expect_equal "$(cpus_in_python libgomp.so.1 "$library")" '2 1'
}

test_a_bind_mounted_output_is_written() {
    make_table
    head -c 100000 /dev/zero >outside && touch model
    unshare -rm mount --bind outside model || skip 'cannot mount'
    "${TRAIN[@]}" -o expected
    unshare -rm sh -c 'mount --bind outside model && exec "$@"' - "${TRAIN[@]}" -o model
    cmp expected outside
    expect_equal "$(find . -name '.besteffort-*' -o -name '*.kept-*')" ''
}

test_a_mounted_output_with_no_room_stays_whole_and_the_result_is_kept() {
    make_corpus
    mkdir small && touch model
    unshare -rm mount -t tmpfs none small || skip 'cannot mount'
    local train=(besteffort ssi train c.corpus --variant basic --epochs 1)
    "${train[@]}" -o expected
    expect_failure 0 'No space left on device; the result is kept as' unshare -rm sh -c '
        mount -t tmpfs -o size=4k none small && echo old >small/file && mount --bind small/file model &&
        ! "$@" && cp model afterwards' - "${train[@]}" -o model
    expect_equal "$(cat afterwards)" old
    cmp expected model.kept-*
}

test_another_users_file_in_a_sticky_folder_is_written() {
    need_other_users
    make_table
    "${TRAIN[@]}" -o expected
    echo old >model && chmod 666 model table.csv && chmod 1777 .
    setpriv --reuid 54321 --regid 54321 --clear-groups test -w "$PWD" || skip 'TMPDIR is private'
    ASAN_OPTIONS=detect_leaks=0 setpriv --reuid 54321 --regid 54321 --clear-groups "${TRAIN[@]}" -o model
    cmp expected model
}

test_an_immutable_or_append_only_output_is_refused_before_the_work() {
    make_table
    mkdir folder && touch folder/model
    chattr +a folder 2>/dev/null || skip 'cannot set attributes'
    trap 'chattr -ai folder folder/model' EXIT
    for attribute in a i; do
        for target in folder folder/model; do
            chattr -ai folder folder/model && chattr +$attribute $target
            expect_failure 1 'folder/model: cannot write' "${ENDLESS[@]}" -o folder/model
        done
    done
}

run_tests
