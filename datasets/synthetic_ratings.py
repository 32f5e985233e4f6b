#!/usr/bin/env python3
"""Write seeded ratings of MovieLens 10M's shape, as train.tsv and test.tsv, for the mf template.

A few users and items have most of the ratings. A rating is 0.5 to 5 stars: a mean, two biases, a
product of rank 8, and noise.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

USERS, ITEMS, RANK, TEST_SHARE, AT_ONCE = 69_878, 10_677, 8, 0.01, 1 << 20


def popularity(count: int, spread: float, random: np.random.Generator) -> NDArray[np.float64]:
    weights = random.lognormal(0, spread, count)
    weights /= weights.sum()
    return weights


def write_ratings(folder: Path, count: int, random: np.random.Generator) -> None:
    chances = popularity(USERS, 1.1, random), popularity(ITEMS, 1.8, random)
    biases = [random.normal(0, 0.4, size) for size in (USERS, ITEMS)]
    factors = [random.normal(0, 0.4, (size, RANK)) for size in (USERS, ITEMS)]
    for name, wanted in (("train", count), ("test", max(1, round(count * TEST_SHARE)))):
        with (folder / f"{name}.tsv").open("w") as file:
            for first in range(0, wanted, AT_ONCE):
                some = min(AT_ONCE, wanted - first)
                users, items = (random.choice(len(p), some, p=p) for p in chances)
                stars = 3.5 + biases[0][users] + biases[1][items] + random.normal(0, 0.75, some)
                stars += (factors[0][users] * factors[1][items]).sum(axis=1)
                halves = np.clip(np.round(2 * stars) / 2, 0.5, 5)
                rows = zip(users.tolist(), items.tolist(), halves.tolist(), strict=True)
                file.writelines(f"{user}\t{item}\t{rating}\n" for user, item, rating in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--ratings", type=int, default=10_000_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.ratings < 1 or arguments.seed < 0:
        parser.error("--ratings must be positive, and --seed not negative")
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
        write_ratings(arguments.output, arguments.ratings, np.random.default_rng(arguments.seed))
    except OSError as error:
        sys.exit(f"synthetic_ratings.py: {error}")


if __name__ == "__main__":
    main()
