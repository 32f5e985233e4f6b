"""Small data, and the command that the package is compared with. It must be on PATH."""

import json
import subprocess
from pathlib import Path

import besteffort as be
import numpy as np
import pytest

RELEASED = Path(__file__).parents[1] / "released/0.1.0"
TOPICS = ["lava", "reef", "comet", "violin", "tensor", "glacier"]


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::besteffort.Note")


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line, *more):
    words = ["besteffort", *line.split(), *map(str, more)]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def assert_same_file(saved, expected):
    saved.save("from-python")
    assert Path("from-python").read_bytes() == Path(expected).read_bytes()


def make_samples(count=240, features=6):
    random = np.random.default_rng(1)
    y = np.arange(count) % 3
    X = random.normal(size=(count, features)) + 3 * np.eye(3, features)[y]
    return X.astype(np.float32), y


def make_documents():
    """120 texts on six topics, their titles, and links within each topic."""
    random = np.random.default_rng(1)
    words = [first + second for first in "bcdfg" for second in ["ab", "ek", "im", "op", "uz"]]
    texts = [
        " ".join([topic, *random.choice(words, 20), *(topic + x for x in random.choice(words, 10))])
        for topic in np.repeat(TOPICS, 20)
    ]
    links = [(d, d - d % 20 + (d + step) % 20) for d in range(120) for step in range(1, 5)]
    return texts, [f"Page {d:03}" for d in range(120)], links


def write_documents():
    texts, titles, links = make_documents()
    rows = [{"title": title, "text": text} for title, text in zip(titles, texts, strict=True)]
    Path("texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    Path("links.tsv").write_text("".join(f"{titles[a]}\t{titles[b]}\n" for a, b in links))


@pytest.fixture(scope="session")
def corpus():
    texts, titles, links = make_documents()
    return be.Corpus.from_texts(texts, titles=titles, links=links)


@pytest.fixture(scope="session")
def searcher(corpus):
    return be.SSI(dim=16, epochs=3).fit(corpus)
