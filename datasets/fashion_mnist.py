#!/usr/bin/env python3
"""Prepare Fashion-MNIST (Xiao, Rasul and Vollgraf), from Debian's dataset-fashion-mnist.

Writes train-images.idx and test-images.idx, with the classes' names in train-labels.txt and
test-labels.txt. --all writes the two sets as one, all-images.idx and all-labels.txt.
"""

import argparse
import gzip
import struct
import sys
import zlib
from pathlib import Path

CLASSES = "top trouser pullover dress coat sandal shirt sneaker bag boot".split()  # noqa: SIM905
SIDE = 28


def read_set(folder: Path, name: str) -> tuple[bytes, bytes]:
    images = gzip.decompress((folder / f"{name}-images-idx3-ubyte.gz").read_bytes())[16:]
    labels = gzip.decompress((folder / f"{name}-labels-idx1-ubyte.gz").read_bytes())[8:]
    if not labels or len(images) != len(labels) * SIDE * SIDE or max(labels) >= len(CLASSES):
        raise ValueError(f"the images and labels of {name} do not match")
    return images, labels


def write_set(folder: Path, name: str, images: bytes, labels: bytes) -> None:
    header = struct.pack(">4I", 0x803, len(labels), SIDE, SIDE)
    (folder / f"{name}-images.idx").write_bytes(header + images)
    (folder / f"{name}-labels.txt").write_text("".join(f"{CLASSES[label]}\n" for label in labels))
    print(f"{len(labels)} images in {folder / name}-images.idx", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--all", action="store_true", help="write one set of 70,000")
    parser.add_argument(
        "--source",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        help="the folder with the four .gz files (default: %(default)s)",
    )
    arguments = parser.parse_args()
    try:
        train, test = (read_set(arguments.source, name) for name in ("train", "t10k"))
    except (OSError, ValueError, EOFError, zlib.error) as error:
        sys.exit(f"fashion_mnist.py: {error} (apt-get install dataset-fashion-mnist)")
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
        if arguments.all:
            write_set(arguments.output, "all", train[0] + test[0], train[1] + test[1])
        else:
            write_set(arguments.output, "train", *train)
            write_set(arguments.output, "test", *test)
    except OSError as error:
        sys.exit(f"fashion_mnist.py: {error}")


if __name__ == "__main__":
    main()
