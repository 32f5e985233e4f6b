#!/bin/bash
# Runs this release's templates, built in the current folder, on the tests' points.
set -euo pipefail
export BESTEFFORT_ISA=reference
awk '{ for (i = 2; i <= NF; i++) { sub(":", "\t", $i); print NR "\t" $i } }' points >ratings
tr -c '0-9\n' ' ' <points | tr 0-9 a-j >text
for flags in '' '--mode relaxed --threads 1' '--owners 5 --drop-share 0.3'; do
    read -ra words <<<"--epochs 3 $flags"
    ./svm points "${words[@]}" | cksum
    ./kmeans points 7 "${words[@]}" | cksum
    ./mf ratings ratings --rank 4 "${words[@]}" | cksum
    ./skipgram text --dim 8 "${words[@]}" | cksum
done
