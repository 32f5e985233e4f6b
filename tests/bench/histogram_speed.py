"""Texture maps and colour histograms: against peers, and the papers' tables on each device."""

import json
import os
import random
import struct
import subprocess
from pathlib import Path
from statistics import median

from harness import PEERS, Bench, Run, print_ratios, print_table, ratio_row, run

FIVE = "asm,contrast,correlation,homogeneity,entropy"


def write_pnm(path: Path, side: int, channels: int, rows: list[bytes]) -> Path:
    """Repeats the rows both ways to fill a square."""
    wide = [(row * (side * channels // len(row) + 1))[: side * channels] for row in rows]
    with path.open("wb") as file:
        file.write(f"P{5 if channels == 1 else 6} {side} {side} 255\n".encode())
        file.writelines(wide[y % len(wide)] for y in range(side))
    return path


def photograph(bench: Bench, name: str) -> list[bytes]:
    """The rows of one of the two grey pictures of 512 x 512."""
    dump = [bench.build / "tests" / "cli" / "dump_image", bench.data("texture") / name]
    pixels = subprocess.check_output(dump).split(b"\n", 1)[1]
    return [pixels[start : start + 512] for start in range(0, len(pixels), 512)]


def color_photograph(bench: Bench) -> list[bytes]:
    grass, brick = photograph(bench, "grass.png"), photograph(bench, "brick.png")
    channels = zip(brick, grass, reversed(brick), strict=True)
    return [
        bytes(value for pixel in zip(*rows, strict=True) for value in pixel) for rows in channels
    ]


def maps(bench: Bench, image: Path, *options: object, features: str = FIVE) -> Run:
    shared = ["--offset", "1,0", "--features", features, "-o", os.devnull]
    return bench.run("texture", image, *shared, *options)


def colors(bench: Bench, images: Path, *options: object) -> Run:
    return bench.run("features color", images, "-o", bench.work / "colors.npy", *options)


def measure(bench: Bench) -> None:
    work, grass = bench.work, photograph(bench, "grass.png")
    small, large = (write_pnm(work / f"{side}.pgm", side, 1, grass) for side in (512, 2048))
    noise = random.Random(1)
    pictures = {
        "photograph": color_photograph(bench),
        "noise": [noise.randbytes(3 * 8192) for _ in range(64)],
        "flat": [b"\x80"],
    }
    files = {
        name: write_pnm(work / f"{name}.ppm", 8192, 3, rows) for name, rows in pictures.items()
    }
    xarray, opencv = bench.python("xrspatial, PIL"), bench.python("cv2, PIL")
    one = ["--threads", 1, "--device", "cpu"]
    ratios: dict[tuple[str, str], list[float]] = {}
    rates: dict[str, list[float]] = {}

    def rate(name: str, pixels: int, ours: Run) -> float:
        rates.setdefault(name, []).append(pixels / ours["compute_seconds"])
        return rates[name][-1]

    def against(what: str, bar: str, ours: float, python: str | None, *peer: object) -> None:
        if python:
            theirs = run(python, PEERS / "histograms.py", *peer)["rate"]
            rates.setdefault(f"{what}: the peer", []).append(theirs)
            ratios.setdefault((what, bar), []).append(ours / theirs)

    for _ in bench.seeds():
        for levels, bar in ((32, "40"), (256, "2500")):
            what = f"Five features, {levels} levels"
            ours = rate(what, 512**2, maps(bench, small, "--window", 15, "--levels", levels, *one))
            against(f"{what}, against xarray-spatial", bar, ours, xarray, "xarray", small, levels)
        three = maps(
            bench, small, "--window", 15, *one, features="contrast,homogeneity,correlation"
        )
        ours = rate("Three features", 512**2, three)
        against("Three features, against box filters", "1", ours, opencv, "boxes", small)
        counted = {
            k: rate(f"Colour, {k}", 8192**2, colors(bench, v, *one)) for k, v in files.items()
        }
        ours = counted["photograph"]
        against("Colour, against calcHist", "5", ours, opencv, "colors", files["photograph"])
        ratios.setdefault(("Colour, flat against noisy", "1"), []).append(
            counted["flat"] / counted["noise"]
        )
        alone, both = (maps(bench, large, "--window", 15, "--threads", n) for n in (1, 2))
        ratios.setdefault(("Maps, 2 threads against 1", "1.8"), []).append(
            alone["compute_seconds"] / both["compute_seconds"]
        )
    print_ratios([ratio_row(*key, values) for key, values in ratios.items()])
    print_table(["", "Mpixel/s"], [[k, f"{median(v) / 1e6:.4g}"] for k, v in rates.items()])


def milliseconds(runs: list[Run]) -> str:
    compute, transfer = (
        1000 * median(one[key] for one in runs) for key in ("compute_seconds", "transfer_seconds")
    )
    return f"{compute:.1f} + {transfer:.1f}" if transfer else f"{compute:.1f}"


def measure_devices(bench: Bench) -> None:
    """Start-up is left out of the cells, and given once."""
    work, grass, rounds = bench.work, photograph(bench, "grass.png"), range(bench.arguments.rounds)
    devices = json.loads(bench.run("info").output)["devices"]
    places = {"CPU": ["--device", "cpu"]}
    if "opencl:0" in devices:
        places["OpenCL"] = ["--device", "opencl"]
        probe = maps(bench, write_pnm(work / "probe.pgm", 16, 1, grass), *places["OpenCL"])
        print(f"{json.loads(probe.output)['device']}; start-up {probe['startup_seconds']:.2f} s")
    side = bench.arguments.side
    cases = [(side, window, 32) for window in (4, 8, 16, 32, 64, 128, 256)]
    cases += [(side, 8, levels) for levels in (16, 64, 128, 256)]
    cases += [(other, 8, 32) for other in (128, 512, 2048, 8192) if side != other <= 16 * side]
    rows = []
    for size, window, levels in cases:
        image, cells = write_pnm(work / "grey.pgm", size, 1, grass), []
        for place, storage in [("CPU", ""), ("OpenCL", "dense"), ("OpenCL", "sparse")]:
            os.environ["BESTEFFORT_MATRIX"] = storage
            applies = place in places and (storage != "sparse" or window < 16)
            options = ["--window", window, "--levels", levels, *places.get(place, [])]
            cells += [
                milliseconds([maps(bench, image, *options) for _ in rounds]) if applies else ""
            ]
        rows.append([f"{size}", f"{window}", f"{levels}", *cells])
    del os.environ["BESTEFFORT_MATRIX"]
    header = ["Side", "Window", "Levels", "CPU, ms", "Dense + transfer", "Sparse + transfer"]
    print_table(header, rows)

    picture, rows = color_photograph(bench), []
    (work / "many").mkdir()
    for number in range(2000):
        write_pnm(work / "many" / f"{number}.ppm", 64, 3, picture[number % 448 :][:64])
    inputs = {f"{n} x {n}": write_pnm(work / f"{n}.ppm", n, 3, picture) for n in (128, 1024, 8192)}
    for name, path in (inputs | {"2,000 of 64 x 64": work / "many"}).items():
        for kind in ("color", "texture", "gradient"):
            command, paths = f"features {kind}", [path, "-o", work / "features.npy"]
            timed = (
                [bench.run(command, *paths, *where) for _ in rounds] for where in places.values()
            )
            rows.append([name, kind, *map(milliseconds, timed)])
    print_table(["Images", "Histogram", *(f"{place}, ms" for place in places)], rows)


def write_tiff(path: Path, side: int, rows: list[bytes]) -> None:
    """Uncompressed, with a strip for each row."""
    starts = range(8, 8 + side * side, side)
    tags = {256: side, 257: side, 258: 8, 259: 1, 262: 1, 277: 1, 278: 1}
    entries = [(tag, 4, 1, value) for tag, value in tags.items()]
    entries += [(273, 4, side, starts.stop), (279, 4, side, starts.stop + 4 * side)]
    with path.open("wb") as file:
        file.write(struct.pack("<2sHI", b"II", 42, starts.stop + 8 * side))
        file.writelines((rows[y % 512] * (side // 512 + 1))[:side] for y in range(side))
        file.write(struct.pack(f"<{2 * side}IH", *starts, *[side] * side, len(entries)))
        file.writelines(struct.pack("<HHII", *entry) for entry in sorted(entries))
        file.write(bytes(4))


def measure_large(bench: Bench) -> None:
    write_tiff(bench.work / "scene.tif", 20000, photograph(bench, "grass.png"))
    options = ["--window", 15, "--offset", "1,0", "--features", FIVE, "-o", bench.work / "maps.tif"]
    one = bench.run("texture", bench.work / "scene.tif", *options)
    seconds = [f"{value:.0f}" for value in (one.wall_seconds, one["compute_seconds"])]
    row = ["Five features, window 15", *seconds, f"{one.peak_bytes / 1e9:.2f}"]
    print_table(["20,000 x 20,000 TIFF", "Seconds", "Computing", "GB"], [row])
