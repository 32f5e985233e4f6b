"""Times bm25s on one thread, from typed text to the best ten: bm25s_search.py DOCUMENTS QUERIES.

DOCUMENTS is JSON Lines with gzip, or a tar archive of texts. QUERIES has one on each line.
"""

import gzip
import json
import sys
import tarfile
import time
from pathlib import Path

import bm25s
import Stemmer


def read_texts(path):
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as archive:
            return [archive.extractfile(one).read().decode() for one in archive if one.isfile()]
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [f"{one['title']} {one['text']}" for one in map(json.loads, lines)]


def main():
    stemmer = Stemmer.Stemmer("english")

    def tokenize(texts):
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    engine = bm25s.BM25(k1=1.5, b=0.75)
    engine.index(tokenize(read_texts(sys.argv[1])), show_progress=False)
    queries = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
    start = time.perf_counter()
    engine.retrieve(tokenize(queries), k=10, n_threads=0, show_progress=False)
    print(json.dumps({"seconds": time.perf_counter() - start}))


main()
