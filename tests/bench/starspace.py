"""Times StarSpace on our vectors, doing what `basic` does: one negative, a hinge, plain SGD."""

import random
from pathlib import Path

from harness import run

LINKS = 3000
EXTRA_EPOCHS = 4
OPTIONS = (
    "-fileFormat labelDoc -trainMode 0 -useWeight 1 -dim 200 -similarity dot -loss hinge "
    "-margin 1 -negSearchLimit 1 -maxNegSamples 1 -adagrad 0 -lr 0.1 -initRandSd 0.02"
)


def write_input(exported: Path, path: Path) -> None:
    """A line for each of a sample of links, with both documents as word:weight lists."""
    titles = (exported / "titles.txt").read_text(encoding="utf-8").splitlines()
    vectors: dict[str, list[str]] = {title: [] for title in titles}
    with (exported / "tfidf.mm").open() as matrix:
        next(matrix)
        next(matrix)
        for line in matrix:
            row, column, weight = line.split()
            vectors[titles[int(row) - 1]].append(f"w{column}:{weight}")
    links = (exported / "links.tsv").read_text(encoding="utf-8").splitlines()
    with path.open("w") as file:
        for link in random.Random(1).sample(links, LINKS):
            print("\t".join(" ".join(vectors[title]) for title in link.split("\t")), file=file)


def triples_a_second(program: Path, data: Path, threads: int) -> float:
    """From the difference of a short run and a long one, which leaves out loading and saving."""
    options = OPTIONS.split()
    files = ["-trainFile", data, "-model", data.with_suffix(".model"), "-thread", threads]
    short, long = (
        run(program, "train", *files, *options, "-epoch", epochs).wall_seconds
        for epochs in (1, 1 + EXTRA_EPOCHS)
    )
    return LINKS * EXTRA_EPOCHS / (long - short)
