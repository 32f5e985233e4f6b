"""From a dump to a search engine: link prediction, and reading dumps."""

import bz2
import json
import re
import sys
from pathlib import Path
from statistics import median

from harness import SOURCE, Bench, Run, print_ratios, print_table, ratio_row, run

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


def build_linked_corpora(bench: Bench) -> dict[str, tuple[Path, Path]]:
    """Each corpus with its test links."""
    foldoc = bench.work / "dictionary"
    run(sys.executable, SOURCE / "datasets" / "foldoc.py", "-o", foldoc)
    entries = [foldoc / "articles.jsonl", "--links", foldoc / "links.tsv"]
    return {
        "Wikispeedia": build_wikispeedia(bench),
        "FOLDOC": build_and_split(bench, "foldoc", *entries),
        "Greek Wikivoyage": build_and_split(bench, "greek", bench.data("mediawiki") / GREEK),
    }


def measure_quality(bench: Bench) -> None:
    model, rows = bench.work / "model", []
    for name, (corpus, test) in build_linked_corpora(bench).items():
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
