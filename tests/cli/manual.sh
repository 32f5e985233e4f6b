#!/bin/bash
# The commands in the README and the guides, on small stand-ins for the files that they name.
# Every block marked `sh` runs, in its page's order. One marked `shell` needs root, a network, real
# data or a long time.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

make_stand_ins() {
    local tiny=$SOURCE_DIR/tests/released/0.1.0
    ln -s "$SOURCE_DIR/datasets" datasets
    ln -s "$BUILD_DIR" build
    make_documents
    mv text articles
    echo 'volcanic islands' >>articles/Page_000.txt
    cp -r articles new-articles
    cp text.jsonl corpus.jsonl
    printf '{"_id": "%s", "text": "%s"}\n' 1 lava 2 reef 3 comet >queries.jsonl
    mkdir qrels
    for split in train:1 dev:2 test:3; do
        printf 'query-id\tcorpus-id\tscore\n%s\tPage 001\t1\n' "${split#*:}" >"qrels/${split%:*}.tsv"
    done
    besteffort corpus build articles --links links.tsv -o wiki.corpus
    besteffort corpus export wiki.corpus -o .
    mv tfidf.mm wiki_tfidf.mm && bzip2 <words.txt >wiki_wordids.txt.bz2
    awk 'BEGIN { printf "(d" } { printf "I%d\n(V1\nV%s\nts", NR - 1, $0 } END { printf "." }' titles.txt \
        >wiki_bow.mm.metadata.cpickle
    jq -r '"<page><title>\(.title)</title><revision><text>\(.text) \(if .title < "Page 003" then "volcanic" else "" end) [[\(.title[:-1])0]]</text></revision></page>"' text.jsonl |
        { echo '<mediawiki>' && cat && echo '</mediawiki>'; } | bzip2 >simplewiki-pages-articles.xml.bz2
    make_table && cp table.csv train.csv && cp table.csv test.csv && cp table.csv new.csv
    make_points && mv points data.libsvm
    make_matrix 60 && mv matrix.txt distances.txt && mv names list.txt && mv classes classes.txt
    mkdir faces photos
    cp "$tiny/face.png" faces && cp "$tiny/face.png" photo.jpg
    echo 'face.png 59 80 111 80' | tee eyes-train.tsv >eyes-test.tsv
    for size in {30..49}; do make_image "photos/$size.pgm" "$size" 40; done
    cp -r photos new-photos
    make_image scene.tif 60 50
}

run_page() {
    if is_sanitized; then skip 'the other tests run these commands under the sanitizers'; fi
    # shellcheck disable=SC2317 # The page calls it.
    mpirun() { "$(command -v mpirun.mpich || type -P mpirun)" "$@"; }
    export -f mpirun
    if grep -q '^mpirun' "$SOURCE_DIR/$1" && [[ ! -e $BUILD_DIR/plugins/mpi.so ]]; then skip 'built without MPI'; fi
    make_stand_ins
    awk '/^```/ { inside = $0 == "```sh" && !inside; next } inside' "$SOURCE_DIR/$1" >commands
    [[ -s commands ]] || fail "$1 has no commands"
    BESTEFFORT_PLUGIN_PATH=$BUILD_DIR/plugins bash -euxo pipefail commands
}

for page in README.md docs/{corpora,search,classification,eyes,study,runtime,algorithms,reranking,texture,walk-through}.md; do
    name=${page##*/} && name=${name//-/_}
    eval "test_the_commands_in_${name%.md}() { run_page $page; }"
done

test_the_program_in_the_guide_runs() {
    if is_sanitized; then skip 'it is linked without the sanitizers'; fi
    [[ -e $BUILD_DIR/.libs/libbesteffort.so ]] || skip 'built without the shared library'
    awk '/^```/ && inside { exit } inside; $0 == "```c" { inside = 1 }' "$SOURCE_DIR/docs/algorithms.md" >mine.c
    cc -Wall -Werror mine.c -I"$SOURCE_DIR/src/include" -L"$BUILD_DIR/.libs" -lbesteffort -o mine
    LD_LIBRARY_PATH=$BUILD_DIR/.libs ./mine >mean
    expect_json mean '. > 480 and . < 520'
}

test_every_link_leads_to_a_file() {
    for page in "$SOURCE_DIR"/{README.md,docs/*.md}; do
        for target in $(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" || true); do
            [[ -e ${page%/*}/$target ]] || fail "$page links to $target"
        done
    done
}

run_tests
