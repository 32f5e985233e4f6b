"""How training scales: with this machine's cores, with more owners than it has, and with ranks."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from statistics import median

import template_inputs
from glvq_speed import crop
from harness import Bench, MissingDataError, Run, print_ratios, print_table, ratio_row, run
from search_speed import build_wikispeedia

OWNERS = (4, 16, 64)
SSI_PARTS = 25
# The network that the estimates assume: 10 Gbit Ethernet.
BYTES_A_SECOND, LATENCY = 1.1e9, 30e-6

Trainer = Callable[..., Run]


def command_trainers(bench: Bench, program: Path, corpus: Path) -> dict[str, Trainer]:
    commands = {
        "SSI basic": ["ssi", "train", corpus, "--variant", "basic", "--epochs", 3],
        "SSI full": [
            "ssi",
            "train",
            corpus,
            "--variant",
            "full",
            "--epochs",
            1,
            "--drop-share",
            0.85,
        ],
        "GLVQ, batch 256": [
            "glvq",
            "train",
            crop(bench, "train"),
            "--prototypes",
            64,
            "--batch",
            256,
            "--epochs",
            60,
        ],
    }

    def trainer(words: list[object]) -> Trainer:
        return lambda *options: run(program, *words, *options, "--json", "-o", bench.work / "model")

    return {name: trainer(list(words)) for name, words in commands.items()}


def template_trainers(bench: Bench) -> dict[str, Trainer]:
    commands = {
        "mf": [*template_inputs.ratings(bench), "--epochs", 2],
        "svm": [template_inputs.paragraphs(bench), "--epochs", 20],
        "skipgram": [
            template_inputs.text(bench),
            "--epochs",
            1,
            "--min-count",
            100,
            "--time-limit",
            2,
        ],
        "kmeans": [template_inputs.images(bench), 100, "--epochs", 20, "--drop-settled", 0],
    }

    def trainer(name: str, words: list[object]) -> Trainer:
        return lambda *options: bench.template(name, *words, *options)

    return {name: trainer(name, list(words)) for name, words in commands.items()}


def on_one_core(train: Trainer, owners: int) -> Run:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        return train("--threads", owners, "--owners", owners)
    finally:
        os.sched_setaffinity(0, allowed)


def measure(bench: Bench) -> None:
    """On one core, the time with many owners is the work that they would share."""
    cpus = len(os.sched_getaffinity(0))
    teams = sorted({min(1 << power, cpus) for power in range(1, cpus.bit_length() + 1)} - {1})
    corpus, _ = build_wikispeedia(bench)
    rows = []
    for name, train in (
        command_trainers(bench, bench.build / "besteffort", corpus) | template_trainers(bench)
    ).items():
        rounds = []
        for _ in bench.seeds():
            alone = on_one_core(train, 1).rate
            work = [alone / on_one_core(train, owners).rate for owners in OWNERS]
            rounds.append([train("--threads", threads).rate / alone for threads in teams] + work)
        rows.append([name, *(f"{median(column):.2f}x" for column in zip(*rounds, strict=True))])
    print_table(
        [
            "Against 1",
            *(f"Speed, {n} threads" for n in teams),
            *(f"Work, {n} owners" for n in OWNERS),
        ],
        rows,
    )
    print("\nThe bar for the work of SSI and GLVQ at 16 owners is 1.5x at most.")


def measure_against_release(bench: Bench) -> None:
    if not bench.arguments.release:
        print("Skipped: give --release.")
        return
    release, data = bench.arguments.release.resolve(), bench.data("wikispeedia")
    corpus, links = bench.work / "corpus", data / "links-train.tsv"
    run(release, "corpus", "build", data / "articles.tar.xz", "--links", links, "-o", corpus)
    now, before = (
        command_trainers(bench, p, corpus) for p in (bench.build / "besteffort", release)
    )
    rows = []
    for name in now:
        for mode in ("lockstep", "relaxed"):
            options = ("--threads", 2, "--mode", mode)
            ratios = [now[name](*options).rate / before[name](*options).rate for _ in bench.seeds()]
            rows.append(ratio_row(f"{name}, {mode}, against the release", "1", ratios))
    print_ratios(rows)


def measure_ranks(bench: Bench) -> None:
    """The estimate divides only what two ranks are seen to divide, by the largest share of the
    parts. A machine's 16 cores divide its work, grown as on one core. The network adds one
    latency, and the bytes that a rank receives."""
    launcher = shutil.which("mpirun.mpich") or shutil.which("mpirun")
    if not launcher:
        raise MissingDataError("mpirun")
    corpus, _ = build_wikispeedia(bench)
    settings = {
        "basic": "--variant basic --epochs 4",
        "basic, nothing dropped, batch 256": "--variant basic --epochs 1 --drop-read 0 --batch 256",
        "full": "--variant full --epochs 1 --drop-share 0.8",
    }
    rows = []
    for name, options in settings.items():
        command = [
            bench.build / "besteffort",
            "ssi",
            "train",
            corpus,
            *options.split(),
            "--json",
            "-o",
            bench.work / "model",
        ]

        def train(*more: object, command: list[object] = command) -> Run:
            return run(*command, *more)

        pairs = [
            [run(launcher, "-n", n, *command, "--backend", "mpi", "--threads", 1) for n in (1, 2)]
            for _ in bench.seeds()
        ]
        growth = median(
            on_one_core(train, 1).rate / on_one_core(train, 16).rate for _ in bench.seeds()
        )
        one, two = (median(p[i]["train_seconds"] / p[i]["batches"] for p in pairs) for i in (0, 1))
        shared, size = min(one, (one - two) / (1 - 13 / SSI_PARTS)), pairs[0][1]["bytes_per_batch"]
        estimates = [
            one
            / (
                (one - shared * (1 - parts / SSI_PARTS)) * scale
                + LATENCY
                + size * (1 - 1 / n) / BYTES_A_SECOND
            )
            for scale in (1, max(growth, 1) / 16)
            for n, parts in ((8, 4), (25, 1))
        ]
        rows.append(
            [
                name,
                f"{size:,.0f}",
                f"{1000 * one:.2f}",
                *(f"{x:.1f}x" for x in (one / two, *estimates)),
            ]
        )
    machines = [f"{n} x {cores} cores, estimated" for cores in (1, 16) for n in (8, 25)]
    print_table(["", "Bytes a batch", "ms a batch", "2 ranks", *machines], rows)
