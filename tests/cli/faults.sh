#!/bin/bash
# A full disk, a kill, a closed pipe and failed allocations leave the old output whole.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

TINY=$SOURCE_DIR/tests/released/0.1.0
# Each next fault comes this many per cent later. BESTEFFORT_FAULT_STEP=0 tries every one.
STEP=${BESTEFFORT_FAULT_STEP:-45}

# strike FAULT MESSAGE COMMAND...: the output is `got`, which must be the old or the right one.
strike() {
    local fault=$1 message=$2 number status what failures=0
    shift 2
    besteffort "$@" --threads 1 >/dev/null
    mv got expected
    for ((number = 0; ; number += 1 + number * STEP / 100)); do
        echo old >got && rm -f struck && status=0
        BESTEFFORT_FAULT="$fault $number" faulty "$@" --threads 1 2>&1 >/dev/null | cat >err || status=$?
        [[ -e struck ]] || break
        what="$* with $fault $number gave $status: $(tail -n 20 err)"
        cmp -s got expected || [[ $status != 0 && $(head -c 9 got | tr -d '\0') == old ]] || fail "$what"
        [[ $status == 0 ]] && continue
        failures=$((failures + 1))
        if [[ $fault == kill ]]; then expect_equal $status 137 && continue; fi
        if [[ $status != 1 || $(<err) == *Sanitizer* ]] || ! tail -n 1 err | grep -qi "$message"; then fail "$what"; fi
        [[ ! $(find . -name '.besteffort-*') ]] || fail "$what, and left a temporary file"
    done
    ((failures > 0)) || fail "no $fault fault stopped $*"
}

strike_every_writer() {
    make_documents
    make_matrix 30
    make_image image 40 30
    head -n 20 text.jsonl | bzip2 >documents
    strike "$@" corpus build documents --links links.tsv -o got
    strike "$@" ssi train "$TINY/tiny.corpus" --dim 8 --epochs 1 -o got
    strike "$@" ssi index "$TINY/full.model" "$TINY/tiny.corpus" -o got
    strike "$@" ssi search "$TINY/full.model" "$TINY/tiny.corpus" lava -o got
    echo '{"_id": "1", "text": "molten rocck"}' >queries && echo '1 0 Comet 1' >qrels
    besteffort ssi train "$TINY/tiny.corpus" --variant search --dim 8 --epochs 1 -o typed
    strike "$@" ssi eval typed "$TINY/tiny.corpus" --queries queries --qrels qrels -o got
    strike "$@" glvq train "$TINY/fruit.csv" -o got
    strike "$@" glvq eval "$TINY/glvq.model" "$TINY/fruit.csv" -o got
    strike "$@" eyes detect "$TINY/eyes.model" "$TINY/face.png" -o got
    strike "$@" rerank matrix.txt --names names --classes classes --device cpu -o got
    strike "$@" compare image "$TINY/face.png" -o got
    ln -s got got.tif
    strike "$@" texture image -o got.tif
}

test_a_full_disk() {
    strike_every_writer disk 'No space left'
    (ulimit -f 1 && expect_failure 1 'File too large' besteffort corpus build text -o got)
}

test_a_kill_during_a_save() {
    strike_every_writer kill ''
}

test_failed_allocations() {
    strike_every_writer memory memory
}

test_a_checkpoint_that_cannot_be_saved_does_not_cost_the_model() {
    echo old >saved
    (ulimit -f 4 && besteffort ssi train "$TINY/tiny.corpus" --variant full --dim 8 --checkpoint saved -o model 2>&1 | cat >err)
    expect_in err 'File too large; training goes on'
    expect_equal "$(cat saved)" old
    besteffort info model
}

test_a_closed_pipe() {
    make_corpus
    mkfifo pipe
    exec 7<>pipe
    exec 8>pipe 7<&- # A pipe with no reader.
    local status=0
    besteffort ssi train c.corpus --dim 8 -o model 2>&8
    besteffort ssi search model c.corpus --like-all 2>err >&8 || status=$?
    expect_equal $status 1
    expect_in err 'standard output: cannot write: Broken pipe'
    besteffort ssi train c.corpus --dim 8 -o again 2>err >&8 || true
    cmp model again
}

# Within 1 GB, but for AddressSanitizer, which reserves terabytes.
refuses() {
    (
        if ! is_sanitized; then ulimit -v 1000000; fi
        expect_failure 1 "$1" besteffort "${@:2}" --threads 2 -o got.npy
    )
}

test_a_header_that_claims_terabytes() {
    printf '\223NUMPY\1\0\106\0%-69s\n' "{'descr':'<f4','fortran_order':False,'shape':(2000000,500000),}" >array
    printf '\0\0\10\3\177\377\377\377\0\0\0\34\0\0\0\34' >digits
    for file in array digits; do
        refuses 'claims more than the limit' glvq train $file --labels /dev/null
        refuses 'claims more than the limit' rerank $file
    done
    refuses 'claims more than the limit' texture array
    printf '\0\0\10\3\0\177\377\377\0\0\0\34\0\0\0\34' >digits
    refuses truncated glvq train digits --labels /dev/null
    echo 'P6 1000000 1000000 65535' >image && refuses truncated features color image
    printf 'GIF89a\377\377\377\377\200\0\0abcdef,\0\0\0\0\377\377\377\377\0\2\0;' >image && refuses 'the limits are' features color image
    printf '%s\n' '%%MatrixMarket matrix coordinate real general' '60000000 60000000 900000000000' >matrix
    refuses truncated corpus build matrix
    refuses 'rows or columns empty' corpus build "$SOURCE_DIR/tests/fuzz/found/matrix-55-million-empty-columns"
    printf '1 4000000000:1\n2 1:1\n' >sparse && refuses limit glvq train sparse
    { echo '<mediawiki>' && printf '<a>%.0s' {1..99}; } >dump && refuses 'nested deeper' corpus build dump
}

test_a_decompression_bomb() {
    for packer in gzip bzip2 xz zstd; do
        head -c 4000000 /dev/zero | tr '\0' 1 | $packer -c >bomb
        for _ in {1..10}; do cat bomb bomb >twice && mv twice bomb; done
        refuses '500 times its size' corpus build bomb
    done
    refuses '500 times its size' glvq train bomb
    refuses '500 times its size' rerank bomb
    echo 'a,b' | gzip | gzip | gzip | gzip | gzip >nested && refuses 'compress' glvq train nested
}

run_tests
