"""The peer of `corpus build`: gensim's Dictionary and TfidfModel on a folder of text files.

Tokenises once, keeps everything in memory and writes nothing, all of which favours it.
Prints its seconds, without the time to import gensim.
"""

import json
import sys
import time
from pathlib import Path

from gensim.corpora import Dictionary  # type: ignore[import-not-found]
from gensim.models import TfidfModel  # type: ignore[import-not-found]
from gensim.utils import tokenize  # type: ignore[import-not-found]


def main() -> None:
    start = time.perf_counter()
    dictionary = Dictionary(prune_at=None)
    counts = []
    for path in sorted(Path(sys.argv[1]).rglob("*.txt")):
        words = tokenize(path.read_text(encoding="utf-8", errors="replace"), lowercase=True)
        counts.append(dictionary.doc2bow([w for w in words if len(w) > 1], allow_update=True))
    old_ids = dict(dictionary.token2id)
    dictionary.filter_extremes(no_below=1, no_above=1, keep_n=30000)
    new_ids = {old_ids[word]: number for word, number in dictionary.token2id.items()}
    model = TfidfModel(dictionary=dictionary)
    entries = sum(len(model[[(new_ids[i], n) for i, n in bag if i in new_ids]]) for bag in counts)
    print(json.dumps({"seconds": time.perf_counter() - start, "entries": entries}))


if __name__ == "__main__":
    main()
