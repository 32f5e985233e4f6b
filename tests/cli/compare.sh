#!/bin/bash
# compare: the colours, words and vector graphics of images and PDFs.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

CASES=$SOURCE_DIR/tests/cases/rasters

need_poppler() {
    [[ -e $BUILD_DIR/plugins/pdf.so ]] || skip 'the PDF module is not built'
}

# make_page FILE CONTENT [TRAILER]: one page, with no table of offsets, which readers rebuild. More
# of its resources may be in RESOURCES, and more objects in OBJECTS.
make_page() {
    local page=$2
    cat >"$1" <<PDF
%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 400 400] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>> ${RESOURCES:-}>>>> endobj
${OBJECTS:-}
4 0 obj <</Length ${#page}>> stream
$page
endstream endobj
trailer <</Root 1 0 R /Size 9 ${3:-}>>
%%EOF
PDF
}

# make_pdf FILE WORDS [TRAILER]: a bar among the words starts a new line.
make_pdf() {
    make_page "$1" "BT /F 12 Tf 14 TL 20 350 Td (${2//|/) Tj T* (}) Tj ET" "${3:-}"
}

# image_object NUMBER ENTRIES HEXADECIMAL-SAMPLES
image_object() {
    printf '%s 0 obj <</Subtype /Image %s /Filter /ASCIIHexDecode /Length %s>> stream\n%s>\nendstream endobj\n' \
        "$1" "$2" $((${#3} + 1)) "$3"
}

# make_picture FILE OBJECTS: draws object 5, with red as the fill colour.
make_picture() {
    RESOURCES='/XObject <</I 5 0 R>>' OBJECTS=$2 make_page "$1" '1 0 0 rg 99 0 0 99 0 0 cm /I Do'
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
    besteffort compare "$DATA"/pdf/*.pdf --color-weight 3 --text-weight 1 --json >out
    expect_json out '.images == [1, 1, 6, 1, 1, 1] and .text[1][4] > 0 and .color[1][4] > 0'
    expect_json out '(.similarity[1][4] - 0.75 * .color[1][4] - 0.25 * .text[1][4] | fabs) < 1e-6'
}

test_a_word_that_is_broken_over_two_lines_is_one_word() {
    need_poppler
    besteffort compare "$CASES"/{,un}hyphenated.pdf --json >out
    expect_json out '.text[0][1] == 1'
    same_words() {
        make_pdf a.pdf "$1" && make_pdf b.pdf "$2"
        besteffort compare a.pdf b.pdf --json >out
        expect_json out '.text[0][1] == 1'
    }
    same_words 'in-|terna-|tional GLA-|CIER' 'international glacier'
    same_words 'well-known and Well-|known' 'well known and well known'
    same_words 'co-operate, cooperate, co-|operate' 'co operate cooperate cooperate'
    same_words 'state-of-the-|art out-|of-date' 'state of the art out of date'
    same_words 'anti-|Stokes lava -|reef type-|2b' 'anti stokes lava reef type'
}

test_a_stencil_has_the_colour_that_it_paints() {
    need_poppler
    besteffort compare "$CASES"/{stencil_,}red.pdf --json >out
    expect_json out '.color[0][1] == 1'
    make_picture holes.pdf "$(image_object 5 '/Width 8 /Height 1 /ImageMask true' 0f)"
    make_picture blank.pdf "$(image_object 5 '/Width 8 /Height 1 /ImageMask true /Decode [1 0]' 00)"
    make_picture dot.pdf "$(image_object 5 '/Width 1 /Height 1 /ImageMask true' 00)"
    make_page inline.pdf '0 1 1 0 k BI /W 8 /H 1 /IM true /F /AHx ID 0f> EI'
    besteffort compare "$CASES/red.pdf" holes.pdf blank.pdf inline.pdf dot.pdf --json >out
    expect_json out '.color[0] == [1, 1, null, 1, 1] and .images == [1, 1, 1, 1, 1]'
}

test_what_a_mask_hides_is_not_counted() {
    need_poppler
    local shape='/Width 2 /Height 1 /ColorSpace /DeviceRGB /BitsPerComponent 8' pixels=ff00000000ff
    make_picture whole.pdf "$(image_object 5 "$shape" $pixels)"
    make_picture keyed.pdf "$(image_object 5 "$shape /Mask [0 9 0 9 250 255]" $pixels)"
    make_picture masked.pdf "$(image_object 5 "$shape /Mask 6 0 R" $pixels
        image_object 6 '/Width 8 /Height 2 /ImageMask true' 0f0f)"
    make_picture soft.pdf "$(image_object 5 "$shape /SMask 6 0 R" $pixels
        image_object 6 '/Width 4 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8' 01010000)"
    besteffort compare "$CASES/red.pdf" whole.pdf keyed.pdf masked.pdf soft.pdf --json >out
    expect_json out '.color[0] == [1, 0.5, 1, 1, 1]'
}

test_what_is_drawn_in_a_transparency_group_is_counted() {
    need_poppler
    local drawing='0 0 1 RG 3 w 9 9 m 50 70 l S 1 0 0 rg 99 0 0 99 0 0 cm /I Do' image
    image=$(image_object 5 '/Width 64 /Height 4 /ImageMask true' "$(printf '0f%.0s' {1..32})")
    RESOURCES='/XObject <</I 5 0 R>>' OBJECTS=$image make_page plain.pdf "$drawing"
    RESOURCES='/XObject <</I 5 0 R /G 6 0 R>> /ExtGState <</Half <</ca 0.5>>>>' OBJECTS="$image
6 0 obj <</Subtype /Form /BBox [0 0 400 400] /Group <</S /Transparency /I true>> /Length ${#drawing}>> stream
$drawing
endstream endobj" make_page group.pdf '/Half gs /G Do'
    besteffort compare group.pdf plain.pdf "$CASES/red.pdf" --json >out
    expect_json out '.color[0] == [1, 1, 1] and .graphics[0][1] == 1 and .paths == [1, 1, 0]'
}

test_drawing_goes_on_after_a_soft_mask() {
    need_poppler
    local mask='0.5 g 0 0 200 200 re f'
    RESOURCES='/XObject <</I 5 0 R>> /ExtGState <</M <</SMask <</S /Luminosity /G 6 0 R>>>>>>' \
        OBJECTS="$(image_object 5 '/Width 8 /Height 1 /ImageMask true' 0f)
6 0 obj <</Subtype /Form /BBox [0 0 400 400] /Group <</S /Transparency /CS /DeviceGray>> /Length ${#mask}>> stream
$mask
endstream endobj" make_page masked.pdf 'q /M gs 9 9 99 99 re f Q 1 0 0 rg 99 0 0 99 0 0 cm /I Do'
    besteffort compare masked.pdf "$CASES/red.pdf" --json >out
    expect_json out '.color[0][1] == 1'
}

test_letters_are_neither_paths_nor_images() {
    need_poppler
    local glyph='9 0 0 0 9 9 d1 0 0 m 4 9 l 9 0 l f 9 0 0 9 0 0 cm BI /W 8 /H 1 /IM true /F /AHx ID 0f> EI'
    make_page outlined.pdf 'BT /F 30 Tf 9 99 Td 1 Tr (lava) Tj 2 Tr ( reef) Tj ET'
    RESOURCES='/Font <</T 5 0 R>>' OBJECTS="5 0 obj <</Type /Font /Subtype /Type3 /FontBBox [0 0 9 9]
/FontMatrix [0.1 0 0 0.1 0 0] /FirstChar 97 /LastChar 97 /Widths [9] /CharProcs <</a 6 0 R>>
/Encoding <</Differences [97 /a]>>>> endobj
6 0 obj <</Length ${#glyph}>> stream
$glyph
endstream endobj" make_page drawn.pdf 'BT /T 30 Tf 9 99 Td (aaa) Tj ET'
    besteffort compare outlined.pdf drawn.pdf --json >out
    expect_json out '.paths == [0, 0] and .images == [0, 0] and .words == [2, 1]'
}

test_a_rectangle_may_start_far_off_the_page() {
    need_poppler
    make_page far.pdf '-30000 9 30100 50 re f -30000 99 30100 0 re S'
    besteffort compare far.pdf far.pdf --json >out
    expect_json out '.paths == [2, 2]'
}

test_a_large_image_is_counted_pixel_by_pixel() {
    need_poppler
    make_picture large.pdf "$(image_object 5 '/Width 9000 /Height 2 /BitsPerComponent 1
        /ColorSpace [/Indexed /DeviceRGB 1 <ff00000000ff>]' "$(printf '55%.0s' {1..2250})")"
    make_picture vast.pdf "$(image_object 5 '/Width 900000 /Height 900000 /BitsPerComponent 8
        /ColorSpace /DeviceRGB' 00)"
    besteffort compare "$CASES/red.pdf" large.pdf vast.pdf --json >out
    expect_json out '.color[0] == [1, 0.5, null]'
}

test_a_wide_image_is_counted_and_one_past_the_limit_is_left_out() {
    need_poppler
    make_picture vast.pdf "$(image_object 5 '/Width 900000 /Height 900000 /ImageMask true' 00)"
    besteffort compare "$CASES"/{wide,many1000}.pdf vast.pdf --json >out 2>err
    expect_json out '.images == [1, 1000, 0] and .color[0][0] == 1'
    expect_in err 'vast.pdf: left out 1 image'
}

test_the_kind_the_colour_and_the_width_of_a_path_each_count() {
    need_poppler
    local line='9 9 m 50 70 l S'
    make_page 0.pdf "2 w $line"
    make_page 1.pdf "1 g 0 0 400 400 re f 0 0 9 9 re W n 4 0 0 4 0 0 cm 0.5 w $line $line"
    make_page 2.pdf "2 w 1 0 0 RG $line"
    make_page 3.pdf "4 w $line"
    make_page 4.pdf "2 w [3] 0 d $line"
    make_page 5.pdf '2 w 9 9 m 20 40 30 50 50 70 c S'
    make_page 6.pdf '2 w 9 9 50 70 re S'
    make_page 7.pdf '0 1 0 rg 9 9 50 70 re f'
    make_pdf 8.pdf 'only words'
    besteffort compare ./?.pdf --json >out
    expect_json out '[.graphics[0][:8][] * 300 | round] == [300, 300, 100, 100, 100, 100, 100, 0]'
    expect_json out '.paths == [1, 2, 1, 1, 1, 1, 1, 1, 0] and .graphics[0][8] == null'
}

test_graphics_are_shown_apart_and_weighed() {
    need_poppler
    make_page a.pdf 'BT /F 12 Tf 9 9 Td (lava) Tj ET 9 9 m 50 70 l S'
    make_page b.pdf 'BT /F 12 Tf 9 9 Td (lava) Tj ET 9 w 9 9 m 50 70 l S'
    expect_equal "$(besteffort compare a.pdf b.pdf | xargs)" '0.6667 - 1.0000 a.pdf b.pdf 0.3333'
    besteffort compare a.pdf b.pdf --graphics-weight 1.5 --json >out
    expect_json out '.similarity[0][1] == 0.5'
    besteffort compare a.pdf b.pdf --graphics-weight 0 --json >out
    expect_json out '.similarity[0][1] == 1 and .graphics[0][1] == 0.333333333'
    expect_failure 2 negative besteffort compare a.pdf b.pdf --graphics-weight -1
}

test_two_plots_are_more_alike_than_a_plot_and_a_map() {
    need_poppler
    gnuplot -e 'set terminal pdfcairo' || skip 'gnuplot cannot write PDFs'
    awk 'BEGIN { for (region = 0; region < 40; region++) { for (a = 0; a < 6.3; a += 0.1) {
            r = 0.3 + region / 200 + sin(7 * a + region) / 9; print region % 8 + r * cos(a), int(region / 8) + r * sin(a), region }
        print "" } }' >regions
    draw() { gnuplot -e "set terminal pdfcairo; set output '$1'; $2"; }
    draw lines.pdf 'plot sin(x), cos(x)'
    draw points.pdf 'set samples 500; plot x * rand(0) with points pointtype 7'
    draw map.pdf 'unset border; unset tics; unset key; unset colorbox;
        plot "regions" with filledcurves closed palette, "" with lines linecolor "black"'
    draw circles.pdf 'plot [-20:20] [-5:5] sample [x=-9:9] "+" using (x):(sin(x)):(1 + x / 20) with circles'
    draw outlines.pdf 'plot "regions" with lines' # It has the plots' axes, colour and width.
    besteffort compare lines.pdf points.pdf circles.pdf map.pdf outlines.pdf --json >out
    expect_json out '.graphics[:3] | ([.[][:3][]] | min) > 2 * ([.[][3:][]] | max)'
}

test_memory_does_not_grow_with_the_pairs() {
    if is_sanitized; then skip 'the sanitizers keep freed memory'; fi
    echo P3 1 1 255 255 0 0 >red.ppm
    # Whole matrices of JSON values would take over 100 MB.
    mapfile -t files < <(yes red.ppm | head -n 800)
    (ulimit -d 50000 && besteffort compare "${files[@]}" --threads 1 --json >out)
    expect_equal "$(tr -cd '[' <out | wc -c)" $((4 + 4 * 801))
}

run_tests
