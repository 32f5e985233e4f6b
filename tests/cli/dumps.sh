#!/bin/bash
# MediaWiki dumps.
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

HEAD='<mediawiki version="0.11"><siteinfo><case>first-letter</case><namespaces>
<namespace key="0"/><namespace key="1">Talk</namespace></namespaces></siteinfo>'

# page TITLE NAMESPACE TEXT [ELEMENTS]
page() {
    echo "<page><title>$1</title><ns>$2</ns>${4-}<revision><text>$3</text></revision></page>"
}

first_pages() {
    page Lava 0 'Molten [[basalt|rock]] {{box|hidden=[[Éruption#Kinds]]}} &lt;!-- [[Ash]] secret --&gt; [[Lava]]'
    page Basalt 0 'Cooled [[magma_flow]]&lt;ref&gt;footnote&lt;/ref&gt; [[Talk:Lava]] [[Nowhere]]'
    page Talk:Lava 1 'chatter [[Basalt]]'
}

other_pages() {
    page 'Magma flow' 0 '#REDIRECT [[Flow]]' '<redirect title="Flow"/>'
    page Flow 0 '#REDIRECT [[Lava#Flows]]' '<redirect title="Lava"/>'
    page Loop 0 '#REDIRECT [[Loop]]' '<redirect title="Loop"/>'
    page Éruption 0 'Throws [[ ash ]] [[Loop]]'
    page Ash 0 'Dust of an [[éruption]]'
}

make_dump() {
    { echo "$HEAD" && first_pages && other_pages && echo '</mediawiki>'; } >dump.xml
    besteffort corpus build dump.xml -o c --json >out 2>err
}

test_articles_are_kept_and_links_resolved() {
    make_dump
    expect_json out '.articles == 4 and .links == 5'
    expect_in err 'kept 4 articles; dropped 3 redirects and 1 of other namespaces'
    besteffort corpus export c -o plain
    expect_equal "$(tr '\t' '>' <plain/links.tsv | LC_ALL=C sort | xargs)" \
        'Ash>Éruption Basalt>Lava Lava>Basalt Lava>Éruption Éruption>Ash'
    expect_equal "$(grep -cE 'hidden|secret|footnote|chatter|box' plain/words.txt)" 0
    expect_in plain/words.txt rock
}

test_every_packing_gives_the_same_corpus() {
    make_dump
    same() { besteffort corpus build "$@" -o other && cmp c other; }
    { echo "$HEAD" && first_pages && echo '</mediawiki>'; } | bzip2 >part1
    { echo "$HEAD" && other_pages && echo '</mediawiki>'; } | bzip2 >part2
    same part1 part2 --threads 3
    same <(cat part1 part2)
    gzip <dump.xml | same -
    same <(iconv -f utf-8 -t utf-16 dump.xml)
    same <(head -n 4 dump.xml | bzip2 && tail -n +5 dump.xml | bzip2 && bzip2 </dev/null)
    same <(sed 's|<ns>.</ns>||; s|<redirect [^>]*>||; s/0\.11/0.3/' dump.xml)
}

test_a_truncated_dump_says_how_far_it_got() {
    make_dump
    head -c -40 dump.xml >short
    expect_failure 1 "truncated after 7 pages, the last 'Éruption'" besteffort corpus build short -o other
    [[ ! -e other ]]
    besteffort corpus build short --allow-truncated -o other --json >out
    expect_json out '.articles == 3 and .links == 3'
    sed 's|</ns>|</sn>|' dump.xml >damaged
    expect_failure 1 'damaged:3: the XML is damaged' besteffort corpus build damaged --allow-truncated -o other
}

test_no_article_is_an_error_and_no_link_a_warning() {
    { echo "$HEAD" && page Talk:A 1 words && echo '</mediawiki>'; } >dump.xml
    expect_failure 1 'no articles' besteffort corpus build dump.xml -o c
    { echo "$HEAD" && page A 0 'lonely words' && echo '</mediawiki>'; } >dump.xml
    besteffort corpus build dump.xml -o c 2>err
    expect_in err 'warning: no link'
}

test_a_dump_lends_its_links_to_other_documents() {
    make_dump
    printf '{"title": "%s", "text": "%s"}\n' Basalt 'dark stone' Other 'some thing' Lava 'hot stone' >own
    besteffort corpus build own --links dump.xml -o c
    besteffort corpus export c -o plain
    expect_equal "$(xargs <plain/links.tsv)" 'Basalt Lava Lava Basalt'
}

