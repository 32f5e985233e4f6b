#!/bin/bash
# Texture maps, and texture and colour features.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

check() {
    cross_check 'skimage, tifffile, PIL' texture.py "$@"
}

test_all_hundred_of_ibsis_values() {
    need_data texture
    check ibsi "$DATA/texture/ibsi"
}

test_haralicks_example() {
    need_data texture
    check haralick "$DATA/texture/haralick4x4.json"
}

test_random_windows_match_scikit_image_and_the_formulas() {
    check random_windows
}

test_any_layout_of_geotiff_gives_the_same_maps_and_keeps_its_tags() {
    check geotiff
}

test_colour_counts_are_exact() {
    check colors
}

test_masks_edges_clipping_and_a_preview() {
    make_image noise.pgm 20 10
    { echo P2 20 10 1 && for _ in {1..20}; do echo 1 1 1 1 1 1 1 1 1 0; done; } >mask.pgm
    count_nan() {
        besteffort texture noise.pgm --features contrast --window 3 "$@" -o maps.npy >/dev/null
        tail -c 800 maps.npy | od -An -v -tf4 -w4 | grep -c nan || true
    }
    expect_equal "$(count_nan --preview preview.png)" 0
    expect_equal "$(count_nan --mask mask.pgm)" 20
    expect_equal "$(count_nan --edges nan)" 56
    dump_image preview.png >/dev/null
    besteffort texture noise.pgm --range 100,150 -o maps.tif --json >out 2>err
    expect_json out ".clipped == $(tail -n +2 noise.pgm | awk '$1 < 100 || $1 > 150' | wc -l)"
    expect_in err clipped
}

test_bad_texture_input_is_refused() {
    make_image noise.pgm 20 10
    make_image small.pgm 5 5
    bad() { expect_failure "$1" "$2" besteffort texture noise.pgm -o maps.npy "${@:3}"; }
    bad 2 "not 'smoothness'" --features contrast,smoothness
    bad 2 'does not fit in a window of 5' --window 5 --offset 5,0
    bad 2 'joins no two pixels' --offset 0,0
    bad 2 'takes two numbers' --offset 1
    bad 2 '--levels takes' --levels 257
    bad 1 small.pgm --mask small.pgm
    bad 1 band --band 2
    [[ ! -e maps.npy ]]
}

run_tests
