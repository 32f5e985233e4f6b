"""GLVQ on published tables: what relevances gain, their speed beside sklvq, and what bytes lose."""

import random
from pathlib import Path
from statistics import mean, median, stdev

from glvq_speed import crop
from harness import PEERS, Bench, print_ratios, print_table, ratio_row, run

TABLES = {
    "glass": "--ignore-columns 1",
    "letter": "--label-column 1",
    "penguins": "--label-column species",
    "segment": "--label-column 1",
    "segment-weka": "",
    "spambase": "",
    "titanic": "--label-column Survived",
}
KINDS = ["none", "diagonal", "matrix", "local"]
SEGMENT_COMMAS = 19


def add_noise(segment: Path, folder: Path) -> Path:
    """Copies the rows of `segment`, with 50 more columns of standard normal noise."""
    folder.mkdir()
    noise = random.Random(1)
    for name in ("train.csv", "test.csv"):
        lines = (segment / name).read_text().splitlines()
        (folder / name).write_text(
            "".join(
                line + "".join(f",{noise.gauss(0, 1):.4f}" for _ in range(50)) + "\n"
                for line in lines
                if line.count(",") == SEGMENT_COMMAS
            )
        )
    return folder


def list_tables(bench: Bench) -> dict[str, tuple[Path, list[str]]]:
    """Each table's folder and options."""
    tables = {name: (bench.data("tables") / name, TABLES[name].split()) for name in TABLES}
    segment, options = tables["segment"]
    tables["segment with noise"] = (add_noise(segment, bench.work / "noisy"), options)
    tables["digits"] = (bench.data("digits"), [])
    return tables


def measure_relevance(bench: Bench) -> None:
    tables, model = list_tables(bench), bench.work / "model"

    def accuracy(folder: Path, *options: object) -> float:
        bench.run("glvq train", *folder.glob("train.*"), *options, "-o", model)
        return bench.run("glvq eval", model, *folder.glob("test.*"))["accuracy"]

    seeds, rows = list(bench.seeds()), []
    for name, (folder, options) in tables.items():
        rows.append([name])
        for kind in KINDS:
            found = [accuracy(folder, *options, "--relevance", kind, "--seed", s) for s in seeds]
            rows[-1].append(f"{mean(found):.1f} ({min(found):.1f} to {max(found):.1f})")
    print_table(["Test accuracy", *KINDS], rows)

    python, (letter, options) = bench.python("sklvq"), tables["letter"]
    if not python:
        return
    train = [letter / "train.csv", *options, "--relevance", "matrix", "--threads", 2, "-o", model]
    pairs = [
        (
            run(python, PEERS / "sklvq_gmlvq.py", letter, seed),
            bench.run("glvq train", *train, "--seed", seed).wall_seconds,
        )
        for seed in seeds
    ]
    ratios = [theirs["train_seconds"] / ours for theirs, ours in pairs]
    print_ratios([ratio_row("Our whole process on letter, against sklvq's fit", "5", ratios)])
    peer = pairs[0][0]
    print(f"\nWe take {median(ours for _, ours in pairs):.2f} s.", end=" ")
    print(f"sklvq takes {peer['train_seconds']:.1f} s, and reaches {peer['accuracy']:.1f}%.")


def measure_precision(bench: Bench) -> None:
    """How the default width is chosen: by folds of the training rows, never on the test files."""
    inputs: dict[str, list[object]] = {
        name: [*folder.glob("train.*"), *options]
        for name, (folder, options) in list_tables(bench).items()
    }
    inputs["spambase, not standardised"] = [*inputs["spambase"], "--no-standardize"]
    inputs["eye crops"] = [crop(bench, "train"), "--prototypes", 64, "--epochs", 15]
    seeds, rows = list(bench.seeds()), []
    for name, arguments in inputs.items():
        train = [*arguments, "--folds", 3, "-o", bench.work / "model"]
        wide, narrow = (
            [bench.run("glvq train", *train, "--precision", bits, "--seed", s) for s in seeds]
            for bits in (32, 8)
        )
        scores = [one["cv_accuracy"] for one in wide]
        gain = mean(one["cv_accuracy"] for one in narrow) - mean(scores)
        speed = median(a.rate / b.rate for a, b in zip(narrow, wide, strict=True))
        spread = f"{mean(scores):.2f} ± {stdev(scores):.2f}"
        rows.append([name, spread, f"{gain:+.2f}", f"{speed:.1f}x"])
    print_table(["Cross-validated", "At 32 bits", "What 8 add", "Their speed"], rows)
