"""What a device leaves to the host and to the bus, which bounds what any GPU could gain."""

import random
import struct
from statistics import median

from harness import Bench, print_ratios, print_table, ratio_row
from histogram_speed import FIVE, photograph, write_pnm

SIDE, ITEMS, COLUMNS, TOP = 2048, 15_000, 784, 200


def measure(bench: Bench) -> None:
    if "opencl:0" not in bench.run("info").output:
        print("Skipped: there is no OpenCL device.")
        return
    image = write_pnm(bench.work / "grey.pgm", SIDE, 1, photograph(bench, "grass.png"))
    features = bench.work / "features.idx"
    header = struct.pack(">4BII", 0, 0, 8, 2, ITEMS, COLUMNS)
    features.write_bytes(header + random.Random(1).randbytes(ITEMS * COLUMNS))
    maps = ["--window", 15, "--offset", "1,0", "--features", FIVE, "-o", bench.work / "maps.npy"]
    # Each has the bytes of its input and output. Features, lists and distances have four a value.
    jobs: dict[str, tuple[list[object], int]] = {
        "texture": ([image, *maps], SIDE * SIDE * (1 + 5 * 4)),
        "rerank": (
            [features, "--input", "features", "--top", TOP, "-o", bench.work / "lists.npy"],
            4 * ITEMS * (COLUMNS + 2 * TOP),
        ),
    }
    ratios, rows = [], []
    for command, (options, size) in jobs.items():
        rounds = [
            [bench.run(command, *options, "--threads", 2, "--device", d) for d in ("cpu", "opencl")]
            for _ in bench.seeds()
        ]
        host = [device["host_seconds"] / cpu["compute_seconds"] for cpu, device in rounds]
        ratios.append(ratio_row(f"{command}: the host's time, over the CPU's", "at most 0.2", host))
        moved = [rounds[0][1]["transfer_bytes"] / size]
        ratios.append(
            ratio_row(f"{command}: bytes moved, over input and output", "at most 2", moved)
        )
        cells = [(0, "compute"), (1, "host"), (1, "kernel"), (1, "transfer")]
        times = (median(pair[side][f"{key}_seconds"] for pair in rounds) for side, key in cells)
        rows.append([command, *(f"{1000 * seconds:.0f}" for seconds in times)])
    print_ratios(ratios)
    print_table(["Milliseconds", "CPU", "Host", "Kernels", "Transfer"], rows)
