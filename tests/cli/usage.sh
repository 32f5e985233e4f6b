#!/bin/bash
# Help, and the answers to bad usage.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

test_every_command_has_help_with_an_example_and_a_version() {
    besteffort --help >help
    expect_equal "$(besteffort --version)" "besteffort $(besteffort info --json | jq -r .version)"
    for name in info rerank texture compare corpus\ {build,split,export} ssi\ {train,eval,index,search,score,export} \
        glvq\ {train,eval,predict,export} eyes\ {train,crop,eval,detect} features\ {gradient,color,texture} {study,tune}\ {ssi,glvq}; do
        expect_in help "  $name "
        read -ra words <<<"$name"
        besteffort "${words[@]}" --help >own
        expect_in own "  besteffort $name "
        expect_equal "$(besteffort "${words[@]}" --version)" "$(besteffort --version)"
    done
}

test_bad_usage_exits_with_two() {
    expect_failure 2 'Usage' besteffort
    expect_failure 2 "'fly' is not a command" besteffort ssi fly
    expect_failure 2 '-o is required' besteffort ssi train c
    expect_failure 2 'expected MODEL CORPUS' besteffort ssi eval m
    expect_failure 2 '--links is required' besteffort ssi eval m c
    expect_failure 2 'only one of' besteffort ssi search m c text --like-all
    expect_failure 2 "unrecognized option '--epochs'" besteffort ssi search m c text --epochs 2
    bad() { expect_failure 2 "$1" besteffort ssi train c -o m "${@:2}"; }
    bad 'lockstep, sequential, conventional or relaxed' --mode fast
    bad '--mitigate applies to --mode relaxed' --mitigate atomic
    bad '--batch applies to' --mode sequential --batch 4
    bad '--threads takes a whole number' --threads 0
    bad '--rate takes a positive number' --rate nan
    bad 'such as 93.5' --target-accuracy 0.935
    bad '--drop-share takes' --drop-share 1
    bad '--backend takes tbb, openmp or mpi' --backend cuda
    expect_failure 2 'this CPU can run reference' env BESTEFFORT_ISA=mmx besteffort info
}

test_the_instruction_set_can_be_forced() {
    BESTEFFORT_ISA=reference besteffort info --json >out
    expect_json out '.instruction_set == "reference"'
}

test_quiet_shows_no_progress() {
    make_corpus
    besteffort ssi train c.corpus --valid-links test.tsv --dim 8 --epochs 2 -o m 2>err
    expect_in err 'it/s'
    besteffort ssi train c.corpus --valid-links test.tsv --dim 8 --epochs 2 -o m --quiet 2>err
    [[ ! -s err ]]
}

run_tests
