"""Shows what each setting of SSI's dropping costs in accuracy, on long documents and short ones.

This is how the defaults are chosen. It validates on a share of the training links, never on
Wikispeedia's test links.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import mean

from harness import DATA, SOURCE, print_table, run

SETTINGS = [
    "--drop-read 0",
    *(f"--drop-read {threshold}" for threshold in (0.01, 0.02, 0.025, 0.03, 0.04)),
    "--drop-read 0.01 --drop-write 0.06",
    "--drop-read 0.02 --drop-write 0.06",
    "--drop-read 0.02 --drop-settled 1",
]


def compare(besteffort: Path, source: list[object], work: Path, seeds: int) -> list[list[str]]:
    """For each setting, its accuracy after 40 epochs and its seconds, as means over the seeds."""
    corpus, valid = work / "corpus", work / "valid.tsv"
    run(besteffort, "corpus", "build", *source, "-o", work / "all")
    run(besteffort, "corpus", "split", work / "all", "--seed", 7, "--held-out", valid, "-o", corpus)
    train = [besteffort, "ssi", "train", corpus, "--variant", "basic", "--valid-links", valid]
    results = []
    for setting in SETTINGS:
        runs = [
            run(
                *train, *setting.split(), "--epochs", 40, "--seed", seed, "--json", "-o", work / "m"
            )
            for seed in range(1, seeds + 1)
        ]
        results.append([mean(one[key] for one in runs) for key in ("accuracy", "train_seconds")])
    return [[f"{a:.2f} ({a - results[0][0]:+.2f})", f"{seconds:.1f}"] for a, seconds in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder with wikispeedia/")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    besteffort, wiki = arguments.build.resolve() / "besteffort", arguments.data / "wikispeedia"
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        run(sys.executable, SOURCE / "datasets" / "foldoc.py", "-o", work)
        sources: list[list[object]] = [
            [wiki / "articles.tar.xz", "--links", wiki / "links-train.tsv"],
            [work / "articles.jsonl", "--links", work / "links.tsv"],
        ]
        long, short = (compare(besteffort, source, work, arguments.seeds) for source in sources)
    rows = [[f"`{name}`", *a, *b] for name, a, b in zip(SETTINGS, long, short, strict=True)]
    print_table(["Setting", "Wikispeedia", "Seconds", "FOLDOC", "Seconds"], rows)


if __name__ == "__main__":
    main()
