#!/bin/bash
# Masks, no data, sample types and orientation. The right values are those that GDAL reads.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

CASES=$SOURCE_DIR/tests/cases/rasters

# contrast FILE [OPTION...]: prints it, and leaves the notes in err.
contrast() {
    besteffort features texture "$1" --features contrast --offset 1,0 "${@:2}" -o t.csv >/dev/null 2>err
    tail -n 1 t.csv | awk -F, '{ print $NF }'
}

# expect_contrast VALUE TOLERANCE CASE [OPTION...]
expect_contrast() {
    contrast "$CASES/$3" "${@:4}" >got
    echo "$1" >wanted
    expect_close wanted got "$2"
}

# expect_no_data PIXELS FILE
expect_no_data() {
    contrast "$2" >/dev/null
    expect_in err ": $1 pixels are no data"
}

test_a_seeded_variety_of_tiffs_reads_as_in_gdal() {
    cross_check osgeo.gdal_array rasters.py
}

test_a_rounded_no_data_tag_still_matches() {
    for name in f32_nodata{,_esri,_short}.tif; do
        expect_contrast 174.58 1e-4 "$name"
        expect_in err ': 256 pixels are no data'
    done
}

test_no_data_is_found_before_colours_become_grey() {
    expect_no_data 256 "$CASES/rgb_f32_min_nodata.tif"
    expect_no_data 256 "$CASES/palette_nodata.tif"
    expect_no_data 6 "$CASES/planes_nodata_values.tif"
}

test_alpha_and_a_mask_inside_the_file_are_used() {
    expect_no_data 8 "$CASES/alpha16.tif"
    expect_no_data 256 "$CASES/cog_jpeg.tif"
    expect_contrast 7.9484 1e-4 internal-mask.tif --levels 8 --range 0,7
    besteffort features color "$CASES/cog_jpeg.tif" --counts -o counts.csv >/dev/null
    expect_equal "$(tail -n 1 counts.csv | tr , '\n' | awk '{ sum += $1 } END { print sum }')" 768
}

test_a_mask_beside_the_file_must_fit_it() {
    cp "$CASES/u16.tif" .
    cp "$CASES/alpha16.tif" u16.tif.msk
    expect_failure 1 'its mask u16.tif.msk is 8 x 6 pixels' besteffort features texture u16.tif -o t.csv
}

test_absent_tiles_are_no_data() {
    expect_no_data 358976 "$CASES/sparse.tif"
    expect_contrast 7.9484 1e-4 sparse-tile.tif --levels 8 --range 0,7
}

test_samples_of_any_type_keep_their_depth() {
    for name in u16 u16_miniswhite nbits12 f16 i64; do
        expect_contrast 172.4 0.015 $name.tif
    done
}

test_a_png_is_turned_as_a_jpeg_is() {
    dump_image "$CASES/exif6.jpg" >jpeg
    dump_image "$CASES/exif6.png" >png
    expect_equal "$(head -n 1 png)" "$(head -n 1 jpeg)"
}

run_tests
