"""SSI on Wikispeedia against textbook loops and StarSpace, and corpus building against gensim."""

import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

import starspace
from harness import PEERS, Bench, Round, print_ratios, print_table, ratio_row, run

TARGET = 93.5
TO_TARGET = f"--target-accuracy {TARGET}"
SETTINGS = {
    "kernels": f"{TO_TARGET} --drop-read 0 --mode sequential",
    "conventional": f"{TO_TARGET} --drop-read 0 --mode conventional --threads 2",
    "relaxed": f"{TO_TARGET} --drop-read 0 --mode relaxed --threads 2",
    "whole, 1 thread": f"{TO_TARGET} --drop-read 0 --threads 1",
    "whole": f"{TO_TARGET} --drop-read 0 --threads 2",
    "default": f"{TO_TARGET} --threads 2",
    "1 thread": "--threads 1",
    "2 threads": "--threads 2",
    "8 threads": "--threads 8",
    "8 owners": "--threads 8 --owners 8",
    "openmp": "--threads 2 --backend openmp",
    "relaxed 2": "--threads 2 --mode relaxed",
    "relaxed 8": "--threads 8 --mode relaxed",
    "most memory": "--threads 2 --drop-read 0 --patience 3 --epochs 1",
}
# The rate and the deviation of the starting weights: the usual ones, and our defaults.
TEXTBOOKS = {"textbook": (0.1, 0.02), "tuned textbook": (0.07, 200**-0.5)}


def measure_round(build: Path, data: Path, work: Path, gensim: str | None, seed: int) -> Round:
    besteffort, corpus, valid = build / "besteffort", work / "corpus", data / "links-test.tsv"
    source = [work / "articles", "--links", data / "links-train.tsv"]
    runs = {"build": run(besteffort, "corpus", "build", *source, "--threads", 2, "-o", corpus)}
    if gensim:
        runs["gensim"] = run(gensim, PEERS / "gensim_corpus.py", source[0])
    train = [besteffort, "ssi", "train", corpus, "--variant", "basic", "--valid-links", valid]
    for name, options in SETTINGS.items():
        if name == "whole":  # Next to the runs that matter most.
            for which, start in TEXTBOOKS.items():
                runs[which] = run(
                    build / "tests/bench/textbook_ssi", corpus, valid, seed, TARGET, *start
                )
        runs[name] = run(*train, *options.split(), "--seed", seed, "--json", "-o", work / "model")
    for name in [*TEXTBOOKS, *(name for name in SETTINGS if TO_TARGET in SETTINGS[name])]:
        if runs[name]["accuracy"] < TARGET:
            sys.exit(f"{name} never reached {TARGET}% with seed {seed}")
    return runs


def report_bars(rounds: list[Round]) -> None:
    def row(what: str, bar: str, ratio: Callable[[Round], float]) -> list[str]:
        return ratio_row(what, bar, [ratio(one) for one in rounds])

    def faster(a: str, b: str) -> Callable[[Round], float]:
        return lambda r: r[a].rate / r[b].rate

    def sooner(than: str) -> Callable[[Round], float]:
        return lambda r: r[than]["train_seconds"] / r["default"]["train_seconds"]

    def sooner_in_all(than: str) -> Callable[[Round], float]:
        return lambda r: r[than]["train_seconds"] / r["default"].wall_seconds

    same_start = "  textbook given our rate and start"
    rows = [
        row("Training time to 93.5%", "15", sooner("textbook")),
        row(same_start, "", sooner("tuned textbook")),
        row("The same, our whole process", "5", sooner_in_all("textbook")),
        row(same_start, "", sooner_in_all("tuned textbook")),
        row("Triples a second, nothing dropped", "3.5", faster("whole", "textbook")),
        row(same_start, "", faster("whole", "tuned textbook")),
        row("Lockstep, 2 threads against 1", "1.7", faster("2 threads", "1 thread")),
        row("  with nothing dropped", "", faster("whole", "whole, 1 thread")),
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
        "conventional": "  on 2 threads, in order",
        "relaxed": "  on 2 threads, racing",
        "whole, 1 thread": "Lockstep's batches, 1 thread",
        "whole": "Lockstep, 2 threads",
        "default": "And dropping light words",
    }
    rows = []
    for name, what in steps.items():
        pairs = [(one[name], one["textbook"]) for one in rounds]
        rows.append(
            [
                what,
                f"{median(ours['epochs'] for ours, _ in pairs):g}",
                f"{median(ours['train_seconds'] for ours, _ in pairs):.2f}",
                f"{median(ours.rate for ours, _ in pairs):,.0f}",
                f"{median(ours.rate / base.rate for ours, base in pairs):.1f}x",
                f"{median(b['train_seconds'] / a['train_seconds'] for a, b in pairs):.1f}x",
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
    train = [besteffort, "ssi", "train", corpus, "--valid-links", data / "links-test.tsv", "--json"]
    options = ["--variant", "basic", "--drop-read", 0, "--epochs", 2, "-o", work / "model"]
    rows = []
    for threads in (1, 2):
        pairs = [
            (
                starspace.triples_a_second(program, work / "starspace.txt", threads),
                run(*train, *options, "--threads", threads).rate,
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
    rounds = [measure_round(build, data, work, gensim, seed) for seed in bench.seeds()]
    report_bars(rounds)
    report_contributions(rounds)
    report_memory(rounds, work)
    if bench.arguments.starspace:
        report_starspace(bench.arguments.starspace.resolve(), build, data, work, len(rounds))
    else:
        print("Skipped StarSpace: give --starspace.")
