"""Re-ranking: whole processes on text matrices, probes, the steps on devices, and 70,000 items."""

import json
import math
import random
import subprocess
import sys
from array import array
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from harness import SOURCE, Bench, Round, Run, print_ratios, print_table, ratio_row, run

UDLF_METHODS = {"rlsim": "RLSIM", "contextual": "CONTEXTRR", "lhrr": "LHRR"}
SHAPE_BARS = {"UDLF rlsim": "16", "UDLF contextual": "8", "UDLF lhrr": "6", "serial spaces": "6"}
DIGIT_BARS = {"UDLF rlsim": "16", "UDLF contextual": "9"}
UDLF_CONFIG = """UDL_TASK = UDL
UDL_METHOD = {method}
SIZE_DATASET = {items}
INPUT_FILE_FORMAT = MATRIX
INPUT_MATRIX_TYPE = DIST
INPUT_FILE = {work}/matrix.txt
INPUT_FILE_LIST = {work}/list.txt
INPUT_FILE_CLASSES = {work}/classes.txt
OUTPUT_FILE = TRUE
OUTPUT_FILE_FORMAT = RK
OUTPUT_RK_FORMAT = NUM
OUTPUT_FILE_PATH = {work}/udlf
OUTPUT_LOG_FILE_PATH = {work}/log.txt
EFFICIENCY_EVAL = TRUE
EFFECTIVENESS_EVAL = TRUE
"""


def write_rows(path: Path, rows: Iterable[Iterable[float]], form: str) -> None:
    path.write_text("".join(" ".join(form % value for value in row) + "\n" for row in rows))


def write_classes(work: Path, classes: Sequence[str]) -> None:
    (work / "list.txt").write_text("".join(f"{i}.png\n" for i in range(len(classes))))
    (work / "classes.txt").write_text("".join(f"{i}.png:{c}\n" for i, c in enumerate(classes)))


def rerank_matrix(bench: Bench, method: str, *options: str) -> Run:
    work = bench.work
    files = ["--names", work / "list.txt", "--classes", work / "classes.txt", "-o", work / "lists"]
    settings = ["--threads", 2, "--device", "cpu", "--method", method, *options]
    return bench.run("rerank", work / "matrix.txt", *files, *settings)


def time_round(bench: Bench, items: int, methods: Sequence[str], serial: Sequence[str]) -> Round:
    work, udlf, one = bench.work, bench.arguments.udlf, {}
    for method in methods:
        one[method] = rerank_matrix(bench, method)
        if method in serial:
            loops = [bench.program("textbook_rerank"), method, items, work / "matrix.txt"]
            one[f"serial {method}"] = run(*loops, work / "serial")
        if udlf and method in UDLF_METHODS:
            config = UDLF_CONFIG.format(method=UDLF_METHODS[method], work=work, items=items)
            (work / "config.ini").write_text(config)
            one[f"UDLF {method}"] = run(udlf.resolve(), work / "config.ini")
    return one


def print_rounds(bench: Bench, rounds: Sequence[Round], bars: dict[str, str]) -> None:
    rows = []
    for name in sorted(name for name in rounds[0] if " " in name):
        peer, method = name.split()
        ratios = [one[name].wall_seconds / one[method].wall_seconds for one in rounds]
        rows.append(ratio_row(f"{method} against {peer}", bars.get(name, ""), ratios))
    print_ratios(rows)
    rows = []
    for name in (name for name in rounds[0] if " " not in name):
        found = [json.loads(one[name].output)["after"]["map"] for one in rounds]
        seconds = median(one[name].wall_seconds for one in rounds)
        span = sorted({f"{min(found):.4f}", f"{max(found):.4f}"})
        rows.append([name, f"{seconds:.3f}", " to ".join(span), bars.get(name, "")])
    print_table(["Method", "Seconds", "MAP", "Bar"], rows)
    if not bench.arguments.udlf:
        print("Skipped UDLF: give --udlf.")


def measure(bench: Bench) -> None:
    """The items are shuffled, since in their published order ties would fall within a class."""
    data = bench.data("mpeg7")
    classes = dict(line.split(":") for line in (data / "classes.txt").read_text().splitlines())
    names = (data / "list.txt").read_text().splitlines()
    items = len(names)
    values = array("f", (data / "idsc.npy").read_bytes()[-4 * items * items :])
    order = random.Random(1).sample(range(items), items)
    rows = ((values[i * items + j] for j in order) for i in order)
    write_rows(bench.work / "matrix.txt", rows, "%.9f")
    write_classes(bench.work, [classes[names[i]] for i in order])
    older = ["contextual", "rlsim", "spaces"]
    rounds = [
        time_round(bench, items, [*older, "lhrr", "reciprocal"], older)
        | {"racy": rerank_matrix(bench, "contextual", "--votes", "racy")}
        for _ in bench.seeds()
    ]
    print_rounds(bench, rounds, SHAPE_BARS | {"lhrr": "0.905", "reciprocal": "0.875"})
    ratios = [
        one["contextual"]["compute_seconds"] / one["racy"]["compute_seconds"] for one in rounds
    ]
    print_ratios([ratio_row("Racy votes against exact", "", ratios)])


