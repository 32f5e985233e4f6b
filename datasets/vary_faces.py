#!/usr/bin/env python3
"""Makes harder sets from labelled portraits: turned, at half the size, and pasted into groups.

Each set is a folder of images with their eye list, eyes.tsv. Needs Pillow.
"""

import argparse
import csv
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter  # type: ignore[import-not-found, unused-ignore]

GROUP_COLUMNS, GROUP_ROWS, SEAT = 5, 3, 128


@dataclass
class Photograph:
    image: Image.Image
    eyes: list[complex]  # Left and right for each face, as x + iy from the image's corner.


def read(folder: Path, eye_list: Path) -> Iterator[Photograph]:
    with eye_list.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            eyes = [
                complex(float(row[f"{side}_x"]) + 0.5, float(row[f"{side}_y"]) + 0.5)
                for side in ("left", "right")
            ]
            yield Photograph(Image.open(folder / row["file"]).convert("RGB"), eyes)


def write(folder: Path, photographs: Iterable[Photograph]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "eyes.tsv").open("w") as file:
        print("file\tleft_x\tleft_y\tright_x\tright_y", file=file)
        for number, one in enumerate(photographs):
            name = f"{number:04}.jpg"
            one.image.save(folder / name, quality=90)
            places = [f"{eye.real - 0.5:.2f}\t{eye.imag - 0.5:.2f}" for eye in one.eyes]
            for left, right in zip(places[::2], places[1::2], strict=True):
                print(name, left, right, sep="\t", file=file)


def turn(one: Photograph, degrees: float) -> Photograph:
    middle = complex(*one.image.size) / 2
    rotation = complex(math.cos(math.radians(degrees)), -math.sin(math.radians(degrees)))
    image = one.image.rotate(degrees, Image.Resampling.BICUBIC)
    return Photograph(image, [middle + (eye - middle) * rotation for eye in one.eyes])


def shrink(one: Photograph, factor: float) -> Photograph:
    width, height = (round(side * factor) for side in one.image.size)
    x, y = width / one.image.width, height / one.image.height
    image = one.image.resize((width, height), Image.Resampling.LANCZOS)
    return Photograph(image, [complex(eye.real * x, eye.imag * y) for eye in one.eyes])


def seat(group: Photograph, one: Photograph, corner: complex, draws: random.Random) -> None:
    """Pastes a head with 14 to 34 pixels between its eyes, tilted by up to 20 degrees."""
    distance = 14 * (34 / 14) ** draws.random()
    one = shrink(turn(one, draws.uniform(-20, 20)), distance / abs(one.eyes[1] - one.eyes[0]))
    width, height = one.image.size
    outline = Image.new("L", (width, height))
    ImageDraw.Draw(outline).ellipse((width / 16, 0, width * 15 / 16, height), fill=255)
    x = round(corner.real + draws.random() * (SEAT - width))
    y = round(corner.imag + draws.random() * (SEAT - height))
    group.image.paste(one.image, (x, y), outline.filter(ImageFilter.GaussianBlur(2)))
    group.eyes += [eye + complex(x, y) for eye in one.eyes]


def make_groups(portraits: Sequence[Photograph], scenes: Sequence[Path]) -> Iterator[Photograph]:
    draws, size = random.Random(1), GROUP_COLUMNS * GROUP_ROWS
    for number, first in enumerate(range(0, len(portraits), size)):
        scene = Image.open(scenes[number % len(scenes)]).convert("RGB")
        group = Photograph(scene.resize((GROUP_COLUMNS * SEAT, GROUP_ROWS * SEAT)), [])
        for place, one in enumerate(portraits[first : first + size]):
            row, column = divmod(place, GROUP_COLUMNS)
            seat(group, one, complex(column, row) * SEAT, draws)
        yield group


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the portraits")
    parser.add_argument("--eyes", type=Path, required=True, help="their eye list, with a header")
    parser.add_argument("--scenes", type=Path, required=True, help="backgrounds for the groups")
    parser.add_argument("-o", "--output", type=Path, required=True, help="where the sets go")
    arguments = parser.parse_args()
    portraits, output = list(read(arguments.folder, arguments.eyes)), arguments.output
    write(output / "turned", (turn(one, degrees) for one in portraits for degrees in (30, -30)))
    write(output / "half", (shrink(one, 0.5) for one in portraits))
    write(output / "groups", make_groups(portraits, sorted(arguments.scenes.iterdir())))


if __name__ == "__main__":
    main()
