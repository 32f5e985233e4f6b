#!/bin/bash
# Texture maps, texture and colour features, and compare.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

check() {
    cross_check 'skimage, tifffile, PIL' texture.py "$@"
}

need_poppler() {
    [[ -e $BUILD_DIR/plugins/pdf.so ]] || skip 'the PDF module is not built'
}

# make_pdf FILE WORDS [TRAILER]: one page, with no table of offsets, which readers rebuild.
make_pdf() {
    local page="BT /F 12 Tf 20 50 Td ($2) Tj ET"
    cat >"$1" <<PDF
%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 400 99] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length ${#page}>> stream
$page
endstream endobj
trailer <</Root 1 0 R /Size 5 ${3:-}>>
%%EOF
PDF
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

test_images_are_compared_by_their_colours() {
    echo P3 2 1 255 255 0 0 255 0 0 >red.ppm
    echo P3 4 1 255 255 0 0 0 0 255 0 0 255 0 0 255 >bluish.ppm
    besteffort compare red.ppm bluish.ppm --json >out
    expect_json out '.similarity == [[1, 0.25], [0.25, 1]] and .images == [1, 1] and .text[0][1] == null'
    echo words >notes.txt
    expect_failure 1 'notes.txt: is neither' besteffort compare red.ppm notes.txt
}

test_pdfs_with_no_images_are_compared_by_text() {
    need_poppler
    make_pdf a.pdf 'lava reef comet comet'
    make_pdf b.pdf 'Comet violin tensor glacier'
    besteffort compare a.pdf b.pdf --json >out 2>err
    expect_json out '.similarity[0][1] == 0.25 and .images == [0, 0] and .words == [4, 4]'
    expect_in err 'a.pdf: has no images'
}

test_an_encrypted_or_damaged_pdf_is_named_with_its_cause() {
    need_poppler
    local key=0123456789abcdef0123456789abcdef
    make_pdf a.pdf lava
    make_pdf locked.pdf lava "/ID [($key) ($key)] /Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O ($key) /U ($key)>>"
    expect_failure 1 'locked.pdf: is an encrypted PDF' besteffort compare a.pdf locked.pdf
    head -c 100 a.pdf >cut.pdf
    expect_failure 1 'cut.pdf: is a damaged' besteffort compare a.pdf cut.pdf
}

test_real_pdfs_give_their_images_and_the_parts_are_weighed() {
    need_poppler
    need_data pdf
    echo leak:GfxColorSpace::parse >known # Within poppler.
    LSAN_OPTIONS=suppressions=known besteffort compare "$DATA"/pdf/*.pdf --color-weight 3 --text-weight 1 --json >out
    expect_json out '.images == [1, 1, 6, 1, 1, 1] and .text[1][4] > 0 and .color[1][4] > 0'
    expect_json out '(.similarity[1][4] - 0.75 * .color[1][4] - 0.25 * .text[1][4] | fabs) < 1e-6'
}

run_tests
