"""Re-ranking: whole processes on MPEG-7's matrix, the steps on each device, and 70,000 items."""

import json
import subprocess
import sys
from array import array
from pathlib import Path
from statistics import median

from harness import SOURCE, Bench, Round, print_ratios, print_table, ratio_row, run

ITEMS = 1400
UDLF_METHODS = {"rlsim": ("RLSIM", "16"), "contextual": ("CONTEXTRR", "8")}
UDLF_CONFIG = """UDL_TASK = UDL
UDL_METHOD = {method}
SIZE_DATASET = 1400
INPUT_FILE_FORMAT = MATRIX
INPUT_MATRIX_TYPE = DIST
INPUT_FILE = {work}/matrix.txt
INPUT_FILE_LIST = {data}/list.txt
INPUT_FILE_CLASSES = {data}/classes.txt
OUTPUT_FILE = TRUE
OUTPUT_FILE_FORMAT = RK
OUTPUT_RK_FORMAT = NUM
OUTPUT_FILE_PATH = {work}/udlf
OUTPUT_LOG_FILE_PATH = {work}/log.txt
EFFICIENCY_EVAL = TRUE
EFFECTIVENESS_EVAL = TRUE
"""


def write_text_matrix(npy: Path, path: Path) -> None:
    values = array("f", npy.read_bytes()[-4 * ITEMS * ITEMS :])
    rows = (values[start : start + ITEMS] for start in range(0, len(values), ITEMS))
    path.write_text("".join(" ".join(f"{value:.9f}" for value in row) + "\n" for row in rows))


def measure(bench: Bench) -> None:
    data, work, udlf = bench.data("mpeg7"), bench.work, bench.arguments.udlf
    matrix = work / "matrix.txt"
    write_text_matrix(data / "idsc.npy", matrix)
    files = ["--names", data / "list.txt", "--classes", data / "classes.txt", "-o", work / "lists"]
    ours = [matrix, *files, "--threads", 2, "--device", "cpu", "--method"]
    rounds: list[Round] = []
    for _ in bench.seeds():
        one = {"racy": bench.run("rerank", *ours, "contextual", "--votes", "racy")}
        for method in ("contextual", "rlsim", "spaces"):
            one[method] = bench.run("rerank", *ours, method)
            serial = [bench.program("textbook_rerank"), method, ITEMS, matrix, work / "serial"]
            one[f"serial {method}"] = run(*serial)
            if udlf and method in UDLF_METHODS:
                config = UDLF_CONFIG.format(method=UDLF_METHODS[method][0], work=work, data=data)
                (work / "config.ini").write_text(config)
                one[f"UDLF {method}"] = run(udlf.resolve(), work / "config.ini")
        rounds.append(one)
    rows = []
    for name in sorted(name for name in rounds[0] if " " in name):
        peer, method = name.split()
        bar = UDLF_METHODS[method][1] if peer == "UDLF" else "6" if method == "spaces" else ""
        ratios = [one[name].wall_seconds / one[method].wall_seconds for one in rounds]
        rows.append(ratio_row(f"{method} against {peer}", bar, ratios))
    ratios = [
        one["contextual"]["compute_seconds"] / one["racy"]["compute_seconds"] for one in rounds
    ]
    print_ratios([*rows, ratio_row("Racy votes against exact", "", ratios)])
    for name in ("contextual", "racy"):
        found = [json.loads(one[name].output)["after"]["map"] for one in rounds]
        print(f"MAP, {name}: {min(found):.6f} to {max(found):.6f}")
    if not udlf:
        print("Skipped UDLF: give --udlf.")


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
    for method in ("rlsim", "contextual", "spaces"):
        one = bench.run("rerank", *files, "--input", "features", "--top", 200, "--method", method)
        p20 = [f"{json.loads(one.output)[when]['p20']:.4f}" for when in ("before", "after")]
        rows.append([method, f"{one.wall_seconds:.0f}", f"{one.peak_bytes / 1e9:.2f}", *p20])
    print_table(["70,000 images, --top 200", "Seconds", "GB", "P@20 before", "After"], rows)
