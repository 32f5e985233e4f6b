#!/bin/bash
# Re-ranking on the CPU: its methods, inputs and faults.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

rerank() {
    besteffort rerank "$@" --device cpu
}

# The share of the first 20 of each list that another file's lists have too.
overlap() {
    paste -d '|' <(cut -d ' ' -f -20 "$1") <(cut -d ' ' -f -20 "$2") | awk -F '|' '{ delete own
        split($1, a, " "); split($2, b, " "); for (i in a) own[a[i]]; for (i in b) n += b[i] in own }
        END { print n / NR / 20 }'
}

test_each_method_gives_the_lists_of_the_plain_loops() {
    make_matrix 90
    for method in rlsim contextual spaces; do
        rerank_oracle $method 90 matrix.txt expected
        BESTEFFORT_ISA=reference rerank matrix.txt --method $method --threads 1 -o lists
        [[ $method == contextual ]] || cmp lists expected
        overlap lists expected >out
        expect_json out '. >= 0.998'
        rerank matrix.txt --method $method --top 40 --threads 1 -o one
        rerank matrix.txt --method $method --top 40 --threads 3 --backend openmp -o three
        cmp one three
    done
    rerank matrix.txt --method contextual -o exact
    rerank matrix.txt --method contextual --votes racy --threads 1 -o alone
    cmp exact alone
}

# The share of positions at which two files' lists agree. Rounding may swap items that nearly tie.
agreement() {
    paste -d '|' "$1" "$2" | awk -F '|' '{ n = split($1, a, " "); split($2, b, " ")
        for (i = 1; i <= n; i++) same += a[i] == b[i] } END { print same / NR / n }'
}

test_lhrr_and_reciprocal_give_the_lists_of_their_dense_formulas() {
    make_matrix 130
    for method in lhrr reciprocal; do
        rerank_oracle $method 130 matrix.txt expected
        rerank matrix.txt --method $method --threads 1 -o lists
        agreement lists expected >out
        expect_json out '. >= 0.995'
        rerank matrix.txt --method $method --top 129 -o most
        overlap most expected >out
        expect_json out '. >= 0.995'
        for top in 40 130; do
            BESTEFFORT_ISA=reference rerank matrix.txt --method $method --top $top --threads 1 -o one --distances one.npy
            rerank matrix.txt --method $method --top $top --threads 3 --backend openmp -o three --distances three.npy
            cmp one three
            cmp one.npy three.npy
        done
    done
    for option in --lambda=0 --expansion=1 --neighbors=9 --iterations=2; do
        rerank matrix.txt --method reciprocal $option -o other
        expect_different other lists
    done
    expect_failure 2 '--lambda' rerank matrix.txt --method reciprocal --lambda 700 -o other
    expect_failure 2 '--expansion does not apply' rerank matrix.txt --method lhrr --expansion 3 -o other
    expect_failure 2 'must be from 2 to' rerank matrix.txt --method lhrr --neighbors 1 -o other
}

test_a_method_that_does_harm_is_warned_of() {
    make_matrix 60
    # Each class is an item and its nearest, which wide neighbourhoods can only pull apart.
    awk 'BEGIN { for (i = 0; i < 60; i++) { print int(i / 2) >"pairs"; print int(i / 2) ^ 1.2 + i % 2 * 0.45 } }' >line
    rerank line --input features --classes pairs --method spaces 2>errors >out
    expect_in errors 'warning: re-ranking made the lists worse: MAP from 1.0000 to 0.'
    rerank line --input features --classes pairs --method none 2>errors >out
    rerank matrix.txt --names names --classes classes --method lhrr 2>>errors >out
    if grep warning errors; then fail 'a false warning'; fi
}

# The first 100 of 112 items are the collection, and the others are probes.
make_probes() {
    make_matrix 112
    cut -d ' ' -f -100 matrix.txt >both
    head -n 100 both >collection && tail -n 12 both >probes
    head -n 100 points.txt >features && tail -n 12 points.txt >new
}

