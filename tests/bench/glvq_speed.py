"""GLVQ: speed against textbook loops and sklvq, and accuracy on tables and Yale's eyes."""

import json
import sys
from pathlib import Path
from statistics import mean, median

from harness import PEERS, SOURCE, Bench, print_ratios, print_table, ratio_row, run

SETTINGS = {
    "lockstep": "--threads 2",
    "lockstep, 1 thread": "--threads 1",
    "lockstep, 32 bits": "--threads 2 --precision 32",
    "sequential": "--mode sequential",
    "conventional": "--mode conventional --threads 2",
    "relaxed": "--mode relaxed --threads 2",
    "rescheduled": "--mode relaxed --mitigate reschedule --threads 2",
}


def crop(bench: Bench, side: str) -> Path:
    yale, table = bench.data("yale"), bench.work / f"{side}.csv"
    bench.run("eyes crop", yale / "images", "--eyes", yale / f"eyes-{side}.tsv", "-o", table)
    return table


def measure_training(bench: Bench) -> None:
    table, python = crop(bench, "train"), bench.python("sklvq")
    rounds = []
    for seed in bench.seeds():
        one = {"textbook": run(bench.program("textbook_glvq"), table, seed)}
        for name, options in SETTINGS.items():
            settings = f"{options} --prototypes 64 --epochs 40 --seed {seed}".split()
            one[name] = bench.run("glvq train", table, *settings, "-o", bench.work / "model")
        if python:
            one["sklvq"] = run(python, PEERS / "sklvq_train.py", table)
        rounds.append(one)
    rows = []
    for name in rounds[0]:
        threads = 2 if "--threads 2" in SETTINGS.get(name, "") else 1
        speed_up = median(one[name].rate / one["textbook"].rate for one in rounds)
        rate = median(one[name].rate for one in rounds)
        rows.append([name, str(threads), f"{rate:,.0f}", f"{speed_up:.2f}x"])
    print_table(["128 x 512", "Threads", "Samples/s", "Against textbook"], rows)


def measure_against_release(bench: Bench) -> None:
    """All defaults on 2 threads. The release takes AVX-512 without VNNI where the CPU has it."""
    if not bench.arguments.release:
        print("Skipped: give --release.")
        return
    table, release = crop(bench, "train"), bench.arguments.release.resolve()
    available = json.loads(bench.run("info").output)["instruction_sets"]
    sets = [name for name in available if name not in ("reference", "sse2")]

    def rate(program: Path, instruction_set: str, seed: int) -> float:
        train = ["env", f"BESTEFFORT_ISA={instruction_set}", program, "glvq", "train", table]
        options = ["--prototypes", 64, "--threads", 2, "--seed", seed, "--json"]
        return run(*train, *options, "-o", bench.work / "model").rate

    ratios: dict[str, list[float]] = {name: [] for name in sets}
    for seed in bench.seeds():
        for name in sets:
            before = rate(release, name.removesuffix("vnni"), seed)
            ratios[name].append(rate(bench.build / "besteffort", name, seed) / before)
    print_ratios(
        [
            ratio_row(f"Samples a second, {name}", "2" if "vnni" in name else "1.3", ratios[name])
            for name in sets
        ]
    )


def measure_profiling(bench: Bench) -> None:
    """Many short pairs of runs, since the cost is far under this kind of machine's noise."""
    train = [crop(bench, "train"), "--prototypes", 64, "--epochs", 8, "-o", bench.work / "model"]
    rows = []
    for name in ("lockstep", "conventional", "relaxed"):
        ratios = []
        for _ in range(30 * bench.arguments.rounds):
            plain, measured = (
                bench.run("glvq train", *train, *SETTINGS[name].split(), *extra)
                for extra in ([], ["--events", "task-clock,page-faults"])
            )
            ratios.append(plain.rate / measured.rate)
        rows.append(ratio_row(f"Time with a profile, {name}", "at most 1.03", ratios))
    print_ratios(rows)


def measure_accuracy(bench: Bench) -> None:
    digits, yale, model = bench.data("digits"), bench.data("yale"), bench.work / "model"
    tasks = {
        "Digits, 8 a class": [
            digits / "train.csv",
            "--valid",
            digits / "test.csv",
            "--prototypes",
            8,
        ],
        "Eye crops, 64 a class": [
            crop(bench, "train"),
            "--valid",
            crop(bench, "test"),
            "--prototypes",
            64,
        ],
    }
    rows = []
    for task, inputs in tasks.items():
        rows.append([task])
        for name in ("sequential", "lockstep", "relaxed"):
            options = [*inputs, *SETTINGS[name].split(), "-o", model]
            runs = [bench.run("glvq train", *options, "--seed", seed) for seed in range(1, 11)]
            found = [one["accuracy"] for one in runs]
            rows[-1].append(f"{mean(found):.2f} ({min(found):.2f} to {max(found):.2f})")
    print_table(["Mean of 10 seeds", "Sequential", "Lockstep", "Relaxed"], rows)

    results = []
    for seed in bench.seeds():
        faces = [yale / "images", "--eyes"]
        bench.run("eyes train", *faces, yale / "eyes-train.tsv", "--seed", seed, "-o", model)
        results.append(bench.run("eyes eval", model, *faces, yale / "eyes-test.tsv"))
    rows = []
    for key, bar in {"accuracy": "98.5", "within_25": "95", "within_10": "85"}.items():
        found = [one[key] for one in results]
        rows.append([key, f"{mean(found):.2f} ({min(found):.2f} to {max(found):.2f})", bar])
    print_table(["Yale, people 12 to 15", "Mean", "Bar"], rows)

    work = bench.work
    run(sys.executable, SOURCE / "datasets" / "fashion_mnist.py", "-o", work)
    train, test = (
        [work / f"{s}-images.idx", "--labels", work / f"{s}-labels.txt"] for s in ("train", "test")
    )
    trained = bench.run("glvq train", *train, "--prototypes", 64, "-o", model)
    accuracy = bench.run("glvq eval", model, *test)["accuracy"]
    print(
        f"\nFashion-MNIST, 64 a class: {accuracy:.2f}% in {trained.wall_seconds:.0f} s (bar: 87.9)"
    )


def measure_probabilities(bench: Bench) -> None:
    python = bench.python("sklearn")
    if not python:
        return
    layouts = {
        "glass": "0 11 --ignore-columns 1",
        "letter": "0 1",
        "penguins": "1 1",
        "spambase": "0 58",
        "titanic": "1 2",
    }
    peer = [python, PEERS / "sklearn_calibration.py", bench.build / "besteffort", bench.work]
    rows = []
    for name, layout in layouts.items():
        losses = run(*peer, bench.data("tables") / name, *layout.split())
        rows.append([name, *(f"{losses[key]:.3f}" for key in ("ours", "sigmoid", "isotonic"))])
    print_table(["Log loss", "Ours", "Sigmoid", "Isotonic"], rows)
