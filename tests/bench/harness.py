"""What the benchmarks share: running a command under measurement, and finding the data."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("BESTEFFORT_DATA", SOURCE.parent / "shared" / "data"))


@dataclass
class Run:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str

    def __getitem__(self, key: str) -> float:
        """A number from the JSON that the command printed."""
        return float(json.loads(self.output)[key])

    @property
    def rate(self) -> float:
        return self["iterations"] / self["train_seconds"]


def run(*command: object) -> Run:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output.read())


def find_wikispeedia(data: Path) -> Path:
    folder = data / "wikispeedia"
    if not (folder / "articles.tar.xz").exists():
        sys.exit(f"{folder} is missing: docs/benchmarks.md says what it holds; --data moves it")
    return folder


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(row[i]) for row in [header, *rows]) for i in range(len(header))]
    print()
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print("| " + " | ".join(cells) + " |")
