"""SSI's `full`: its speed against the release, its memory, and what 16 bits cost it."""

import json
from pathlib import Path
from statistics import mean

from harness import Bench, MissingDataError, Run, print_ratios, print_table, ratio_row, run
from large_search import build_large
from search_speed import build_linked_corpora, build_wikispeedia

LINKS_A_GROUP, LARGE_SECONDS = 512, 10


def need_release(bench: Bench) -> Path:
    if not bench.arguments.release:
        raise MissingDataError("--release")
    return Path(bench.arguments.release).resolve()


def train(program: Path, corpus: Path, model: Path, *options: object) -> Run:
    return run(program, "ssi", "train", corpus, "--threads", 2, *options, "--json", "-o", model)


def memory_share(done: Run, corpus: Path, model: Path) -> float:
    return done.peak_bytes / (corpus.stat().st_size + 3 * model.stat().st_size)


def memory_row(shares: list[float]) -> list[str]:
    return ratio_row("Peak memory, over the corpus and three models", "at most 1", shares)


def measure(bench: Bench) -> None:
    """Each program has all its defaults, on the corpus that it builds."""
    release, ours, model = need_release(bench), bench.build / "besteffort", bench.work / "model"
    data, old = bench.data("wikispeedia"), bench.work / "old"
    source = [data / "articles.tar.xz", "--links", data / "links-train.tsv"]
    run(release, "corpus", "build", *source, "-o", old)
    corpus, test = build_wikispeedia(bench)
    speeds, shares, rows = [], [], []
    for seed in bench.seeds():
        before, now = (
            train(*one, model, "--seed", seed) for one in ((release, old), (ours, corpus))
        )
        speeds.append(before.wall_seconds / now.wall_seconds)
        shares.append(memory_share(now, corpus, model))
        quality = bench.run("ssi eval", model, corpus, "--links", test)["map"]
        cells = [f"{one.wall_seconds:.1f} s, {one['epochs']:.0f} epochs" for one in (before, now)]
        rows.append([str(seed), *cells, f"{quality:.4f}"])
    print_ratios(
        [ratio_row("The whole process, against the release", "3", speeds), memory_row(shares)]
    )
    print_table(["Seed", "The release", "Ours", "Our MAP; the bar is 0.385"], rows)


def measure_large(bench: Bench) -> None:
    release, ours, model = need_release(bench), bench.build / "besteffort", bench.work / "model"
    old, corpus = build_large(bench, release, "release"), build_large(bench, ours, "ours")
    options = ["--variant", "full", "--time-limit", LARGE_SECONDS]
    speeds, shares, rows = [], [], []
    for seed in bench.seeds():
        before, now = (train(*one, model, *options) for one in ((release, old), (ours, corpus)))
        speeds.append(now.rate / before.rate)
        shares.append(memory_share(now, corpus, model))
        cells = [f"{LINKS_A_GROUP * r.rate:,.0f}, {r.peak_bytes / 1e9:.2f}" for r in (before, now)]
        rows.append([str(seed), *cells])
    print_ratios(
        [ratio_row("Links a second, against the release", "2", speeds), memory_row(shares)]
    )
    print_table(["Links a second, peak GB", "The release", "Ours"], rows)


def measure_precision(bench: Bench) -> None:
    """The MAP is on the validation links, so that no test link helps to choose the default."""
    ours, model, rows = bench.build / "besteffort", bench.work / "model", []
    for name, (corpus, _) in build_linked_corpora(bench).items():
        maps: dict[int, list[float]] = {32: [], 16: []}
        for seed in bench.seeds():
            for bits, found in maps.items():
                train(ours, corpus, model, "--variant", "full", "--precision", bits, "--seed", seed)
                facts = json.loads(bench.run("info", model).output)
                found.append(facts["training"]["validation_map"])
        rows.append(
            [name, *(f"{mean(m):.4f} ({min(m):.4f} to {max(m):.4f})" for m in maps.values())]
        )
    print_table(["MAP of full", "32 bits", "16 bits"], rows)
