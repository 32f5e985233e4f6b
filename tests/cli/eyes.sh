#!/bin/bash
# Images, eye lists and the detector.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

test_every_file_of_pngsuite_decodes_to_its_pixels() {
    need_data pngsuite
    cross_check PIL,tifffile images.py pngsuite "$DATA/pngsuite"
}

test_other_formats_decode_as_they_were_written() {
    cross_check PIL,tifffile images.py formats
}

test_an_eye_list_reads_the_same_however_it_is_saved() {
    mkdir faces
    make_image 'faces/one face' 90 70
    crop() { besteffort eyes crop faces --eyes list --eye-crops 2 --other-crops 3 -o "$1"; }
    printf 'file\tleft_x\tleft_y\tright_x\tright_y\none face\t20.5\t30\t60\t31\n' >list
    crop expected.csv
    expect_equal "$(cut -d, -f 513 expected.csv | xargs)" 'label 0 0 0 1 1'
    for saved in 'one face 20.5 30 60 31\n' '# Mine\r\n"one face",20.5,30,60,31\r\n' \
        '\xef\xbb\xbfMy faces\n\nRight X;Right Y;Left X;Left Y;Image;Note\n60;31;20,5;30;one face;\n'; do
        printf '%b' "$saved" >list
        crop got.csv
        cmp got.csv expected.csv
    done
    refuse() { printf '%s\n' 'one face,20,30,60,31' "$2" >list && expect_failure 1 "$1" crop got.csv; }
    refuse 'list:2: faces/two: No such file' two,20,30,60,31
    refuse "list:2: left_y is 'x'" 'one face,20,x,60,31'
    refuse 'list:2: has 4 columns' 'one face,20,30,60'
    refuse 'left means the left of the image' 'one face,60,30,20,31'
    refuse 'outside its 90 x 70 pixels' 'one face,20,30,160,31'
}

test_gradient_features_have_a_row_for_each_image() {
    mkdir images
    make_image images/a 90 70
    make_image images/b 5 300
    echo notes >images/readme
    besteffort features gradient images -o rows.csv --json >out 2>err
    expect_json out '.images == 2 and .features == 512'
    expect_in err 'skipped 1'
    awk -F, '{ for (s = i = 0; i < NF;) s += $(++i) ^ 2; if ((s - 1) ^ 2 > 1e-9 || NF != 512) exit 1 }' rows.csv
    expect_failure 1 'readme: is not a PNG' besteffort features gradient images/readme -o rows.csv
    expect_failure 1 'both an input and an output' besteffort features gradient images -o images/a
}

test_yale_is_listed_trained_on_and_searched() {
    need_speed
    need_data yale
    local yale=$DATA/yale
    "$PYTHON" "$SOURCE_DIR/datasets/yale.py" "$yale/images" --positions "$yale/facerec-files2.txt" -o .
    diff <(sort eyes-train.tsv eyes-test.tsv) <(sort "$yale"/eyes-*.tsv)
    besteffort eyes train "$yale/images" --eyes eyes-train.tsv -o model
    besteffort eyes eval model "$yale/images" --eyes eyes-test.tsv --roc roc.csv --json >out
    expect_json out '.accuracy >= 98.5 and .auc > 0.999 and .within_25 >= 95 and .within_10 >= 85'
    expect_equal "$(tail -n 1 roc.csv | cut -d, -f 1,2)" 1,1
    make_image plain 200 200
    echo text >broken
    expect_failure 1 '1 of the 3 images' besteffort eyes detect model "$yale/images/subject12.happy" \
        plain broken --draw drawn --json
    expect_json stdout '[.images[].eyes | length] == [2, 0, 0] and .images[0].eyes[0].x < .images[0].eyes[1].x'
    besteffort eyes detect model drawn/subject12.happy.png | wc -l >out
    expect_equal "$(cat out)" 1
    expect_ordinary_photographs model
}

# expect_ordinary_photographs MODEL: a fifth of the portraits, as they are and made harder.
expect_ordinary_photographs() {
    need_data faces
    find_python PIL
    local faces=$DATA/faces
    awk 'NR % 5 == 1' "$faces/lfw/eyes.tsv" >some.tsv
    "$FOUND_PYTHON" "$SOURCE_DIR/datasets/vary_faces.py" "$faces/lfw" --eyes some.tsv \
        --scenes "$faces/no-face" -o .
    besteffort eyes eval "$1" "$faces/lfw" --eyes some.tsv --json >out
    expect_json out '.within_25 >= 97'
    for set in turned half groups; do
        besteffort eyes eval "$1" $set --eyes $set/eyes.tsv --json >$set.json
        expect_json $set.json '.faces >= 100 and .within_25 >= 92'
    done
    besteffort eyes eval "$1" turned --eyes turned/eyes.tsv --max-tilt 0 --json >out
    expect_json out '.within_25 < 80'
    besteffort eyes detect "$1" "$faces/no-face" --json >out
    expect_json out '.images | length == 64 and (map(select(.eyes != [])) | length) <= 3'
    for threads in 1 3; do besteffort eyes detect "$1" groups/0000.jpg --threads $threads >$threads.tsv; done
    cmp 1.tsv 3.tsv
}

test_finding_nothing_names_the_options_that_look_further() {
    local tiny=$SOURCE_DIR/tests/released/0.1.0
    detect() { besteffort eyes detect "$tiny/eyes.model" "$@" >out 2>err; }
    make_image plain 40 40
    detect plain "$tiny/face.png" --json
    expect_in err 'no eyes in 1 of 2 images; to look further, try a --threshold under 0, a --min-distance under 14, a --max-tilt over 30'
    detect plain --threshold 2 --min-distance 8 --max-distance 20 --max-tilt 180
    expect_equal "$(sed 's/.*try //' err)" 'a --threshold under 2, a --max-distance over 20'
    detect "$tiny/face.png" --max-tilt 0
    [[ -s out && ! -s err ]] || fail "$(cat out err)"
    for tilt in -1 181; do
        expect_failure 2 '--max-tilt must be from 0 to 180' besteffort eyes detect "$tiny/eyes.model" plain --max-tilt $tilt
    done
}

# The likeness is the drawn face without its nose and mouth.
test_negatives_unlearn_a_false_alarm() {
    need_speed
    find_python PIL
    local tiny=$SOURCE_DIR/tests/released/0.1.0
    mkdir scenes empty
    "$FOUND_PYTHON" - "$tiny/face.png" <<'END'
import sys
from PIL import Image
image = Image.open(sys.argv[1]).convert("L")
image.paste(image.getpixel((85, 95)), (58, 98, 112, 145))
image.save("scenes/likeness.png")
END
    echo 'face.png 59 80 111 80' >list
    train() { besteffort eyes train "$tiny" --eyes list --prototypes 8 --epochs 2 "$@"; }
    expect_failure 1 'empty: holds no images' train --negatives empty -o model
    expect_failure 1 'both an input and an output' train --negatives scenes -o scenes/likeness.png
    train -o plain
    train --negatives scenes -o model
    besteffort eyes detect plain "$tiny/face.png" scenes --json >out
    expect_json out '[.images[].eyes | length] == [2, 2]'
    besteffort eyes detect model "$tiny/face.png" scenes --json >out
    expect_json out '[.images[].eyes | length] == [2, 0]'
}

run_tests
