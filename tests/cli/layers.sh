#!/bin/bash
# A folder of src/ uses only those of earlier layers, in its includes and in its calls.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

LAYERS='base; kernels threads store; stream; table image device; runtime report; study corpus;
    ssi glvq rerank texture features; eyes compare; plugins'

# Takes lines of "FOLDER USED-FOLDER WHAT", and prints those that point the wrong way.
against_the_layers() {
    awk -v layers="${LAYERS//$'\n'/}" 'BEGIN {
            count = split(layers, lines, ";")
            for (i = 1; i <= count; i++)
                for (n = split(lines[i], folders, " "); n > 0; n--) layer[folders[n]] = i }
        !($1 in layer) || !($2 in layer) || ($1 != $2 && layer[$2] >= layer[$1])'
}

test_includes_point_to_earlier_layers() {
    (cd "$SOURCE_DIR/src" && grep -rE --include='*.[ch]' --include='*.cpp' '^#include "[^"]*/' -- *) |
        sed -E 's|^(([^/]*)/[^:]*):#include "(([^/]*)/[^"]*)".*|\2 \4 \1 includes \3|' >uses
    expect_in uses 'ssi corpus'
    expect_equal "$(against_the_layers <uses)" ''
}

test_calls_point_to_earlier_layers() {
    # An object whose source has moved away may still lie in the build tree.
    (cd "$BUILD_DIR/src" && find . -name '*.o' -not -path './plugins/*' -printf '%P\n' |
        while read -r object; do
            source=$(sed -E 's|\.libs/||; s|lib[a-z0-9_]*_la-||; s|\.o$||' <<<"$object")
            if compgen -G "$SOURCE_DIR/src/$source.c*" >/dev/null; then echo "$object"; fi
        done | xargs nm -A -g -P) >symbols
    awk '{ split($1, path, "/") }
        NR == FNR { if ($3 != "U" && $2 ~ /^(be|BE)_/) home[$2] = path[1]; next }
        $3 == "U" && $2 in home { print path[1], home[$2], $1, "calls", $2 }' symbols symbols >uses
    expect_in uses 'ssi runtime'
    expect_equal "$(against_the_layers <uses)" ''
}

run_tests
