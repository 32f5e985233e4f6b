#!/bin/bash
# Uses every file that this release wrote. expected.txt is what it printed then. Change neither.
set -euo pipefail
from=$1
cp "$from"/*.checkpoint . && chmod u+w ./*.checkpoint
tar xf "$from/sketched.tar.xz"

search() {
    besteffort ssi search "$@" --top 3 --json | jq -r '.results[] | [.id, .title, .score, .snippet // empty] | @tsv'
}

# resume NAME COMMAND...
resume() {
    BESTEFFORT_ISA=reference besteffort "${@:2}" --checkpoint "$1.checkpoint" --resume -o resumed --json | jq .epochs
}

tiny=$from/tiny.corpus
besteffort corpus export "$tiny" -o exported >/dev/null
cat exported/{titles.txt,links.tsv,tfidf.mm}
for variant in basic search full; do
    search "$from/$variant.model" "$tiny" 'erupting volcanoes of 1883' --snippets
done
for variant in search full; do
    search "$from/$variant.model" "$tiny" 'izmir tides' --index "$from/$variant.index"
    search "$from/$variant.model" "$tiny" --similar d5 --index "$from/$variant.index"
done
search "$from/full.model" "$tiny" --like d5 --index "$from/full.index"
search large.model large.corpus 'geyser tensor' --index large.index | sed -n 1p
search large.model large.corpus --like 7 --index large.index | cut -f 3

resume basic ssi train "$tiny" --dim 8 --epochs 2 --variant basic --precision 16
search resumed "$tiny" --like d5
resume search ssi train "$tiny" --dim 8 --epochs 2 --variant search
search resumed "$tiny" 'molten rock'
resume full ssi train "$tiny" --dim 8 --epochs 2
search resumed "$tiny" --like d5

table=(glvq train "$from/fruit.csv" --ignore-columns id --missing -1 --prototypes 2 --epochs 2000)
for name in glvq diagonal matrix local; do
    besteffort glvq predict "$from/$name.model" "$from/fruit.csv" --probabilities --keep-columns id
    [[ $name == glvq ]] && option=--precision=8 || option=--relevance=$name
    resume $name "${table[@]}" "$option"
    besteffort glvq predict resumed "$from/fruit.csv" --scores
done
besteffort glvq predict "$from/libsvm.model" "$from/points.libsvm" --scores

besteffort eyes detect "$from/eyes.model" "$from/../0.1.0/face.png" --json | jq '.images[0].eyes[] | .x, .y | . / 10 | round'
besteffort study --from "$from/study" -o report --json | jq '.configurations[] | .speedup, .map, .accuracy'
