"""From a dump to a search engine: quality, reading dumps, and the paper's size."""

import bz2
import json
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from harness import SOURCE, Bench, Run, print_ratios, print_table, ratio_row, run

PAPER_DOCUMENTS, DIMENSIONS = 1_863_574, 200
GREEK = "sample-pages-articles.xml.bz2"
ENGLISH = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def build_wikispeedia(bench: Bench) -> tuple[Path, Path]:
    data, corpus = bench.data("wikispeedia"), bench.work / "wikispeedia"
    links = ["--links", data / "links-train.tsv"]
    bench.run("corpus build", data / "articles.tar.xz", *links, "-o", corpus)
    return corpus, data / "links-test.tsv"


def build_and_split(bench: Bench, name: str, *source: object) -> tuple[Path, Path]:
    whole, corpus, test = (bench.work / f"{name}{end}" for end in (".all", "", ".tsv"))
    bench.run("corpus build", *source, "-o", whole)
    bench.run("corpus split", whole, "--share", 0.1, "--seed", 7, "-o", corpus, "--held-out", test)
    return corpus, test


def titles_found(bench: Bench, model: Path, corpus: Path) -> float:
    bench.run("corpus export", corpus, "-o", bench.work / "exported")
    titles = bench.work / "exported" / "titles.txt"
    hits = json.loads(bench.run("ssi search", model, corpus, "--queries", titles).output)["results"]
    found = sum(hit["query"] == hit["title"] for hit in hits)
    return 100 * float(found) / len(titles.read_text().splitlines())


def measure_quality(bench: Bench) -> None:
    model, foldoc = bench.work / "model", bench.work / "dictionary"
    run(sys.executable, SOURCE / "datasets" / "foldoc.py", "-o", foldoc)
    entries = [foldoc / "articles.jsonl", "--links", foldoc / "links.tsv"]
    corpora = {
        "Wikispeedia": build_wikispeedia(bench),
        "FOLDOC": build_and_split(bench, "foldoc", *entries),
        "Greek Wikivoyage": build_and_split(bench, "greek", bench.data("mediawiki") / GREEK),
    }
    rows = []
    for name, (corpus, test) in corpora.items():
        seconds, results = [], []
        for seed in bench.seeds():
            seconds.append(bench.run("ssi train", corpus, "--seed", seed, "-o", model).wall_seconds)
            results.append(json.loads(bench.run("ssi eval", model, corpus, "--links", test).output))
        rankers = [results, *([one[k] for one in results] for k in ("tfidf_popularity", "tfidf"))]
        cells = [
            f"{median(r['accuracy'] for r in some):.2f}%, {median(r['map'] for r in some):.3f}"
            for some in rankers
        ]
        found = f"{titles_found(bench, model, corpus):.1f}%"
        rows.append([name, *cells, found, f"{median(seconds):.1f}"])
    header = ["Accuracy, MAP", "full", "TF-IDF and popularity", "TF-IDF", "Titles found", "Seconds"]
    print_table(header, rows)


def repeat_dump(source: Path, copies: int, path: Path) -> Path:
    """Each copy has titles of its own, and links among them."""
    text = bz2.decompress(source.read_bytes()).decode()
    first, end = text.index("<page>"), text.rindex("</mediawiki>")
    name = r'((?:<title>|<redirect title="|\[\[)[^<>"\[\]|#:]+)(?=</title>|" />|[\]|#])'
    with bz2.open(path, "wt", encoding="utf-8") as dump:
        dump.write(text[:first])
        dump.writelines(re.sub(name, rf"\1 {copy}", text[first:end]) for copy in range(copies))
        dump.write(text[end:])
    return path


