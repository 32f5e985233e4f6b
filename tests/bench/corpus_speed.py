"""Building a corpus: against an earlier release, and at ten times the size."""

import bz2
import csv
import html
import json
import tarfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import Bench, Run, print_table, run
from search_speed import ENGLISH, GREEK

Articles = list[tuple[str, str]]


def write_folder(articles: Articles, path: Path) -> None:
    path.mkdir()
    for title, text in articles:
        (path / f"{title}.txt").write_text(text, "utf-8")


def write_pages(articles: Articles, path: Path) -> None:
    path.mkdir()
    for title, text in articles:
        body = html.escape(text).replace("\n\n", "</p><p>")
        (path / f"{title}.html").write_text(f"<!doctype html><p>{body}</p>", "utf-8")


def write_records(articles: Articles, path: Path) -> None:
    with path.open("w") as file:
        file.writelines(
            json.dumps({"title": title, "text": text}) + "\n" for title, text in articles
        )


def write_table(articles: Articles, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("title", "text"), *articles])


def write_dump(source: Path, copies: int, path: Path) -> Path:
    text = bz2.decompress(source.read_bytes()).decode()
    first, end = text.index("<page>"), text.rindex("</mediawiki>")
    pages = (
        text[first:end].replace("</title>", f"{' x' * copy}</title>") for copy in range(copies)
    )
    path.write_text(text[:first] + "".join(pages) + text[end:], "utf-8")
    return path


# Each form's writer, and whether the release reads it.
FORMS: dict[str, tuple[Callable[[Articles, Path], None], bool]] = {
    "Text files": (write_folder, True),
    "JSON Lines": (write_records, True),
    "CSV": (write_table, False),
    "HTML files": (write_pages, False),
}


def compare(bench: Bench, name: str, small: Path, large: Path, release: Path | None) -> list[str]:
    def build(program: Path, source: Path) -> Run:
        # GNU time's own peak leaves out the memory that this process held when it forked.
        peak = bench.work / "peak"
        command = [program, "corpus", "build", source, "-o", bench.work / "corpus"]
        done = run("time", "-f", "%M", "-o", peak, *command)
        done.peak_bytes = 1024 * int(peak.read_text())
        return done

    ours = bench.build / "besteffort"
    rounds = []
    for _ in range(bench.arguments.rounds):
        one, ten = build(ours, small), build(ours, large)
        old = build(release, large) if release else ten
        rounds.append(
            (
                ten.wall_seconds,
                ten.wall_seconds / old.wall_seconds,
                ten.wall_seconds / one.wall_seconds,
                ten.peak_bytes / one.peak_bytes,
            )
        )
    seconds, slowdown, time, memory = map(median, zip(*rounds, strict=True))
    return [
        name,
        f"{seconds:.2f}",
        f"{slowdown:.2f}x" if release else "",
        f"{time:.1f}x",
        f"{memory:.1f}x",
    ]


def measure(bench: Bench) -> None:
    release = bench.arguments.release and bench.arguments.release.resolve()
    articles = []
    with tarfile.open(bench.data("wikispeedia") / "articles.tar.xz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                articles.append((Path(member.name).stem, file.read().decode()))
    rows = []
    for name, (write, is_released) in FORMS.items():
        small, large = bench.work / f"{name} 1", bench.work / f"{name} 10"
        write(articles[::10], small)
        write(articles, large)
        rows.append(compare(bench, name, small, large, release if is_released else None))
    for name, dump in {"English dump": ENGLISH, "Greek dump": GREEK}.items():
        source = bench.data("mediawiki") / dump
        small, large = (write_dump(source, n, bench.work / f"{n}.xml") for n in (1, 10))
        rows.append(compare(bench, name, small, large, release))
    header = [
        "Input",
        "Seconds",
        "Against the release (1.1)",
        "Time at ten times (12)",
        "Memory (12)",
    ]
    print_table(header, rows)
