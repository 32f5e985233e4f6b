"""The templates' benchmark data, made once for all the suites of a run."""

import math
import re
import sys
import tarfile
from collections import Counter
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path

from harness import SOURCE, Bench, MissingDataError, run

SHORTEST_PARAGRAPH, RAREST_WORD, IMAGES, PIXELS = 20, 5, 20_000, 784


def ratings(bench: Bench) -> list[Path]:
    files = [bench.shared / "train.tsv", bench.shared / "test.tsv"]
    if not files[1].exists():
        if not (python := bench.python("numpy")):
            raise MissingDataError("numpy")
        run(python, SOURCE / "datasets/synthetic_ratings.py", "-o", bench.shared)
    return files


def read_paragraphs(bench: Bench) -> list[tuple[bool, list[str]]]:
    """Each one's words, and whether its article is filed under history."""
    paragraphs = []
    with tarfile.open(bench.data("wikispeedia") / "articles.tar.xz", "r|xz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                text = file.read().decode(errors="replace").lower()
                subjects = re.search(r"related subjects:(.*?)\n\n", text, re.DOTALL)
                is_history = bool(subjects and "histor" in subjects[1])
                words = (re.findall(r"[^\W\d_]+", part) for part in re.split(r"\n\s*\n", text))
                paragraphs += [(is_history, one) for one in words if one]
    return paragraphs


def made_apart(path: Path, bench: Bench, write: Callable[[Bench, Path], None]) -> Path:
    """A command's peak memory would count this process's own, so a child makes the data."""
    bench.data("wikispeedia")
    if not path.exists():
        child = get_context("fork").Process(target=write, args=(bench, path))
        child.start()
        child.join()
    return path


def write_text(bench: Bench, path: Path) -> None:
    path.write_text("".join(" ".join(words) + "\n" for _, words in read_paragraphs(bench)))


def text(bench: Bench) -> Path:
    return made_apart(bench.shared / "text.txt", bench, write_text)


def paragraphs(bench: Bench) -> Path:
    return made_apart(bench.shared / "paragraphs.libsvm", bench, write_paragraphs)


def write_paragraphs(bench: Bench, path: Path) -> None:
    """TF-IDF rows of length 1."""
    rows = [
        (y, Counter(words))
        for y, words in read_paragraphs(bench)
        if len(words) >= SHORTEST_PARAGRAPH
    ]
    frequencies = Counter(word for _, counts in rows for word in counts)
    words = sorted(word for word, count in frequencies.items() if count >= RAREST_WORD)
    columns = {
        word: (i + 1, 1 + math.log(len(rows) / frequencies[word])) for i, word in enumerate(words)
    }
    with path.open("w") as file:
        for is_history, counts in rows:
            entries = sorted(
                (columns[w][0], n * columns[w][1]) for w, n in counts.items() if w in columns
            )
            length = math.hypot(*(value for _, value in entries))
            print(
                1 if is_history else -1, *(f"{i}:{v / length:.5f}" for i, v in entries), file=file
            )


def images(bench: Bench) -> Path:
    path = bench.shared / "images.libsvm"
    if path.exists():
        return path
    if not Path("/usr/share/datasets/fashion-mnist").exists():
        raise MissingDataError("dataset-fashion-mnist")
    run(sys.executable, SOURCE / "datasets/fashion_mnist.py", "-o", bench.work)
    pixels = (bench.work / "train-images.idx").read_bytes()[16 : 16 + IMAGES * PIXELS]
    with path.open("w") as file:
        for start in range(0, len(pixels), PIXELS):
            image = enumerate(pixels[start : start + PIXELS], 1)
            print(0, " ".join(f"{i}:{value}" for i, value in image if value), file=file)
    return path