test_probes_get_the_lists_of_the_plain_loops_whatever_the_other_probes() {
    make_probes
    for method in reciprocal lhrr rlsim contextual spaces; do
        rerank_oracle $method 100 both expected
        rerank collection --probes probes --method $method --threads 3 -o lists
        agreement lists expected >out
        expect_json out '. >= 0.97'
        for top in 30 100; do
            rerank features --input features --probes new --method $method --top $top --threads 3 -o all --distances all.txt
            sed -n 9p new >one
            rerank features --input features --probes one --method $method --top $top --threads 1 -o alone --distances alone.txt
            expect_equal "$(cat alone alone.txt)" "$(sed -sn 9p all all.txt)"
            expect_equal "$(wc -w <all)" $((12 * top))
        done
    done
}

test_probes_come_in_every_form_and_a_wrong_width_is_refused() {
    make_probes
    rerank collection --probes probes --method none -o first --distances same
    expect_close same probes 1e-5
    rerank features --probes probes --method none -o lists 2>errors
    expect_in errors 'taken as distances'
    cmp lists first
    awk '{ for (i = 1; i <= NF; i++) $i = 100 - $i; print >(NR <= 100 ? "similar" : "similar-probes") }' both
    rerank similar --input similarities --probes similar-probes --method none -o lists
    cmp lists first
    rerank features --probes new --method reciprocal -o expected
    { echo x,y && tr ' ' , <features; } >named.csv
    awk 'BEGIN { print "y,x" } { print $2 "," $1 }' new >swapped.csv
    rerank named.csv --probes swapped.csv --method reciprocal -o lists
    cmp lists expected
    sed -i '1s/y/z/' swapped.csv
    expect_failure 1 "the column 'z' is not in named.csv" rerank named.csv --probes swapped.csv -o bad
    sed 's/$/ 1/' new >wide
    expect_failure 1 'wide: has 3 columns, but a probe needs the 2 features' rerank features --probes wide -o bad
    expect_failure 1 'distance to each of the 100 items' rerank collection --probes new -o bad
    sed '3s/ [^ ]* / -1 /' probes >negative
    expect_failure 1 'negative: row 3, column 2' rerank collection --probes negative -o bad
    expect_failure 2 'takes one input' rerank collection collection --probes probes -o bad
    expect_failure 1 'give those as --probes' rerank features new --input features -o bad
    [[ ! -e bad ]]
}

test_probes_need_not_have_the_collections_label_and_a_vector_is_one_probe() {
    make_probes
    rerank features --probes new -o expected
    awk 'BEGIN { print "kind,x,batch,y" } { print NR % 3 "," $1 "," NR % 7 "," $2 }' features >labelled.csv
    { echo x,y && tr ' ' , <new; } >new.csv
    local columns=(--label-column kind --ignore-columns batch)
    for probes in new.csv new; do
        rerank labelled.csv "${columns[@]}" --probes $probes -o lists
        cmp lists expected
    done
    expect_failure 1 "names 'bach'" rerank labelled.csv --ignore-columns bach --probes new.csv -o bad
    printf '\223NUMPY\1\0\066\0%s\n\1\2' "{'descr':'|u1','fortran_order':False,'shape':(2,)}   " >vector.npy
    echo 1 2 >row
    rerank features --probes row -o expected
    rerank features --probes vector.npy -o lists
    cmp lists expected
}

test_probes_are_measured_by_the_names_of_their_classes() {
    printf '%s\n' 0 1 10 11 >items && printf '%s\n' a a b b >labels
    printf '%s\n' 12 5.4 7 >new && printf '%s\n' b b c >truth
    rerank items --input features --classes labels --probes new --probe-classes truth --method none --json >out 2>errors
    expect_json out '.probes == 3 and .items == 4 and (.before.map - (1 + (1 / 2 + 2 / 4) / 2) / 2 | fabs) < 1e-8'
    expect_in errors 'leave out 1 of the 3 probes'
    expect_failure 1 'has 4 classes, but new has 3 probes' rerank items --input features --classes labels --probes new --probe-classes labels
    printf '%s\n' id,x p,12 q,5.4 r,7 >named.csv && printf '%s\n' r:c p:b q:b >pairs
    rerank items --input features --classes labels --probes named.csv --probe-classes pairs --method none --json >by-name
    expect_json by-name ".before.map == $(jq .before.map out)"
    sed -i s/r:/s:/ pairs
    expect_failure 1 "'s' is not among the names in named.csv" rerank items --input features --classes labels --probes named.csv --probe-classes pairs
}

