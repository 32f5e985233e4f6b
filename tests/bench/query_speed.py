"""Typed search: its quality beside BM25's, its training time, and its queries a second."""

import json
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from harness import PEERS, Bench, print_ratios, print_table, ratio_row, run

TIMED_QUERIES = 10_000


@dataclass
class Collection:
    name: str
    folder: Path
    documents: Path
    bar: float
    building: list[object] = field(default_factory=list)
    training: list[object] = field(default_factory=list)


def list_collections(bench: Bench) -> list[Collection]:
    data, wiki = bench.data("queries"), bench.data("wikispeedia")

    def beir(name: str, folder: str, bar: float) -> Collection:
        return Collection(name, data / folder, data / folder / "corpus.jsonl.gz", bar)

    judged = beir("NFCorpus, on its training judgements", "nfcorpus", 0.43)
    judged.training = ["--queries", judged.folder / "queries.jsonl"]
    judged.training += ["--qrels", judged.folder / "qrels" / "train.tsv"]
    links: list[object] = ["--links", wiki / "links-train.tsv"]
    return [
        beir("Cranfield", "cranfield", 0.44),
        beir("CISI", "cisi", 0.405),
        beir("NFCorpus", "nfcorpus", 0.35),
        judged,
        Collection("Wikispeedia", data / "wikispeedia", wiki / "articles.tar.xz", 0.79, links),
    ]


def measure_quality(bench: Bench, one: Collection, corpus: Path, model: Path) -> list[str]:
    test = ["--queries", one.folder / "queries.jsonl", "--qrels", one.folder / "qrels" / "test.tsv"]
    seconds, results = [], []
    for seed in bench.seeds():
        options = ["--variant", "search", "--seed", seed, *one.training]
        seconds.append(bench.run("ssi train", corpus, *options, "-o", model).wall_seconds)
        results.append(json.loads(bench.run("ssi eval", model, corpus, *test).output))
    ours = [result["ndcg10"] for result in results]
    spread, bm25 = f"{min(ours):.3f} to {max(ours):.3f}", f"{results[0]['bm25']['ndcg10']:.3f}"
    return [one.name, f"{median(ours):.3f}", spread, bm25, str(one.bar), f"{median(seconds):.1f}"]


def time_queries(
    bench: Bench, one: Collection, corpus: Path, model: Path, python: str | None
) -> list[tuple[float, float]]:
    """Queries a second in each round: ours as a whole process, and the peer's once loaded."""
    index, queries = bench.work / "index", bench.work / "queries"
    lines = (one.folder / "queries.jsonl").read_text(encoding="utf-8").splitlines()
    texts = islice(cycle(json.loads(line)["text"] for line in lines), TIMED_QUERIES)
    queries.write_text("\n".join(texts), encoding="utf-8")
    bench.run("ssi index", model, corpus, "-o", index)
    search = [bench.build / "besteffort", "ssi", "search", model, corpus, "--index", index]
    rates = []
    for _ in bench.seeds():
        ours = run(*search, "--queries", queries, "--threads", 1).wall_seconds
        peer = run(python, PEERS / "bm25s_search.py", one.documents, queries) if python else None
        rates.append((TIMED_QUERIES / ours, TIMED_QUERIES / peer["seconds"] if peer else 0))
    return rates


def compare_training(bench: Bench, one: Collection, corpus: Path, model: Path) -> list[str]:
    """One round, as the release takes a minute."""
    release, old = bench.arguments.release.resolve(), bench.work / "old"
    run(release, "corpus", "build", one.documents, *one.building, "-o", old)
    before = run(release, "ssi", "train", old, "-o", model).wall_seconds
    now = bench.run("ssi train", corpus, "--variant", "search", "-o", model).wall_seconds
    return ratio_row("Time to train, over the release's `ssi train`", "at most 0.1", [now / before])


def measure(bench: Bench) -> None:
    corpus, model = bench.work / "corpus", bench.work / "model"
    python = bench.python("bm25s, Stemmer")
    quality, speeds, ratios = [], [], []
    for one in list_collections(bench):
        bench.run("corpus build", one.documents, *one.building, "-o", corpus)
        quality.append(measure_quality(bench, one, corpus, model))
        if one.training:
            continue
        rates = time_queries(bench, one, corpus, model, python)
        medians = (median(side) for side in zip(*rates, strict=True))
        speeds.append([one.name, *(f"{rate:,.0f}" if rate else "" for rate in medians)])
        if python:
            ratios.append(ratio_row(f"{one.name}, against bm25s", "1", [a / b for a, b in rates]))
    if bench.arguments.release:
        ratios.append(compare_training(bench, one, corpus, model))
    print_table(["nDCG@10", "search", "Range", "BM25", "Bar", "Seconds to train"], quality)
    print_table(["Queries a second, on one thread", "search", "bm25s"], speeds)
    if ratios:
        print_ratios(ratios)