def measure_probes(bench: Bench, points: Sequence[Sequence[float]], classes: Sequence[str]) -> None:
    work, rows = bench.work, []
    for name, is_probe in (("items", False), ("probes", True)):
        chosen = [i for i in range(len(points)) if (i % 9 == 0) == is_probe]
        write_rows(work / name, (points[i] for i in chosen), "%g")
        (work / f"{name}.classes").write_text("".join(f"{classes[i]}\n" for i in chosen))
    files = [work / "items", "--input", "features", "--classes", work / "items.classes"]
    files += ["--probes", work / "probes", "--probe-classes", work / "probes.classes"]
    for method in ("reciprocal", "lhrr", "rlsim", "contextual", "spaces"):
        facts = json.loads(bench.run("rerank", *files, "--method", method).output)
        before, after = facts["before"]["map"], facts["after"]["map"]
        bar = "+0.06" if method == "reciprocal" else ""
        rows.append([method, f"{before:.4f}", f"{after:.4f}", f"{after - before:+.4f}", bar])
    print_table(["Every ninth digit a probe", "MAP before", "After", "Gain", "Bar"], rows)


def measure_digits(bench: Bench) -> None:
    text = "".join((bench.data("digits") / name).read_text() for name in ("train.csv", "test.csv"))
    table = [line.split(",") for line in text.splitlines() if line[0].isdigit()]
    points, classes = [[float(cell) for cell in row[:-1]] for row in table], [r[-1] for r in table]
    rows = ((math.dist(point, other) for other in points) for point in points)
    write_rows(bench.work / "matrix.txt", rows, "%.6f")
    write_classes(bench.work, classes)
    methods = ["contextual", "rlsim", "spaces", "lhrr", "reciprocal"]
    rounds = [time_round(bench, len(points), methods, []) for _ in bench.seeds()]
    print_rounds(bench, rounds, DIGIT_BARS)
    measure_probes(bench, points, classes)


def measure_devices(bench: Bench) -> None:
    data = bench.data("mpeg7")
    probe = [str(bench.build / "besteffort"), "info", "--json"]
    devices = json.loads(subprocess.check_output(probe))["devices"]
    rows = []
    for device in (name for name in devices if name != "opencl"):
        for method in ("rlsim", "contextual", "contextual --votes racy", "spaces"):
            files = [
                data / "idsc.npy",
                "--names",
                data / "list.txt",
                "--classes",
                data / "classes.txt",
            ]
            options = [*files, "--device", device, "--method", *method.split()]
            runs = [
                json.loads(bench.run("rerank", *options).output)
                for _ in range(bench.arguments.rounds)
            ]
            seconds = [
                [r["steps"][s]["compute_seconds"] for r in runs]
                for s in ("update", "normalize", "sort")
            ]
            seconds += [
                [one[key] for one in runs] for key in ("transfer_seconds", "startup_seconds")
            ]
            cells = [f"{1000 * median(values):.1f}" for values in seconds]
            rows.append([runs[0]["device"], method, *cells, f"{runs[0]['after']['map']:.4f}"])
    header = ["Device", "Method", "Update, ms", "Normalise", "Sort", "Transfer", "Start-up", "MAP"]
    print_table(header, rows)


def measure_large(bench: Bench) -> None:
    work = bench.work
    run(sys.executable, SOURCE / "datasets" / "fashion_mnist.py", "--all", "-o", work)
    files = [work / "all-images.idx", "--classes", work / "all-labels.txt", "-o", work / "lists"]
    rows = []
    for method in ("rlsim", "contextual", "spaces", "lhrr", "reciprocal"):
        one = bench.run("rerank", *files, "--input", "features", "--top", 200, "--method", method)
        p20 = [f"{json.loads(one.output)[when]['p20']:.4f}" for when in ("before", "after")]
        rows.append([method, f"{one.wall_seconds:.0f}", f"{one.peak_bytes / 1e9:.2f}", *p20])
    print_table(["70,000 images, --top 200", "Seconds", "GB", "P@20 before", "After"], rows)
