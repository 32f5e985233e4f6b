"""Search at the paper's size: building, training, the files' sizes and a query's time."""

import random
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from harness import SOURCE, Bench, MissingDataError, Run, print_ratios, print_table, ratio_row, run

PAPER_DOCUMENTS, QUERIES, TOP = 1_863_574, 40, 10
# So many that no rounding could keep one of the best ten out of them.
DEEP = 2000


def make_once(bench: Bench, name: str, make: Callable[[Path], Run]) -> Path:
    """These take minutes each, so --large keeps them from one run to the next."""
    path: Path = (bench.arguments.large or bench.shared) / name
    if not path.exists():
        done = make(path)
        size = path.stat().st_size / 1e9
        print(f"{name}: {size:.2f} GB in {done.wall_seconds:.0f} s,", end=" ")
        print(f"with a peak of {done.peak_bytes / 1e9:.1f} GB", flush=True)
    return path


def build_large(bench: Bench, program: Path, name: str, documents: int = PAPER_DOCUMENTS) -> Path:
    def build(corpus: Path) -> Run:
        python, links = bench.python("numpy"), bench.work / "links.tsv"
        if not python:
            raise MissingDataError("NumPy")
        links.touch()
        text = [python, SOURCE / "datasets/synthetic.py", "--documents", documents]
        steps = [text, [program, "corpus", "build", "-", "-o", corpus]]
        commands = (shlex.join(map(str, [*step, "--links", links])) for step in steps)
        return run("sh", "-c", " | ".join(commands))

    return make_once(bench, f"{name}.corpus", build)


@dataclass
class Engine:
    program: Path
    corpus: Path
    model: Path
    index: Path

    @property
    def search(self) -> list[object]:
        return [self.program, "ssi", "search", self.model, self.corpus, "--index", self.index]

    def best(self, queries: Path, top: int) -> list[set[str]]:
        """The ten best titles for each query, out of a search for `top`."""
        lines = run(*self.search, "--queries", queries, "--top", top).output.splitlines()
        titles = [line.split("\t")[2] for line in lines]
        return [set(titles[first : first + TOP]) for first in range(0, len(titles), top)]

    def seconds_a_query(self, queries: list[str]) -> float:
        """Each is sent when the one before has been answered. The first is not timed."""
        words, seconds = [*map(str, self.search), "--top", str(TOP)], []
        with subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as search:
            assert search.stdin and search.stdout
            for query in queries:
                start = time.perf_counter()
                print(query, file=search.stdin, flush=True)
                if not all(search.stdout.readline() for _ in range(TOP)):
                    sys.exit("the search gave no answer")
                seconds.append(time.perf_counter() - start)
        return median(seconds[1:])


def index_model(bench: Bench, program: Path, name: str, corpus: Path, model: Path) -> Engine:
    index = make_once(
        bench, f"{name}.index", lambda path: run(program, "ssi", "index", model, corpus, "-o", path)
    )
    return Engine(program, corpus, model, index)


def build_engine(bench: Bench, program: Path, name: str) -> Engine:
    corpus = build_large(bench, program, name)
    train = [program, "ssi", "train", corpus, "--time-limit", 40]
    model = make_once(bench, f"{name}.model", lambda path: run(*train, "-o", path))
    return index_model(bench, program, name, corpus, model)


def draw_queries() -> list[str]:
    """Four of datasets/synthetic.py's words, from very common to rare."""
    draws = random.Random(1)

    def spell(word: int) -> str:
        return "".join(chr(ord("a") + word // 26**place % 26) for place in range(5))

    return [
        " ".join(spell(int(30_000 ** draws.uniform(0.3, 1))) for _ in range(4))
        for _ in range(QUERIES)
    ]


def share_in_common(found: list[set[str]], exact: list[set[str]]) -> str:
    return f"{100 * mean(len(a & b) / TOP for a, b in zip(found, exact, strict=True)):.1f}%"


def compare_with_release(bench: Bench, ours: Engine, queries: Path) -> None:
    old = build_engine(bench, bench.arguments.release.resolve(), "release")
    again = index_model(bench, ours.program, "again", old.corpus, old.model)
    texts, rows = queries.read_text().splitlines(), []
    for what, engine in {"A query, with the defaults": ours, "On its model": again}.items():
        ratios = [old.seconds_a_query(texts) / engine.seconds_a_query(texts) for _ in bench.seeds()]
        rows.append(ratio_row(f"{what}, against the release", "2.5", ratios))
    for what, now, before in ("corpus", ours.corpus, old.corpus), ("index", ours.index, old.index):
        growth = now.stat().st_size / before.stat().st_size
        rows.append(ratio_row(f"Size of the {what}, over the release's", "at most 1.5", [growth]))
    print_ratios(rows)
    shared = share_in_common(again.best(queries, TOP), old.best(queries, TOP))
    print(f"\nOn the release's model, {shared} of the top ten are those of its exact scan.")


def measure(bench: Bench) -> None:
    ours = build_engine(bench, bench.build / "besteffort", "ours")
    texts, queries = draw_queries(), bench.work / "queries"
    queries.write_text("\n".join(texts))
    seconds = median(ours.seconds_a_query(texts) for _ in bench.seeds())
    whole = median(run(*ours.search, texts[0]).wall_seconds for _ in bench.seeds())
    shared = share_in_common(ours.best(queries, TOP), ours.best(queries, DEEP))
    print_table(
        ["A query, ms", "A whole process for one, ms", f"Top ten shared with the top {DEEP}'s"],
        [[f"{1000 * seconds:.1f}", f"{1000 * whole:.0f}", shared]],
    )
    if bench.arguments.release:
        compare_with_release(bench, ours, queries)


def measure_basic(bench: Bench) -> None:
    program, basic = bench.build / "besteffort", ["--variant", "basic", "--epochs", 10]
    tenth = build_large(bench, program, "tenth", PAPER_DOCUMENTS // 10)
    corpora, ratios = (tenth, build_large(bench, program, "ours")), []
    for _ in bench.seeds():
        small, large = (bench.run("ssi train", c, *basic, "-o", bench.work / "m") for c in corpora)
        ratios.append(small.rate / large.rate)
    print_ratios([ratio_row("Time a triple, against a tenth of the size", "at most 1.5", ratios)])
