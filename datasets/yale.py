#!/usr/bin/env python3
"""Write eye lists for your copy of the Yale faces, split by person, for `besteffort eyes`.

Writes eyes-train.tsv (people 1 to 11) and eyes-test.tsv (12 to 15). The eye centres are Philipp
Wagner's, from his facerec project (BSD licence).
"""

import argparse
import re
import sys
import urllib.request
from pathlib import Path

POSITIONS = "https://raw.githubusercontent.com/bytefish/facerec/4071e1e/m/scripts/files2.txt"
LAST_TRAINING_PERSON = 11
ROW = re.compile(r"(subject(\d\d)\.\w+)[^,;\t]*" + r"[,;\t]\s*(\d+)\s*" * 4 + "$")
Eyes = tuple[int, ...]
# The published list has one typing error.
CORRECTIONS = {("subject13.glasses", 108): 208}


def read_positions(source: Path | None) -> dict[str, Eyes]:
    if source:
        data = source.read_bytes()
    else:
        with urllib.request.urlopen(POSITIONS, timeout=30) as response:
            data = response.read()
    is_utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    positions = {}
    for number, line in enumerate(text.splitlines(), 1):
        line = line.replace('"', "").strip(" \t,;")
        if not line or line.startswith("#"):
            continue
        row = ROW.search(line)
        if not row:
            raise ValueError(f"line {number} is not FILE,X,Y,X,Y: {line[:60]!r}")
        name, eyes = row[1], [int(value) for value in row.groups()[2:]]
        eyes[2] = CORRECTIONS.get((name, eyes[2]), eyes[2])
        positions[name] = tuple(eyes)
    return positions


def find_images(folder: Path) -> dict[str, Path]:
    """By their names in the list. Copies differ in their extensions and folders."""
    images: dict[str, Path] = {}
    for path in sorted(folder.rglob("subject*")):
        name = re.sub(r"\.(gif|pgm|png|jpe?g|tiff?)$", "", path.name.lower())
        if path.is_file():  # In the original archive, one image is just subject01.gif.
            images.setdefault(name if "." in name else f"{name}.centerlight", path)
    return images


def write_lists(images: Path, positions: dict[str, Eyes], output: Path) -> None:
    found = find_images(images)
    rows: dict[str, list[str]] = {"train": [], "test": []}
    for name, eyes in positions.items():
        if name in found:
            side = "train" if int(name[7:9]) <= LAST_TRAINING_PERSON else "test"
            rows[side].append("\t".join(map(str, [found[name].relative_to(images), *eyes])))
    if not all(rows.values()):
        raise ValueError(f"{images} lacks the Yale faces, whose names are like subject01.happy")
    if missing := [name for name in positions if name not in found]:
        print(f"yale.py: skipped {len(missing)} absent images: {missing[0]}...", file=sys.stderr)
    output.mkdir(parents=True, exist_ok=True)
    for side, lines in rows.items():
        path = output / f"eyes-{side}.tsv"
        path.write_text("\n".join(["file\tleft_x\tleft_y\tright_x\tright_y", *lines, ""]))
        print(f"{len(lines)} faces in {path}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="the folder with subject01.happy and the rest")
    parser.add_argument("--positions", type=Path, help=f"a copy of {POSITIONS} (default: fetch it)")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder to write to")
    arguments = parser.parse_args()
    try:
        positions = read_positions(arguments.positions)
    except (OSError, ValueError) as error:
        hint = "" if arguments.positions else "; save it by hand, and give --positions FILE"
        sys.exit(f"yale.py: cannot read {arguments.positions or POSITIONS}: {error}{hint}")
    try:
        write_lists(arguments.images, positions, arguments.output)
    except (OSError, ValueError) as error:
        sys.exit(f"yale.py: {error}")


if __name__ == "__main__":
    main()
