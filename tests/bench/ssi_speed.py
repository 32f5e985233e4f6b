"""SSI on Wikispeedia against textbook loops and StarSpace, and corpus building against gensim."""

import csv
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

import starspace
from harness import PEERS, Bench, Round, Run, print_ratios, print_table, ratio_row, run

TARGET, HIGHER_TARGET = 93.5, 94.5
TO_TARGET, TO_BOTH = (f"--target-accuracy {target}" for target in (TARGET, HIGHER_TARGET))
WHOLE_FLOATS = f"{TO_TARGET} --drop-read 0 --precision 32"
SHORT = "--epochs 6"
SETTINGS = {
    "kernels": f"{WHOLE_FLOATS} --mode sequential",
    "floats, 1 thread": f"{WHOLE_FLOATS} --threads 1",
    "floats": f"{TO_BOTH} --drop-read 0 --precision 32 --threads 2",
    "whole": f"{TO_BOTH} --drop-read 0 --threads 2",
    "default": f"{TO_BOTH} --threads 2",
    "process": f"{TO_TARGET} --threads 2",
    "1 thread": f"{SHORT} --threads 1",
    "2 threads": f"{SHORT} --threads 2",
    "8 threads": f"{SHORT} --threads 8",
    "8 owners": f"{SHORT} --threads 8 --owners 8",
    "openmp": f"{SHORT} --threads 2 --backend openmp",
    "relaxed 2": f"{SHORT} --threads 2 --mode relaxed",
    "relaxed 8": f"{SHORT} --threads 8 --mode relaxed",
    "most memory": "--threads 2 --drop-read 0 --precision 32 --patience 3 --epochs 1",
}
# The rate and the deviation of the starting weights: the usual ones, and our defaults.
TEXTBOOKS = {"textbook": (0.1, 0.02), "tuned textbook": (0.07, 200**-0.5)}


def train(program: Path, corpus: Path, valid: Path, *options: object) -> Run:
    """The result has a `curve`, as that of the textbook loops does."""
    log, model = corpus.with_name("log.csv"), corpus.with_name("model")
    basic = [program, "ssi", "train", corpus, "--variant", "basic", "--valid-links", valid]
    done = run(*basic, *options, "--log", log, "--json", "-o", model)
    rows = csv.DictReader(log.read_text().splitlines())
    curve = [[float(row["train_seconds"]), float(row["accuracy"])] for row in rows]
    done.output = json.dumps(json.loads(done.output) | {"curve": curve})
    return done


def reaching(done: Run, target: float) -> tuple[float, float]:
    """The epochs and the seconds that training took to a target; infinite if it never got there."""
    for epoch, (seconds, accuracy) in enumerate(json.loads(done.output)["curve"], 1):
        if accuracy >= target:
            return epoch, seconds
    return math.inf, math.inf


def measure_round(bench: Bench, data: Path, gensim: str | None, seed: int) -> Round:
    besteffort, work, valid = bench.build / "besteffort", bench.work, data / "links-test.tsv"
    corpus, source = work / "corpus", [work / "articles", "--links", data / "links-train.tsv"]
    runs = {"build": run(besteffort, "corpus", "build", *source, "--threads", 2, "-o", corpus)}
    if gensim:
        runs["gensim"] = run(gensim, PEERS / "gensim_corpus.py", source[0])
    for name, options in SETTINGS.items():
        if name == "floats":  # Next to the runs that matter most.
            for which, start in TEXTBOOKS.items():
                textbook = bench.program("textbook_ssi")
                runs[which] = run(textbook, corpus, valid, seed, HIGHER_TARGET, *start)
        runs[name] = train(besteffort, corpus, valid, *options.split(), "--seed", seed)
    for name in [*TEXTBOOKS, *(name for name in SETTINGS if "--target" in SETTINGS[name])]:
        if math.isinf(reaching(runs[name], TARGET)[0]):
            sys.exit(f"{name} never reached {TARGET}% with seed {seed}")
    return runs


def report_bars(rounds: list[Round]) -> None:
    def row(what: str, bar: str, ratio: Callable[[Round], float]) -> list[str]:
        ratios = [ratio(one) for one in rounds]
        reached = [value for value in ratios if 0 < value < math.inf]
        if len(reached) < len(ratios):
            what += f" (reached in {len(reached)} rounds)"
        return ratio_row(what, bar, reached or [math.nan])

    def faster(a: str, b: str) -> Callable[[Round], float]:
        return lambda r: r[a].rate / r[b].rate

    def sooner(ours: str, than: str, target: float) -> Callable[[Round], float]:
        return lambda r: reaching(r[than], target)[1] / reaching(r[ours], target)[1]

    def sooner_in_all(than: str) -> Callable[[Round], float]:
        return lambda r: reaching(r[than], TARGET)[1] / r["process"].wall_seconds

    same_start = "  textbook given our rate and start"
    rows = []
    for target, bar in ((TARGET, "15"), (HIGHER_TARGET, "")):
        rows += [
            row(f"Training time to {target}%", bar, sooner("default", "textbook", target)),
            row(same_start, "", sooner("default", "tuned textbook", target)),
            row("  and nothing dropped", "", sooner("whole", "tuned textbook", target)),
            row("  and at 32 bits", "", sooner("floats", "tuned textbook", target)),
        ]
    rows += [
        row(f"Our whole process, to {TARGET}%", "5", sooner_in_all("textbook")),
        row(same_start, "", sooner_in_all("tuned textbook")),
        row("Triples a second, nothing dropped", "3.5", faster("whole", "textbook")),
        row(same_start, "", faster("whole", "tuned textbook")),
        row("Lockstep, 2 threads against 1", "1.7", faster("2 threads", "1 thread")),
        row("  at 32 bits with nothing dropped", "", faster("floats", "floats, 1 thread")),
        row("Slow-down on 8 threads", "at most 1.5", faster("2 threads", "8 threads")),
        row("  forced to 8 owners", "", faster("2 threads", "8 owners")),
        row("  in the relaxed mode", "", faster("relaxed 2", "relaxed 8")),
        row("OpenMP against oneTBB", "", faster("openmp", "2 threads")),
        row("Relaxed against lockstep", "", faster("relaxed 2", "2 threads")),
    ]
    if "gensim" in rounds[0]:
        what = "corpus build against gensim"
        rows.append(row(what, "10", lambda r: r["gensim"]["seconds"] / r["build"].wall_seconds))
    print_ratios(rows)


