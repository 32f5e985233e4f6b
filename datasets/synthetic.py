#!/usr/bin/env python3
"""Write a seeded corpus of any size, for tests of scale: JSON Lines on standard output, and links.

A document has about 400 distinct words, drawn by Zipf's law from a million, and a few of its
topic's own. It links to others of its topic. The default size is that of the paper's Wikipedia.

    synthetic.py --links links.tsv | besteffort corpus build - --links links.tsv -o large.corpus
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WORDS, LETTERS, TOPIC_WORDS, DOCUMENTS_A_TOPIC = 1_000_000, 5, 40, 200
TOKENS, TOPIC_TOKENS, LINKS_A_DOCUMENT, AT_ONCE = 530, 24, 13, 4096


def spell_words() -> NDArray[np.bytes_]:
    """Each ends in a space."""
    letters = np.full((WORDS, LETTERS + 1), ord(" "), np.uint8)
    letters[:, :LETTERS] = ord("a") + np.arange(WORDS)[:, None] // 26 ** np.arange(LETTERS) % 26
    return letters.view(f"S{LETTERS + 1}").ravel()


def write_links(path: Path, documents: int, topics: int, random: np.random.Generator) -> None:
    with path.open("w") as file:
        for first in range(0, documents, AT_ONCE):
            sources = np.arange(first, min(first + AT_ONCE, documents)).repeat(LINKS_A_DOCUMENT)
            places = (documents // topics * random.random(len(sources)) ** 2).astype(np.int64)
            targets = sources % topics + topics * places
            pairs = zip(sources.tolist(), targets.tolist(), strict=True)
            file.writelines(f"d{a}\td{b}\n" for a, b in dict.fromkeys(pairs) if a != b)


def write_documents(documents: int, topics: int, random: np.random.Generator) -> None:
    spellings = spell_words()
    own_words = random.integers(1000, 30000, (topics, TOPIC_WORDS))
    for first in range(0, documents, AT_ONCE):
        numbers = np.arange(first, min(first + AT_ONCE, documents))
        # A logarithm that is uniform makes a word's chance fall as 1 / its rank.
        logarithms = random.random((len(numbers), TOKENS), np.float32) * np.float32(np.log(WORDS))
        words = np.exp(logarithms).astype(np.int32) - 1
        choices = random.integers(0, TOPIC_WORDS, (len(numbers), TOPIC_TOKENS))
        words[:, :TOPIC_TOKENS] = own_words[numbers[:, None] % topics, choices]
        texts = zip(numbers.tolist(), spellings.take(words, mode="clip"), strict=True)
        lines = (b'{"title": "d%d", "text": "%s"}\n' % (n, text.tobytes()) for n, text in texts)
        sys.stdout.buffer.write(b"".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--documents", type=int, default=1_863_574)
    parser.add_argument("--links", type=Path, required=True, help="written before the documents")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.documents < 1 or arguments.seed < 0:
        parser.error("--documents must be positive, and --seed not negative")
    random = np.random.default_rng(arguments.seed)
    topics = max(1, arguments.documents // DOCUMENTS_A_TOPIC)
    try:
        write_links(arguments.links, arguments.documents, topics, random)
        write_documents(arguments.documents, topics, random)
    except OSError as error:
        sys.exit(f"synthetic.py: {error}")


if __name__ == "__main__":
    main()
