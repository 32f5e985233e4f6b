"""Training from Python, against the command: the same bytes, and the time from file to file."""

import sys

from harness import PEERS, SOURCE, Bench, print_ratios, ratio_row, run
from search_speed import build_wikispeedia


def measure(bench: Bench) -> None:
    if not (python := bench.python("cffi, sklearn")):
        return
    work = bench.work
    run(python, SOURCE / "src/python/assemble.py", bench.build, work)
    run(sys.executable, SOURCE / "datasets/fashion_mnist.py", "-o", work)
    jobs: dict[str, list[object]] = {
        "glvq": [work / "train-images.idx", "--labels", work / "train-labels.txt"],
        "ssi": [build_wikispeedia(bench)[0]],
    }
    theirs, ours = work / "command.model", work / "python.model"
    client = ["env", f"PYTHONPATH={work}", python, PEERS / "package_train.py"]
    whole: dict[str, list[float]] = {name: [] for name in jobs}
    loop: dict[str, list[float]] = {name: [] for name in jobs}
    for seed in bench.seeds():
        for name, data in jobs.items():
            runs = {
                theirs: [bench.build / "besteffort", name, "train", "--json"],
                ours: [*client, name],
            }
            # Whichever runs first pays for memory that the other then finds ready.
            order = list(runs)[:: 1 if seed % 2 else -1]
            done = {path: run(*runs[path], *data, "--seed", seed, "-o", path) for path in order}
            command, package = done[theirs], done[ours]
            if ours.read_bytes() != theirs.read_bytes():
                sys.exit(f"{name}: Python's model is not the command's")
            whole[name].append(package["seconds"] / command.wall_seconds)
            loop[name].append(package["train_seconds"] / command["train_seconds"])
    print_ratios(
        [
            ratio_row(f"{name}: Python's time over the command's, {what}", "1.05x", ratios[name])
            for name in jobs
            for what, ratios in [("from file to file", whole), ("in the epochs", loop)]
        ]
    )