def report_contributions(rounds: list[Round]) -> None:
    steps = {
        "textbook": "Textbook loops, 1 thread",
        "tuned textbook": "With our rate and start",
        "kernels": "Our kernels, sequential",
        "floats, 1 thread": "Lockstep's batches, 1 thread",
        "floats": "Lockstep, 2 threads",
        "whole": "At 16 bits",
        "default": "And dropping light words",
    }
    rows = []
    for name, what in steps.items():
        pairs = [(one[name], one["textbook"]) for one in rounds]
        rows.append(
            [
                what,
                f"{median(reaching(ours, TARGET)[0] for ours, _ in pairs):g}",
                f"{median(reaching(ours, TARGET)[1] for ours, _ in pairs):.2f}",
                f"{median(ours.rate for ours, _ in pairs):,.0f}",
                f"{median(ours.rate / base.rate for ours, base in pairs):.1f}x",
                f"{median(reaching(b, TARGET)[1] / reaching(a, TARGET)[1] for a, b in pairs):.1f}x",
            ]
        )
    print_table(["To 93.5%", "Epochs", "Seconds", "Triples/s", "In rate", "In time"], rows)


def report_memory(rounds: list[Round], work: Path) -> None:
    allowed = (work / "corpus").stat().st_size + 3 * (work / "model").stat().st_size
    default, most = (max(r[name].peak_bytes for r in rounds) for name in ("default", "most memory"))
    print(
        f"\nPeak memory: {default / 1e6:.0f} MB, and {most / 1e6:.0f} MB with patience and nothing"
        f" dropped. The corpus and three models are {allowed / 1e6:.0f} MB."
    )


def report_starspace(program: Path, build: Path, data: Path, work: Path, repeats: int) -> None:
    besteffort, corpus = build / "besteffort", work / "corpus"
    run(besteffort, "corpus", "export", corpus, "-o", work / "exported")
    starspace.write_input(work / "exported", work / "starspace.txt")
    valid, options = data / "links-test.tsv", ["--drop-read", 0, "--epochs", 2]
    rows = []
    for threads in (1, 2):
        pairs = [
            (
                starspace.triples_a_second(program, work / "starspace.txt", threads),
                train(besteffort, corpus, valid, *options, "--threads", threads).rate,
            )
            for _ in range(repeats)
        ]
        theirs, ratio = median(a for a, _ in pairs), median(b / a for a, b in pairs)
        rows.append([str(threads), f"{theirs:,.0f}", f"{ratio:.1f}x"])
    print_table(["Threads", "StarSpace, triples/s", "Ours, nothing dropped"], rows)


def measure(bench: Bench) -> None:
    build, work, data = bench.build, bench.work, bench.data("wikispeedia")
    gensim = bench.python("gensim")
    (work / "articles").mkdir()
    run("tar", "xf", data / "articles.tar.xz", "-C", work / "articles")
    run("sync")
    rounds = [measure_round(bench, data, gensim, seed) for seed in bench.seeds()]
    report_bars(rounds)
    report_contributions(rounds)
    report_memory(rounds, work)
    if bench.arguments.starspace:
        report_starspace(bench.arguments.starspace.resolve(), build, data, work, len(rounds))
    else:
        print("Skipped StarSpace: give --starspace.")


def measure_against_release(bench: Bench) -> None:
    """All defaults on 2 threads, on a corpus that the release builds, so that both can read it."""
    if not bench.arguments.release:
        print("Skipped: give --release.")
        return
    release, data = bench.arguments.release.resolve(), bench.data("wikispeedia")
    corpus, valid = bench.work / "corpus", data / "links-test.tsv"
    source = [data / "articles.tar.xz", "--links", data / "links-train.tsv"]
    run(release, "corpus", "build", *source, "-o", corpus)
    rounds = []
    for seed in bench.seeds():
        runs = {
            name: train(program, corpus, valid, "--threads", 2, "--seed", seed)
            for name, program in (("release", release), ("ours", bench.build / "besteffort"))
        }
        # A target that one epoch passes, since only the speed is wanted.
        start = TEXTBOOKS["tuned textbook"]
        runs["textbook"] = run(bench.program("textbook_ssi"), corpus, valid, seed, 1, *start)
        rounds.append(runs)
    print_ratios(
        [
            ratio_row(what, bar, [one["ours"].rate / one[other].rate for one in rounds])
            for what, bar, other in (
                ("Triples a second, against the release", "1.5", "release"),
                ("  against the textbook loops, which drop nothing", "", "textbook"),
            )
        ]
    )
    ours, theirs = (mean(one[name]["accuracy"] for one in rounds) for name in ("ours", "release"))
    print(f"\nIt ends at {ours:.2f}%, and the release at {theirs:.2f}%. The bar is 0.3 points.")