test_the_newer_methods_reach_their_values_on_shapes_and_digits() {
    need_data mpeg7
    need_data digits
    local from=$DATA/mpeg7
    for known in lhrr:0.905 reciprocal:0.875; do
        local options=("$from/idsc.npy" --names "$from/list.txt" --classes "$from/classes.txt" --json --method "${known%:*}")
        rerank "${options[@]}" >out
        expect_json out ".after.map >= ${known#*:}"
        rerank "${options[@]}" --top 400 >kept
        expect_json kept "(.after.p20 - $(jq .after.p20 out) | fabs) <= 0.01"
    done
    grep -h '^[0-9]' "$DATA"/digits/{train,test}.csv |
        awk -F , '{ part = NR % 9 == 1 ? "probes" : "items"; print $NF >(part ".txt"); sub(/,[^,]*$/, ""); print >part }'
    rerank items --input features --classes items.txt --probes probes --probe-classes probes.txt --method reciprocal --json >out
    expect_json out '.probes == 200 and .after.map - .before.map >= 0.06'
}

test_every_form_of_a_matrix_gives_the_same_lists() {
    make_matrix 50
    rerank matrix.txt -o expected
    rerank matrix.txt --method none --distances matrix.npy
    awk '{ for (i = 1; i <= NF; i++) printf "%.18e\n", $i }' matrix.txt >column
    xargs -n 7 <matrix.txt | gzip >wrapped
    sed 's/ /,/g; s/$/\r/' matrix.txt >commas
    { paste -sd ';' names && sed 's/ /;/g; s/\./,/g' matrix.txt; } | iconv -t UTF-16 >sheet
    for input in matrix.npy column wrapped commas sheet; do
        rerank $input --names names -o lists
        cmp lists expected
    done
    rerank points.txt --method none -o from-features
    rerank matrix.txt --method none -o first
    overlap first from-features >out
    expect_json out '. >= 0.995'
    awk '{ for (i = 1; i <= NF; i++) $i = 100 - $i } 1' matrix.txt >similar
    expect_failure 1 'give --input similarities' rerank similar -o lists
    rerank similar --input similarities --method none -o lists
    cmp lists first
}

test_lists_are_read_as_numbers_or_names_and_may_be_short() {
    make_matrix 50
    rerank matrix.txt --method none --length 30 -o short
    rerank short --classes classes --names names -o expected --json >out
    expect_json out '.length == 30 and .after.map <= 1 and .before.p20 > 0.3'
    sed -E 's/[0-9]+/item-&.pgm/g' short >named
    cut -d ' ' -f 2- short >without-queries
    for input in named 'without-queries --input=lists'; do
        read -ra words <<<"$input"
        rerank "${words[@]}" --names names -o lists
        cmp lists expected
    done
}

test_measures_follow_their_definitions() {
    printf '0 2 1 3\n1 0 2 3\n2 0 1 3\n3 2 1 0\n' >lists
    printf 'a\na\nb\nb\n' >labels
    rerank lists --classes labels --method none --json >out
    expect_json out '(.before.map - (5 / 6 + 1 + 3 / 4 + 1) / 4 | fabs) < 1e-8 and .before.bullseye == 1'
    printf '1,0\n5,0.1\n0,2\n0,0\n' >vectors
    rerank vectors --input features --metric cosine --method none --distances cosine.csv
    expect_equal "$(head -n 1 cosine.csv | cut -d, -f 1,3,4)" 0,1,1
}

test_faults_are_named_with_their_place() {
    make_matrix 40
    refuse() { expect_failure 1 "$1" rerank bad --names names --classes classes -o lists "${@:2}"; }
    head -n 20 matrix.txt >bad && refuse 'ends after row 20, with 40 columns'
    head -n 10 matrix.txt >bad && refuse 'not a whole square matrix' --input distances
    sed '7s/ [^ ]*$//' matrix.txt >bad && refuse 'row 7, column 40'
    sed '8s/ [^ ]* / nan /' matrix.txt >bad && refuse 'row 8, column 2'
    sed '39s/ [^ ]* / -1 /' matrix.txt >bad && refuse 'row 39, column 2: -1 is a negative distance'
    rerank matrix.txt --method none -o first
    sed '9s/ [0-9]*$/ 40/' first >bad && refuse 'row 9, column 40: 40 is out of range'
    sed '9s/ [0-9]*$/ 8/' first >bad && refuse 'row 9, column 40: item 8 comes twice'
    cp matrix.txt bad
    sed -i '3s/^item/other/' classes && refuse "classes:3: 'other-"
    sed -i 3d classes && refuse 'has no class for'
    sed -i 5d names
    expect_failure 1 'has 40 rows, but names has 39' rerank bad --names names -o lists
    expect_failure 2 '--votes does not apply' rerank bad --votes racy -o lists
    expect_failure 2 '--iterations is 3, but must be from 1 to 2' rerank bad --neighbors 39 --iterations 3 -o lists
    [[ ! -e lists ]]
    seq 3000000 >many
    expect_failure 1 '--top 200' rerank many --input features -o lists
}

