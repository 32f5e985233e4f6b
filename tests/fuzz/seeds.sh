#!/bin/bash
# Writes a folder of starting inputs for each parser, with those that once broke it (found/).
#     seeds.sh FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"/{stored,table,samples,items,npy,idx,matrix,pnm,markup,documents}
cd "$1"
count=0

# seed PARSER TEXT-WITH-ESCAPES...
seed() {
    for text in "${@:2}"; do
        count=$((count + 1))
        printf '%b' "$text" >"$1/seed-$count"
    done
}

# npy TYPE ORDER SHAPE DATA
npy() {
    seed npy "\x93NUMPY\x01\x00\x46\x00$(printf '%-69s' "{'descr': '$1', 'fortran_order': $2, 'shape': ($3), }")\n$4"
}

for file in "$here"/../released/*/*.{corpus,model,index,checkpoint}; do
    count=$((count + 1))
    # An eye model is two GLVQ models, and so large that it would slow the whole search.
    [[ $file == */eyes.model ]] || cp -f "$file" "stored/seed-$count"
done
seed table 'a,b,class\n1,2.5,x\n3e1,-4,1\n' '\xef\xbb\xbfTitle\r\n\r\n"b";a;Label\r\n1,5;2;"x"\r\n# c\r\n' \
    '1 1:0.5 2:1 # c\nx qid:3 2:1e-3\n' '0 1 2\n1 0 3\n2 3 0\n' '0 1 2\n1 2 0\n2 0 1\n' 'a.gif:1\nb.gif:2\n' \
    'source\ttarget\nLava\tBasalt\n%43omet\tTide\n' '1|2\n2|3\n' 'source_id,target_id\n1,%232\nLava,1\n' \
    '\xff\xfe1\0\t\0002\0\n\0003\0\t\0x\0' \
    'file left_x left_y right_x right_y\nface.png 59 80 111 80\n' 'sep=;\n1.234,5;2;caf\xe9\n'
seed samples 'id,a,hue,label\n1,"1,277",red,x\n2,NA,,y\n3,5%,blue,x\n4,€3.5,red,y\n\fhue,a\ngreen,?\nred,1\n\fid,y\n4,a\n3,b\n2,a\n1,b\n' \
    '"a" "b" "c"\n"7" 1.5 "p \\"q\\" r" "x"\n"2" 2 "s\nt" "y"\n\f1 s\n2 s\n\f"x"\n"2" "u"\n"7" "v"\n' \
    '# a;b;class\n-;cm;\n1.277,5;TRUE;#x\n2 000;false;y.\n\fs1;1;0\ns2;2,5;1\n\f#red\n#blue\n' \
    ',0,1,2\ns,0.5,1,2\nt,1,2,1\nu,1,3,1\nv,2,2,2\n\f0,1,2,1\n1,3,3,2\n\fv,a\nu,a\nt,b\ns,b\n' \
    "% c\n@relation r\n@attribute 'a b' real\n@attribute s string\n@attribute c {x,'y\\\\'z'}\n@data\n1,t,x,{2}\n{0 ?,2 'y\\\\'z'}\n\f2,t\n\f1\n2\n" \
    '1 0:1 2:3\n-1 1:2\n\f1 1:1 9:2\n\f0\n1\n2\n'
seed items ',b,a,c\nc,2,3,0\na,1,0,3\nb,0,1,2\n\fa\nb\nc\n\fname,class\nc,1\nb,2\na,1\n' \
    '0 1 2\n0 0 3\n0 0 0\n\f"x"\n"1" "a"\n"2" "b"\n"3" "c"\n\f1,a\n2,c\n1,b\n' \
    ',0,1\n0,b,c\n1,c,a\n2,a,b\n\fa\nb\nc\n\fa:1\nb:1\nc:2\n' '1 2 3\n2 1 3\n3 1 2\n\f0\na.png\nb.png\nc.png\n\ffile,kind\nd/c,1\nd/a,2\nd/b,1\n' \
    '0 1 2\n0 1 2\n1 0 3\n2 3 0\n\fa\nb\nc\n\f1\n2\n1\n' '1.5 2 c\n3 4 a\n5 6 b\n\fa\nb\nc\n\fa 1\nb 1\nc 2\n'
npy '<f4' False '2, 2' '\0\0\0\0\0\0\x80\x3f\0\0\x80\x3f\0\0\0\0'
npy '>i2' True '2, 1, 2' '\0\x01\0\x02\0\x03\0\x04'
npy '<U1' False '2,' 'a\0\0\0b\0\0\0'
npy '|u1' False '3,' '\x01\x02\x01'
npy '<f2' False '2,' '\0\x3c\0\x40'
seed idx '\0\0\x08\x01\0\0\0\x03\x01\x02\x01' '\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02abcd' \
    '\0\0\x0d\x02\0\0\0\x02\0\0\0\x01\x3f\x80\0\0\x40\0\0\0'
