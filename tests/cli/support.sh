# shellcheck shell=bash
# Sourced by every test of the command. A test is a function named test_*; each runs in a folder of its
# own and stops at its first failure. The results are printed in the Test Anything Protocol.

: "${BUILD_DIR:?is set by make check}" "${SOURCE_DIR:?is set by make check}" "${PYTHON:=python3}"
PATH=$BUILD_DIR:$BUILD_DIR/templates:$BUILD_DIR/tests/cli:$PATH
DATA=${BESTEFFORT_DATA:-$SOURCE_DIR/../shared/data}
SKIPPED=77
export LSAN_OPTIONS=suppressions=$SOURCE_DIR/tests/cli/leaks.txt:print_suppressions=0

fail() {
    echo "called from lines ${BASH_LINENO[*]}: $*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit $SKIPPED
}

need_data() {
    [[ -e $DATA/$1 ]] || skip "no $1 in BESTEFFORT_DATA"
}

# Sets FOUND_PYTHON to an interpreter that has these modules.
find_python() {
    for FOUND_PYTHON in /usr/bin/python3 "$PYTHON" "$SOURCE_DIR/build/python/bin/python"; do
        if "$FOUND_PYTHON" -c "import $1" 2>/dev/null; then return; fi
    done
    skip "Python lacks $1"
}

# cross_check MODULES SCRIPT ARGUMENT...
cross_check() {
    find_python "$1"
    "$FOUND_PYTHON" "$SOURCE_DIR/tests/peers/$2" "${@:3}"
}

is_sanitized() {
    grep -q __asan_init "$BUILD_DIR/besteffort"
}

# For a long run on real data, whose code smaller tests also take through the sanitizers.
need_speed() {
    if is_sanitized; then skip 'it takes minutes under the sanitizers'; fi
}

list_commands() {
    besteffort --help | sed -nE '/^Example:/,$d; s/^  ([a-z]+( [a-z]+)?) .*/\1/p'
}

# The symbols or the options of all releases. The first release's lists are at the top.
list_released() {
    LC_ALL=C sort -u "$SOURCE_DIR"/tests/released/{,*/}"$1.txt"
}

await_file() {
    for _ in $(seq 3000); do
        [[ -s $1 ]] && return
        sleep 0.01
    done
    fail "$1 never appeared"
}

# expect_json FILE CONDITION
expect_json() {
    jq -e "$2" "$1" >/dev/null || fail "not $2: $(cat "$1")"
}

expect_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

expect_in() {
    grep -qF -- "$2" "$1" || fail "no '$2' in: $(head -c 2000 "$1")"
}

# expect_close FILE FILE TOLERANCE: their numbers, between blanks or commas.
expect_close() {
    paste <(tr -s ', \t' '\n' <"$1") <(tr -s ', \t' '\n' <"$2") | awk -v most="$3" '
        NF != 2 || ($1 != $2 && !(($1 - $2) ^ 2 <= most ^ 2 * (1 + $1 ^ 2))) { print NR, $0; exit 1 }' ||
        fail "$1 and $2 differ"
}

expect_different() {
    if cmp -s "$1" "$2"; then fail "$1 and $2 are the same"; fi
}

# expect_failure STATUS MESSAGE COMMAND...
expect_failure() {
    local status=0
    "${@:3}" >stdout 2>stderr || status=$?
    [[ $status == "$1" ]] || fail "${*:3} gave status $status, not $1: $(cat stderr)"
    expect_in stderr "$2"
}

# Writes 120 documents on six topics to text/ and as text.jsonl, with links within each topic.
make_documents() {
    mkdir text
    awk 'function next_below(n) { state = state * 16807 % 2147483647; return state % n }
    function word(n) { return sprintf("%c%c", 97 + int(n / 26) % 26, 97 + n % 26) }
    BEGIN {
        state = 1; split("lava reef comet violin tensor glacier", topics)
        for (d = 0; d < 120; d++) {
            topic = topics[int(d / 20) + 1]; text = topic
            for (i = 0; i < 30; i++)
                text = text " " (i % 3 ? word(next_below(60)) : topic word(next_below(15)))
            name = sprintf("text/Page_%03d.txt", d); print text > name; close(name)
            printf "{\"title\": \"Page %03d\", \"text\": \"%s\"}\n", d, text > "text.jsonl"
            for (i = 1; i <= 5; i++)
                printf "Page_%03d\tPage_%03d\n", d, d - d % 20 + (d + i) % 20 > (i < 5 ? "links.tsv" : "test.tsv")
        }
    }'
}

make_corpus() {
    make_documents
    besteffort corpus build text --links links.tsv -o c.corpus >/dev/null
}

# Writes table.csv: 90 fruits of three kinds, which three measurements tell apart.
make_table() {
    awk 'function noise() { state = state * 16807 % 2147483647; return state % 1000 / 1000 }
    BEGIN { state = 1; split("apple pear fig", kinds); print "width,height,mass,kind"
        for (n = 0; n < 90; n++) { k = n % 3
            printf "%.3f,%.3f,%.3f,%s\n", 2 * k + noise(), 2 * (k == 1) + noise(), noise(), kinds[k + 1] } }' >table.csv
}

# 600 points in 20 dimensions, in three well-separated blocks; the first is the positive class.
make_points() {
    awk 'BEGIN { state = 1
        for (n = 0; n < 600; n++) { block = int(n / 200); printf "%d", block ? -1 : 1
            for (i = 1; i <= 20; i++) { state = state * 16807 % 2147483647
                if (state % 5) printf " %d:%.3f", i, (i % 3 == block) + state % 100 / 250 }
            print "" } }' >points
}

# make_matrix ITEMS: points.txt in five clusters, with two duplicates; their distances in matrix.txt;
# and UDLF's names and classes.
make_matrix() {
    awk -v n="$1" 'function noise() { state = state * 16807 % 2147483647; return state % 1000 / 400 }
    BEGIN { state = 1
        for (i = 0; i < n; i++) { x[i] = i == 7 ? x[2] : i % 5 + noise(); y[i] = i == 7 ? y[2] : i % 5 * 3 % 5 + noise()
            print x[i], y[i] >"points.txt"; print "item-" i ".pgm" >"names"
            print "item-" n - 1 - i ".pgm:" (n - 1 - i) % 5 >"classes" }
        for (i = 0; i < n; i++) for (j = 0; j < n; j++)
            printf "%.4f%s", sqrt((x[i] - x[j]) ^ 2 + (y[i] - y[j]) ^ 2), j < n - 1 ? " " : "\n" }' >matrix.txt
}

# make_image FILE WIDTH HEIGHT: grey noise.
make_image() {
    awk -v width="$2" -v height="$3" 'BEGIN { state = 1; print "P2", width, height, 255
        for (n = width * height; n--;) { state = state * 16807 % 2147483647; print state % 256 } }' >"$1"
}

run_tests() {
    local name folder status number=0
    for name in $(compgen -A function test_); do
        folder=$(mktemp -d)
        (
            set -Eeuo pipefail
            trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
            cd "$folder"
            "$name"
        ) >"$folder.log" 2>&1
        status=$?
        case $status in
        0) echo "ok $((++number)) $name" ;;
        "$SKIPPED") echo "ok $((++number)) $name # SKIP $(tail -n 1 "$folder.log")" ;;
        *) echo "not ok $((++number)) $name" && sed 's/^/# /' "$folder.log" ;;
        esac
        rm -rf "$folder" "$folder.log"
    done
    echo "1..$number"
}