test_ties_duplicates_and_tiny_collections_work() {
    for items in 1 2 3 4 30; do
        yes "$(yes 0 | head -n $items | xargs)" | head -n $items >zeros || true
        for method in rlsim contextual spaces lhrr reciprocal; do
            rerank zeros --input distances --probes zeros --header no --method $method --distances new -o lists
            expect_equal "$(tail -n 1 lists | xargs -n 1 | sort -n | xargs)" "$(seq 0 $((items - 1)) | xargs)"
            if grep -qi -e nan -e inf new; then fail "$method, $items probes"; fi
            rerank zeros --input distances --method $method --distances new -o lists
            expect_equal "$(cut -d ' ' -f 1 lists | xargs)" "$(seq 0 $((items - 1)) | xargs)"
            expect_equal "$(tail -n 1 lists | xargs -n 1 | sort -n | xargs)" "$(seq 0 $((items - 1)) | xargs)"
            if grep -qi -e nan -e inf new; then fail "$method, $items items"; fi
        done
    done
}

test_the_page_shows_thumbnails_and_keeps_text_as_text() {
    make_matrix 30
    sed -i 's/item-3\./<b>3./' names classes
    while read -r name; do make_image "$name" 9 6; done <names
    rerank matrix.txt --names names --classes classes --queries '<b>3.pgm,7' --html page.html
    expect_equal "$(grep -o 'src="data:image/png;base64,' page.html | wc -l)" 80
    expect_in page.html 'Query 3 &#60;b&#62;3.pgm'
    grep -o -m 1 'base64,[^"]*' page.html | sed -n '1s/.*,//p' | base64 -d >thumbnail
    expect_equal "$(dump_image thumbnail | sed -n 1p)" '72 48 3 1'
}

test_an_update_step_of_ones_own_runs_in_the_template() {
    make_matrix 60
    reciprocal matrix.txt lists names classes >out
    expect_in out 'before'
    rerank matrix.txt --method none -o first
    expect_different lists first
    expect_equal "$(wc -w <lists)" 3600
}

test_the_shapes_give_their_known_values() {
    need_data mpeg7
    local from=$DATA/mpeg7 method map fused inputs
    local measured=(--names "$from/list.txt" --classes "$from/classes.txt" --json -o lists)
    for known in rlsim:0.8583 contextual:0.8440 spaces:0.8444 rlsim:0.8679:-fusion contextual:0.8396:-fusion spaces:0.8550:-fusion; do
        IFS=: read -r method map fused <<<"$known"
        inputs=(${fused:+"$from/fourier.npy"} "$from/idsc.npy")
        rerank "${inputs[@]}" --method "$method" "${measured[@]}" >out
        expect_json out "(.after.map - $map | fabs) <= 0.0005"
        if [[ $method != spaces ]]; then
            overlap lists "$from/top20-$method$fused.txt" >shared
            expect_json shared '. >= 0.995'
        fi
        rerank "${inputs[@]}" --method "$method" --top 400 "${measured[@]}" >kept
        expect_json kept "(.after.p20 - $(jq .after.p20 out) | fabs) <= 0.01"
    done
}

test_the_cosine_metric_ignores_length() {
    printf '%s\n' '1 0' '30 40' '0 0.5' '-2 0' '8 6' >points
    besteffort rerank points --input features --metric cosine --method none -o lists --distances got
    expect_equal "$(head -n 1 lists)" '0 4 1 2 3'
    head -n 1 got >first && echo 0 0.4 1 2 0.2 >expected
    expect_close first expected 1e-5
}

run_tests
