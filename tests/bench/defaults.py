"""Shows what dropping and 16 bits cost SSI's basic in accuracy, on long documents and short ones.

This is how the defaults are chosen. It validates on a share of the training links, never on
Wikispeedia's test links.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean, stdev

from harness import DATA, SOURCE, Run, print_table, run

DROPPING = [
    "--drop-read 0",
    *(f"--drop-read {threshold}" for threshold in (0.01, 0.02, 0.025, 0.03, 0.04)),
    "--drop-read 0.01 --drop-write 0.06",
    "--drop-read 0.02 --drop-write 0.06",
    "--drop-read 0.02 --drop-settled 1",
]
PRECISION = [
    "--epochs 20",
    *(f"--epochs 20 --dim {dimensions}" for dimensions in (8, 32)),
    *(f"--epochs 5 --rate {rate}" for rate in (0.002, 0.15)),
    "--epochs 2 --drop-read 0",
    "--epochs 2 --dim 800",
]

Trainer = Callable[[str], list[Run]]  # Gives a run for each seed.


def make_trainer(besteffort: Path, source: list[object], work: Path, seeds: int) -> Trainer:
    corpus, valid = work / "corpus", work / "valid.tsv"
    run(besteffort, "corpus", "build", *source, "-o", work / "all")
    run(besteffort, "corpus", "split", work / "all", "--seed", 7, "--held-out", valid, "-o", corpus)
    train = [besteffort, "ssi", "train", corpus, "--variant", "basic", "--valid-links", valid]
    return lambda setting: [
        run(*train, *setting.split(), "--seed", seed, "--json", "-o", work / "model")
        for seed in range(1, seeds + 1)
    ]


def compare_dropping(train: Trainer) -> list[str]:
    """For each setting, its accuracy after 40 epochs and its seconds, as means over the seeds."""
    results = [
        [mean(one[key] for one in runs) for key in ("accuracy", "train_seconds")]
        for runs in map(train, DROPPING)
    ]
    return [f"{a:.2f} ({a - results[0][0]:+.2f}), {seconds:.1f} s" for a, seconds in results]


def compare_precision(train: Trainer) -> list[str]:
    """For each setting, the mean accuracy at 32 bits, its deviation, and what 16 bits add."""
    cells = []
    for setting in PRECISION:
        wide, narrow = (train(f"{setting} --precision {bits}") for bits in (32, 16))
        scores = [one["accuracy"] for one in wide]
        gain = mean(one["accuracy"] for one in narrow) - mean(scores)
        remark = ", saturated" if any(one["saturated"] for one in narrow) else ""
        cells.append(f"{mean(scores):.2f} ± {stdev(scores):.2f}: {gain:+.2f}{remark}")
        print(setting, cells[-1], file=sys.stderr)
    return cells


def list_sources(data: Path, work: Path) -> dict[str, list[object]]:
    wiki, gensim, scripts = data / "wikispeedia", data / "gensim", SOURCE / "datasets"
    pickle, titles = gensim / "wiki_bow.mm.metadata.cpickle", work / "titles"
    run(sys.executable, scripts / "foldoc.py", "-o", work)
    run(sys.executable, scripts / "gensim_titles.py", pickle, "-o", titles)
    matrix = gensim / "wiki_tfidf.mm.gz"
    return {
        "Wikispeedia": [wiki / "articles.tar.xz", "--links", wiki / "links-train.tsv"],
        "FOLDOC": [work / "articles.jsonl", "--links", work / "links.tsv"],
        "Wikivoyage, 661 words": [matrix, "--titles", titles, "--links", gensim / "links.tsv"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("option", choices=["dropping", "precision"])
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of data sets")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    besteffort = arguments.build.resolve() / "besteffort"
    settings, compare = {
        "dropping": (DROPPING, compare_dropping),
        "precision": (PRECISION, compare_precision),
    }[arguments.option]
    with tempfile.TemporaryDirectory() as folder:
        columns = {
            name: compare(make_trainer(besteffort, source, Path(folder), arguments.seeds))
            for name, source in list_sources(arguments.data, Path(folder)).items()
        }
    rows = [[f"`{name}`", *cells] for name, *cells in zip(settings, *columns.values(), strict=True)]
    print_table(["Setting", *columns], rows)


if __name__ == "__main__":
    main()
