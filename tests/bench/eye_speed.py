"""The eye detector: its speed against OpenCV's, and what it finds in ordinary photographs."""

import json
from pathlib import Path
from statistics import mean, median

from harness import PEERS, SOURCE, Bench, Round, print_ratios, print_table, ratio_row, run

# Haar's scale step and least face, and the bar. A face is 2.5 times as wide as its eyes are apart.
CASCADES = [("1.1", 35, "2"), ("1.3", 35, ""), ("1.1", 70, "")]


def train(bench: Bench, seed: int) -> Path:
    yale, model = bench.data("yale"), bench.work / f"{seed}.model"
    faces = [yale / "images", "--eyes", yale / "eyes-train.tsv"]
    bench.run("eyes train", *faces, "--seed", seed, "-o", model)
    return model


def measure_speed(bench: Bench, model: Path, name: str, images: list[Path]) -> None:
    python = bench.python("cv2")
    rounds: list[Round] = []
    for _ in bench.seeds():
        rounds.append({"ours": bench.run("eyes detect", model, *images, "--threads", 1)})
        for step, least, _ in CASCADES if python else ():
            peer = run(python, PEERS / "opencv_eyes.py", step, least, *images)
            rounds[-1][f"{step} {least}"] = peer
    rate = median(len(images) / one["ours"]["compute_seconds"] for one in rounds)
    print(f"\nOne thread searches {rate:.0f} images a second of {name}.")
    if python:
        rows = [
            ratio_row(
                f"Against Haar cascades, scale step {step}, faces from {least} pixels",
                bar,
                [r[f"{step} {least}"]["seconds"] / r["ours"]["compute_seconds"] for r in rounds],
            )
            for step, least, bar in CASCADES
        ]
        print_ratios(rows)


def count_false_alarms(bench: Bench, model: Path, scenes: Path) -> int:
    images = json.loads(bench.run("eyes detect", model, scenes).output)["images"]
    return sum(bool(image["eyes"]) for image in images)


def measure_photographs(bench: Bench, models: list[Path]) -> None:
    portraits, scenes = bench.data("faces/lfw"), bench.data("faces/no-face")
    sets = {"upright": (portraits, "97")}
    if python := bench.python("PIL"):
        given = [portraits, "--eyes", portraits / "eyes.tsv", "--scenes", scenes]
        run(python, SOURCE / "datasets" / "vary_faces.py", *given, "-o", bench.work)
        for name, bar in {"turned": "92", "half": "75", "groups": ""}.items():
            sets[name] = bench.work / name, bar
    results = []
    for name, (folder, bar) in sets.items():
        faces = [folder, "--eyes", folder / "eyes.tsv"]
        found = [bench.run("eyes eval", model, *faces)["within_25"] for model in models]
        results.append((f"within_25, {name}", found, bar))
    alarms = [float(count_false_alarms(bench, model, scenes)) for model in models]
    results.append(("Images with false alarms", alarms, "3 at most"))
    rows = [
        [what, f"{mean(values):.1f}", f"{min(values):.1f} to {max(values):.1f}", bar]
        for what, values, bar in results
    ]
    print_table(["Trained on Yale", "Mean", "Range", "Bar"], rows)


def measure(bench: Bench) -> None:
    models = [train(bench, seed) for seed in bench.seeds()]
    for name, folder, pattern in ("Yale", "yale/images", "subject*"), ("LFW", "faces/lfw", "*.jpg"):
        measure_speed(bench, models[0], name, sorted(bench.data(folder).glob(pattern))[::4])
    measure_photographs(bench, models)
