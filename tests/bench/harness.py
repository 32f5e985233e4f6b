"""What the benchmarks share: running a command under measurement, and finding the data."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

SOURCE = Path(__file__).resolve().parents[2]
PEERS = SOURCE / "tests" / "bench" / "peers"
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
            sys.exit(f"{' '.join(words)} failed:\n{errors.read() or output.read()}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output.read())


Round = dict[str, Run]


class MissingDataError(Exception):
    pass


@dataclass
class Bench:
    """What a suite is given."""

    build: Path
    work: Path
    shared: Path  # Outlasts the suite, for data that is slow to make.
    arguments: Namespace

    def data(self, name: str) -> Path:
        folder = Path(self.arguments.data, name).resolve()
        if not folder.exists():
            raise MissingDataError(folder)
        return folder

    def program(self, name: str) -> Path:
        return self.build / "tests" / "bench" / name

    def run(self, command: str, *arguments: object) -> Run:
        return run(self.build / "besteffort", *command.split(), *arguments, "--json")

    @property
    def template_output(self) -> Path:
        return self.work / "template.out"

    def template(self, name: str, *arguments: object) -> Run:
        """Its figures come from its summary, and its result goes to `template_output`."""
        program = self.build / "templates" / name
        done = run("sh", "-c", 'exec "$@" 2>&1 >"$0"', self.template_output, program, *arguments)
        facts = dict(re.findall(r"(\w+) ([-+.e\d]+),", done.output.splitlines()[-1]))
        done.output = json.dumps(facts | {"train_seconds": facts["seconds"]})
        return done

    def python(self, module: str) -> str | None:
        """An interpreter that has a peer's module."""
        ours = SOURCE / "build/python/bin/python"
        for python in filter(
            None, [self.arguments.python, sys.executable, "/usr/bin/python3", ours]
        ):
            probe = [python, "-c", f"import {module}"]
            if shutil.which(python) and not subprocess.run(probe, capture_output=True).returncode:
                return str(python)
        print(f"Skipped the peer {module}: install it, or give --python.")
        return None

    def seeds(self) -> Iterator[int]:
        for seed in range(1, self.arguments.rounds + 1):
            print(f"round {seed} of {self.arguments.rounds}", file=sys.stderr)
            yield seed


def ratio_row(what: str, bar: str, ratios: Sequence[float]) -> list[str]:
    return [what, f"{median(ratios):.2f}x", f"{min(ratios):.2f} to {max(ratios):.2f}", bar]


def print_ratios(rows: Sequence[Sequence[str]]) -> None:
    print_table(["Ratio", "Median", "Range", "Bar"], rows)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(row[i]) for row in [header, *rows]) for i in range(len(header))]
    print()
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print("| " + " | ".join(cells) + " |", flush=True)
