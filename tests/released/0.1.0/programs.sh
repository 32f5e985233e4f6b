#!/bin/bash
# Runs this release's templates, built in the current folder, on the tests' points.
set -euo pipefail
export BESTEFFORT_ISA=reference
for flags in '' '--mode sequential' '--mode relaxed --threads 1' '--owners 5 --batch 7 --drop-share 0.3 --drop-settled 1'; do
    read -ra words <<<"$flags"
    ./svm points "${words[@]}" 2>summary | cksum
    sed -n 's/, conflicts.*//p' summary
    ./kmeans points 7 "${words[@]}" 2>summary | cksum
    sed -n 's/, conflicts.*//p' summary
done
