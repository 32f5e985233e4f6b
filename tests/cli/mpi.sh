#!/bin/bash
# Training on several ranks, all on this machine.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

export BESTEFFORT_PLUGIN_PATH=$BUILD_DIR/plugins
export ASAN_OPTIONS=detect_leaks=0 # MPI's libraries leak.
MPIRUN=$(command -v mpirun.mpich || command -v mpirun)
SSI=(besteffort ssi train c.corpus --valid-links test.tsv --dim 44 --json)

need_mpi() {
    [[ $MPIRUN && -e $BESTEFFORT_PLUGIN_PATH/mpi.so ]] || skip 'built without MPI'
}

# ranks N COMMAND...
ranks() {
    timeout 300 "$MPIRUN" -n "$@" --backend mpi
}

expect_the_same_on_any_ranks() {
    "$@" -o expected >alone
    for count in 2 3; do
        ranks $count "$@" --owners $((count - 1)) -o got >out
        cmp expected got
        expect_json out ".ranks == $count and .bytes_per_batch > 0 and .conflicts == $(jq .conflicts alone)"
    done
}

test_ranks_give_the_bytes_of_one_process() {
    need_mpi
    make_corpus
    make_table
    expect_the_same_on_any_ranks "${SSI[@]}" --variant basic --epochs 2 --drop-settled 1
    expect_json out '.bytes_per_batch <= 32 * 6 * 4'
    expect_the_same_on_any_ranks "${SSI[@]}" --epochs 3 --rate 0.2 --batch 2
    expect_json out '.best_epoch > 0'
    printf 'q\tlava reef\n' >queries && echo 'q 0 Page_001 1' >qrels
    expect_the_same_on_any_ranks besteffort ssi train c.corpus --variant search --dim 44 --json --epochs 2 \
        --batch 2 --queries queries --valid-qrels qrels
    expect_the_same_on_any_ranks besteffort glvq train table.csv --prototypes 20 --json
    expect_the_same_on_any_ranks besteffort glvq train table.csv --prototypes 20 --precision 8 --epochs 5 --json
    expect_the_same_on_any_ranks besteffort glvq train table.csv --relevance local --lanes 3 --batch 90 --epochs 5 --json
}

test_saturation_is_told_once() {
    need_mpi
    make_corpus
    ranks 2 "${SSI[@]}" --variant basic --precision 16 --rate 3 --epochs 1 -o model >out 2>err
    expect_json out .saturated
    expect_equal "$(grep -c -e '--precision 32' err)" 1
}

test_the_templates_run_on_ranks() {
    need_mpi
    make_points
    ranks 3 svm points | cmp - <(svm points)
    ranks 2 kmeans points 7 | cmp - <(kmeans points 7)
}

test_a_dead_rank_ends_the_job_and_the_checkpoint_resumes_on_any_ranks() {
    need_mpi
    make_corpus
    local train=("${SSI[@]}" --variant basic --patience 1000000) status=0 epochs
    local endless=("${train[@]}" --epochs 1000000 --checkpoint saved --backend mpi -o model)
    # shellcheck disable=SC2016 # The inner shell expands these.
    timeout 300 "$MPIRUN" -n 2 "${endless[@]}" : sh -c 'echo $$ >victim; exec "$@"' - "${endless[@]}" &
    await_file saved
    kill -KILL "$(cat victim)"
    wait $! || status=$?
    [[ $status != 0 && $status != 124 && ! -e model ]]
    epochs=$(($(besteffort info saved --json | jq .epochs) + 2))
    "${train[@]}" --epochs $epochs -o expected
    cp saved copy
    ranks 2 "${train[@]}" --epochs $epochs --checkpoint saved --resume -o got
    cmp expected got
    "${train[@]}" --epochs $epochs --checkpoint copy --resume -o got
    cmp expected got
}

test_a_signal_to_one_rank_stops_all_and_saves() {
    need_mpi
    make_corpus
    local endless=("${SSI[@]}" --variant basic --epochs 1000000 --log log --backend mpi -o model)
    # shellcheck disable=SC2016 # The inner shell expands these.
    timeout 300 "$MPIRUN" "${endless[@]}" : sh -c 'echo $$ >victim; exec "$@"' - "${endless[@]}" 2>err &
    await_file log
    kill -TERM "$(cat victim)"
    wait $! || true
    expect_in err 'saved model.checkpoint'
    besteffort info model.checkpoint
}

test_a_failure_on_any_rank_is_told_once() {
    need_mpi
    make_corpus
    local train=("${SSI[@]}" --variant basic --backend mpi -o model)
    local pair=(timeout 300 "$MPIRUN" "${train[@]}" :)
    expect_failure 1 'rank 1: missing: cannot' "${pair[@]}" "${train[@]}" --init missing
    expect_failure 1 'different options' "${pair[@]}" "${train[@]}" --seed 2
    expect_failure 1 'different instruction sets' "${pair[@]}" env BESTEFFORT_ISA=reference "${train[@]}"
    expect_failure 1 'try a lower --rate' ranks 3 "${train[@]}" --rate 50
    expect_equal "$(grep -c besteffort: stderr)" 1
    expect_failure 2 'too few for 2 ranks' ranks 2 "${train[@]}" --dim 8
    expect_failure 2 'only the lockstep mode' ranks 2 "${train[@]}" --mode relaxed
    expect_failure 2 'applies only to training' besteffort info --backend mpi
    expect_failure 2 'applies only to training' besteffort study ssi c.corpus --backend tbb,mpi -o study
    [[ ! -e model ]]
}

test_a_launcher_that_mpi_does_not_understand_is_an_error() {
    need_mpi
    make_table
    local train=(besteffort glvq train table.csv --epochs 1 --backend mpi -o model)
    for sign in OMPI_COMM_WORLD_SIZE=2 SLURM_STEP_NUM_TASKS=4 PMIX_RANK=1; do
        expect_failure 1 "several processes ($sign)" env $sign "${train[@]}"
    done
    [[ ! -e model ]]
    # These are one process in an allocation of four, and one rank that mpirun started under srun.
    SLURM_NTASKS=4 SLURM_PROCID=0 "${train[@]}"
    SLURM_STEP_NUM_TASKS=4 timeout 300 "$MPIRUN" -n 1 "${train[@]}"
}

test_a_forked_child_is_refused_its_parents_job() {
    need_mpi
    timeout 60 guest fork-mpi >out
    expect_in out "child: a forked child cannot use its parent's MPI job"
}

run_tests