def measure_dumps(bench: Bench) -> None:
    data, work, gensim = bench.data("mediawiki"), bench.work, bench.python("gensim")
    dumps = {
        "Greek": data / GREEK,
        "English": data / ENGLISH,
        "Greek x 10": repeat_dump(data / GREEK, 10, work / "ten.xml.bz2"),
    }
    ratios: dict[tuple[str, str], list[float]] = {}
    runs: dict[str, list[Run]] = {name: [] for name in dumps}
    for _ in bench.seeds():
        for name, dump in dumps.items():
            runs[name].append(ours := bench.run("corpus build", dump, "-o", work / "corpus"))
            if gensim:
                theirs = run(gensim, "-m", "gensim.scripts.make_wiki", dump, work / "gensim")
                key = (f"{name}, against make_wiki", "8")
                ratios.setdefault(key, []).append(theirs.wall_seconds / ours.wall_seconds)
        growth = runs["Greek x 10"][-1].wall_seconds / runs["Greek"][-1].wall_seconds
        ratios.setdefault(("Time for ten times the dump", "at most 12"), []).append(growth)
    print_ratios([ratio_row(*key, values) for key, values in ratios.items()])
    rows = [
        [
            name,
            f"{some[0]['articles']:,.0f}",
            f"{some[0]['links']:,.0f}",
            f"{median(one.wall_seconds for one in some):.2f}",
        ]
        for name, some in runs.items()
    ]
    print_table(["Dump", "Articles", "Links", "Seconds"], rows)


def build_synthetic(bench: Bench, python: str, documents: int) -> tuple[Path, Run]:
    corpus, links = bench.work / f"{documents}.corpus", bench.work / "links.tsv"
    make = [python, SOURCE / "datasets/synthetic.py", "--documents", documents, "--links", links]
    build = [bench.build / "besteffort", "corpus", "build", "-", "--links", links, "-o", corpus]
    links.touch()
    return corpus, run("sh", "-c", " | ".join(shlex.join(map(str, c)) for c in (make, build)))


def seconds_a_query(command: list[object], queries: list[str]) -> float:
    """Each is sent when the one before has been answered. The first is not timed."""
    words, seconds = [*map(str, command), "--top", "1"], []
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as search:
        assert search.stdin and search.stdout
        for query in queries:
            start = time.perf_counter()
            print(query, file=search.stdin, flush=True)
            if not search.stdout.readline():
                sys.exit("the search gave no answer")
            seconds.append(time.perf_counter() - start)
    return median(seconds[1:])


def measure_large(bench: Bench) -> None:
    python, model, index = bench.python("numpy"), bench.work / "model", bench.work / "index"
    if not python:
        return
    tenth, _ = build_synthetic(bench, python, PAPER_DOCUMENTS // 10)
    corpus, built = build_synthetic(bench, python, PAPER_DOCUMENTS)
    steps, triples, asked, started = {"Generate and build the corpus": built}, [], [], []
    for _ in bench.seeds():
        basic = ["--variant", "basic", "--epochs", 10, "-o", model]
        small, large = (bench.run("ssi train", one, *basic) for one in (tenth, corpus))
        triples.append(small.rate / large.rate)
        steps["Train basic, 100,000 triples"] = large
    steps["Train both stages, limited to 40 s"] = full = bench.run(
        "ssi train", corpus, "--time-limit", 40, "-o", model
    )
    steps["Index"] = bench.run("ssi index", model, corpus, "-o", index)
    search = [bench.build / "besteffort", "ssi", "search", model, corpus, "--index", index]
    queries = [f"{letter}aaaa {letter}caaa {letter}kbaa {letter}bqaa" for letter in "abcdefghijk"]
    for _ in bench.seeds():
        bare = run(bench.program("bare_read"), index, PAPER_DOCUMENTS * DIMENSIONS)
        asked.append((seconds := seconds_a_query(search, queries)) / bare["seconds"])
        steps["Start, and answer one query"] = once = run(*search, queries[0])
        started.append(once.wall_seconds / (bare.wall_seconds - bare["seconds"]))
    print_ratios(
        [
            ratio_row("Time a triple, against a tenth of the size", "at most 1.5", triples),
            ratio_row("A query, against a bare read of the vectors", "at most 2", asked),
            ratio_row("  as a whole process, on both sides", "", started),
        ]
    )
    rows = [[k, f"{v.wall_seconds:.2f}", f"{v.peak_bytes / 1e9:.2f}"] for k, v in steps.items()]
    print_table([f"{PAPER_DOCUMENTS:,} documents", "Seconds", "Peak GB"], rows)
    sizes = (path.stat().st_size / 1e9 for path in (corpus, index))
    print("\nThe corpus has {:.1f} GB, and the index {:.1f} GB.".format(*sizes))
    print(f"basic: {large.rate:,.0f} triples a second. full: {full.rate:.0f} groups a second.")
    print(f"A query takes {1000 * seconds:.0f} ms.")
