#!/bin/bash
# Uses every file that this release wrote. expected.txt is what it printed then. Change neither.
set -euo pipefail
from=$1
cp "$from"/*.checkpoint . && chmod u+w ./*.checkpoint

besteffort corpus export "$from/tiny.corpus" -o exported >/dev/null
cat exported/{titles.txt,links.tsv,tfidf.mm}
for variant in basic full; do
    besteffort ssi search "$from/$variant.model" "$from/tiny.corpus" 'molten rock 1883' --top 3
    besteffort ssi train "$from/tiny.corpus" --variant $variant --dim 8 --epochs 2 --drop-settled 2 \
        --checkpoint $variant.checkpoint --resume -o resumed --json | jq .epochs
done
besteffort ssi search resumed "$from/tiny.corpus" --like Comet --top 3
besteffort ssi search "$from/full.model" "$from/tiny.corpus" Tide --top 3 --index "$from/full.index"

besteffort glvq predict "$from/glvq.model" "$from/fruit.csv" --scores
besteffort glvq train "$from/fruit.csv" --prototypes 2 --standardize --checkpoint glvq.checkpoint --resume \
    -o resumed >/dev/null
besteffort glvq predict resumed "$from/fruit.csv" --scores

besteffort eyes detect "$from/eyes.model" "$from/face.png" --json | jq '.images[0].eyes[] | .x, .y | . / 10 | round'
besteffort study --from "$from/study" -o report --json | jq '.configurations[] | .speedup, .accuracy'