seed matrix '%%MatrixMarket matrix coordinate real general\n% c\n3 4 3  \n1 1 0.5\n3 4 1e0\n2 2 2\n' \
    '%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n' '0 1:0.5 3:1\n0 cost:2 2:1\n' \
    '%%MatrixMarket matrix array unsigned-integer symmetric\n2 2\n1\n0\n2\n' '3 4 2\n0, 1 0:1\n\n 3:2\n'
seed pnm 'P1 2 2 0 1 1 0' 'P2\n# c\n2 1 300 0 299' 'P3 1 1 255 1 2 3' 'P4 9 1 \xaa\x80' 'P5 1 2 65535 abcd' 'P6 1 1 15 \x01\x02\x03'
mkdir -p tiff exif hyphens
cp -f "$here"/../cases/rasters/*.tif tiff
seed exif 'Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0' \
    'II*\0\x08\0\0\0\x01\0\x12\x01\x04\0\x01\0\0\0\x08\0\0\0'
seed hyphens 'in-\nterna- \r\ntional well-known Well-\nknown out-\nof-date 3-\nD' \
    'Stra\xc2\xad\nße λό\xe2\x80\x90\nγος anti-\nStokes'
seed markup "'''A''' [[b#c|d]]s {{e|{{f}}|[[g]]}} <ref n=1>h</ref> <!-- i --> <nowiki>[[j]]</nowiki> __NOTOC__" \
    '{{convert|5|to|9|km|abbr=on}} {{formatnum:7}} İzmir Во́лга مَدْرَسَة 부산은 the flows.\n\n== A ==' \
    '{| a\n|-\n! b || [[c]]\n|}\n[[File:x.jpg|thumb|9px|d [[e]]]] [[Category:f]] [[de:g]] [http://h i] &amp; &#x41; &eacute; 東京 ΟΔΌΣ' \
    '<mediawiki><siteinfo><case>first-letter</case><namespace key="14">K</namespace></siteinfo>
<page><title>Lava</title><ns>0</ns><revision><text>[[r]] [[Tide]]</text></revision></page>
<page><title>R</title><redirect title="Basalt"/><revision><text>#REDIRECT [[Basalt]]</text></revision></page></mediawiki>'
bzip2 <"markup/seed-$count" >markup/packed
seed markup '[[Datei:x|a|mini|x9 px|hochkant=1]] -{A|zh-cn:b;c=>zh-tw:d}- <b>e</b><sup>2</sup> f<g h>i <j>k</j> &Omega; ＿＿目次＿＿\n* l'
seed documents '{"_id": 1, "title": "a\\u00e9", "text": "bb \\ud83d\\n", "x": [NaN, {"y": -1e3}]}\n{"id": "c", "text": ["dd", "ee"]}\n' \
    '{"index": {"_id": "1"}}\n{"namespace": 0, "language": "tr", "title": "A", "text": "bb", "outgoing_link": ["c"]}
{"index": {}}\n{"title": "B", "text": "cc", "redirect": [{"namespace": 0, "title": "C"}]}\n' \
    '{"title": "A", "section_titles": ["I", "J"], "section_texts": ["bb", "cc"], "interlinks": [["B", "b"]]}
{"title": "B", "revid": "1", "url": "", "text": "dd &amp;"}\n' \
    '<doc id="1" url="u" title="A &amp; B">\nA & B\n\nbb &lt;a href="C"&gt;c&lt;/a&gt;\n</doc>\n<doc id="2" title="C">\ndd\n</doc>\n' \
    '<!DOCTYPE html><meta charset="koi8-r"><title>aa</title><script>b</script><ul><li>c<b>d</b> \xc1&eacute;&zacute;<br>e' \
    ',id,title,text\n0,a,A,"bb ""c""\ndd"\n1,b,,ee\n' '"title" "text"\n"1" "A" "bb"\n"2" "B" "cc"\n' \
    'title\n"A, B"\nC\n' '2\n0\taa\t1\n1\tbb\t2\n' 'aa\t1\nbb\t0\n' 'word,id,df\naa,2,1\nbb,1,1\n' \
    'My list;\ntitle;\n"A\nB";\nC;\n' 'w,n,x\naa,1.0,0.5\nbb,0.0,2\n' \
    '<mediawiki xml:lang="tr"><siteinfo><dbname>w</dbname><namespace key="6">D</namespace></siteinfo>
<page><title>A</title><ns>0</ns><revision><id>2</id><timestamp>2020-01-01T00:00:00Z</timestamp><text>bb [[b]]</text></revision></page>
<page><title>B</title><revision><text>cc</text></revision></page><page><title>A</title><revision><text>dd</text></revision></page></mediawiki>'

for file in "$here"/found/*; do
    name=${file##*/}
    [[ ! -e $file ]] || cp -f "$file" "${name%%-*}/"
done