test_real_dumps_give_their_counts() {
    need_data mediawiki
    counts() {
        besteffort corpus build "$DATA"/mediawiki/"$1"* --allow-truncated -o c --json >out
        expect_json out ".articles == $2 and (.links - $3 | fabs) <= $3 / 30"
    }
    counts enwiki-latest 106 87
    counts enwiki-table 5 0
    counts pages-articles 16 0
    counts bgwiki 1 0
    counts jawiki 48 160
    counts sample 1310 5829
    besteffort corpus build <(bzip2 -dc "$DATA"/mediawiki/sample*) --threads 1 -o other
    cmp c other
    head -c 1000000 "$DATA"/mediawiki/sample* >short
    expect_failure 1 'the dump is truncated after' besteffort corpus build short -o c
    { head -c 900000 short && printf 'spoilt' && tail -c +900007 "$DATA"/mediawiki/sample*; } >spoilt
    expect_failure 1 'spoilt' besteffort corpus build spoilt --allow-truncated -o c
}

test_the_script_fetches_a_wiki_and_builds_it() {
    make_dump
    mkdir -p mirror/tinywiki/latest
    bzip2 <dump.xml >mirror/tinywiki/latest/tinywiki-latest-pages-articles.xml.bz2
    "$PYTHON" "$SOURCE_DIR/datasets/wiki.py" tinywiki --mirror mirror -o made/corpus --threads 1
    cmp c made/corpus
    expect_failure 1 'cannot fetch' "$PYTHON" "$SOURCE_DIR/datasets/wiki.py" nowiki --mirror mirror -o x
}

# Writes an export whose shards sort by name in the wrong order, beside an older and an unfinished one.
make_export() {
    local wiki=mirror/other/mediawiki_content_current/tinywiki shard
    mkdir -p $wiki/2026-{01,02,03}-01/xml/bzip2
    for shard in 01:p1p2:Old:Older 02:p2p9:Lake:Hill 02:p10p11:Bog:Reed; do
        IFS=: read -r month pages one other <<<"$shard"
        printf '<page><title>%s</title><ns>0</ns><revision><text>near [[%s]]</text></revision></page>' \
            "$one" "$other" "$other" "$one" | sed 's|.*|<mediawiki>&</mediawiki>|' |
            bzip2 >"$wiki/2026-$month-01/xml/bzip2/tinywiki-2026-$month-01-$pages.xml.bz2"
        (cd "$wiki/2026-$month-01/xml/bzip2" && sha256sum -- *.bz2 >SHA256SUMS)
    done
    SHARDS=$wiki/2026-02-01/xml/bzip2
}

fetch() { no_proxy=127.0.0.1 "$PYTHON" "$SOURCE_DIR/datasets/wiki.py" tinywiki "$@"; }

test_the_script_fetches_a_sharded_export() {
    make_export
    besteffort corpus build "$SHARDS"/*p2p9* "$SHARDS"/*p10p11* -o expected
    "$PYTHON" "$SOURCE_DIR/tests/peers/mirror.py" &
    trap 'kill $!' EXIT
    await_file port
    local from=(--mirror "http://127.0.0.1:$(<port)/mirror" --contact me@example.org)
    expect_failure 1 'p2p9.xml.bz2 broke off' fetch "${from[@]}" -o made/c
    fetch "${from[@]}" -o made/c
    cmp expected made/c
    expect_in requests 'p2p9.xml.bz2 bytes=100-'
    expect_equal "$(grep -vcF '(me@example.org)' requests)" 0
    cp requests before
    fetch "${from[@]}" -o made/c
    cmp before requests
    fetch "${from[@]:0:2}" --date 2026-01-01 -o made/c --json >out 2>err
    expect_json out '.documents == 2'
    expect_in err 'no --contact'
}

test_the_script_checks_its_shards() {
    make_export
    expect_failure 2 'contact takes' fetch --mirror mirror --contact $'me@example.org\nX: y' -o c
    echo more >>"$SHARDS/tinywiki-2026-02-01-p10p11.xml.bz2"
    expect_failure 1 'p10p11.xml.bz2 does not match its checksum' fetch --mirror mirror -o c
    sed -i 's| tinywiki| ../tinywiki|' "$SHARDS/SHA256SUMS"
    expect_failure 1 'not a checksum and a file' fetch --mirror mirror -o c
}

run_tests
