"""Reading tables: against an earlier release, and at ten times the size."""

import random
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import Bench, Run, print_ratios, print_table, ratio_row, run

BLOCK_ROWS = 1000
draw = random.Random(1)


def reals(count: int) -> list[str]:
    return [f"{draw.gauss(0, 3):.4f}" for _ in range(count)]


# The rows of each kind, and how many make the smaller file.
KINDS: dict[str, tuple[Callable[[int], str], int]] = {
    "Decimals": (lambda n: ",".join([*reals(30), f"c{n % 5}"]), 20_000),
    "Pixels": (lambda n: ",".join(map(str, [*draw.randbytes(784), n % 10])), 2_000),
    "Quoted, narrow": (lambda n: ",".join([*reals(4), f'"class {n % 3}"']), 100_000),
    "Accents, narrow": (lambda n: ",".join([*reals(4), f"Café {n % 3}"]), 100_000),
    "Decimal commas": (lambda n: ";".join([*reals(30), "xy"[n % 2]]).replace(".", ","), 20_000),
    "Categories and gaps": (
        lambda n: ",".join([*reals(8), "1" if n % 7 else "NA", f"v{n % 9}", f"c{n % 5}"]),
        50_000,
    ),
}


def write_rows(path: Path, make_row: Callable[[int], str], rows: int) -> Path:
    block = "".join(make_row(n) + "\n" for n in range(BLOCK_ROWS))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(block for _ in range(rows // BLOCK_ROWS))
    return path


def until(message: str, *command: object) -> Run:
    """Runs a command that stops with this message as soon as it has read its table."""
    return run("sh", "-c", '"$@" 2>&1 | grep -F "$0"', message, *command)


def read(program: Path, table: Path) -> Run:
    options = ["--class-weights", "none=1", "-o", table.with_suffix(".model")]
    return until("'none' is unknown", program, "glvq", "train", table, *options)


def measure(bench: Bench) -> None:
    ours, release = bench.build / "besteffort", bench.arguments.release
    ratios, rates = [], []
    for kind, (make_row, rows) in KINDS.items():
        small = write_rows(bench.work / "small.csv", make_row, rows)
        large = write_rows(bench.work / "large.csv", make_row, 10 * rows)
        times, memory, gains, seconds = [], [], [], []
        for _ in range(bench.arguments.rounds):
            one, ten = read(ours, small), read(ours, large)
            times.append(ten.cpu_seconds / one.cpu_seconds)
            memory.append(ten.peak_bytes / one.peak_bytes)
            seconds.append(ten.cpu_seconds)
            if release and kind != "Categories and gaps":
                gains.append(read(release.resolve(), large).cpu_seconds / ten.cpu_seconds)
        ratios.append(ratio_row(f"{kind}: time at ten times the size", "at most 12", times))
        ratios.append(ratio_row(f"{kind}: memory at ten times the size", "at most 12", memory))
        if gains:
            ratios.append(ratio_row(f"{kind}: speed against the release", "0.91", gains))
        rates.append([kind, f"{large.stat().st_size / median(seconds) / 1e6:.0f}"])
    ratings = write_rows(
        bench.work / "ratings.tsv",
        lambda n: f"{draw.randrange(70_000)}\t{draw.randrange(10_000)}\t{n % 9 / 2 + 1}",
        10_000_000,
    )
    command = [bench.build / "templates" / "mf", ratings, bench.work / "absent"]
    taken = median(until("absent", *command).cpu_seconds for _ in range(bench.arguments.rounds))
    rates.append(
        [f"Ten million ratings, in {taken:.2f} s", f"{ratings.stat().st_size / taken / 1e6:.0f}"]
    )
    print_ratios(ratios)
    print_table(["Table", "MB/s"], rates)
