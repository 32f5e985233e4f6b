"""The templates against Hogwild loops, LIBMF, gensim and scikit-learn, all on 2 threads."""

import math
from pathlib import Path
from statistics import correlation, median

import template_inputs
from harness import PEERS, Bench, Run, print_ratios, print_table, ratio_row, run

MF_EPOCHS, SVM_EPOCHS, KMEANS_EPOCHS = 5, 10, 30
MODES = {"lockstep": "default mode", "relaxed": "relaxed"}


def race(
    bench: Bench, name: str, epochs: int, files: list[Path], quality: str
) -> list[dict[str, Run]]:
    rounds = []
    for seed in bench.seeds():
        one = {
            "hogwild": run(
                "env", "OMP_NUM_THREADS=2", bench.program("hogwild"), name, epochs, seed, *files
            )
        }
        for mode in MODES:
            one[mode] = bench.template(
                name, *files, "--epochs", epochs, "--seed", seed, "--threads", 2, "--mode", mode
            )
        rounds.append(one)
    print_ratios(
        [
            ratio_row(
                f"{name}, {what}, against Hogwild",
                "0.8",
                [r[mode].rate / r["hogwild"].rate for r in rounds],
            )
            for mode, what in MODES.items()
        ]
    )
    rows = [
        [
            which,
            *(f"{median(r[which][key] for r in rounds):.4f}" for key in ("train_seconds", quality)),
            f"{max(r[which].peak_bytes for r in rounds) / 1e6:.0f}",
        ]
        for which in rounds[0]
    ]
    print_table([name, "Seconds", quality, "Peak MB"], rows)
    return rounds


def measure_libmf(bench: Bench, program: Path, files: list[Path]) -> None:
    """LIBMF prints no times, so an epoch is what further epochs add to its whole process."""
    more, whole, epoch = 20, [], []
    for _ in bench.seeds():
        short, long = (
            run(
                program, "-k", 64, "-s", 2, "-t", epochs, "--quiet", files[0], bench.work / "model"
            ).wall_seconds
            for epochs in (MF_EPOCHS, MF_EPOCHS + more)
        )
        ours = bench.template("mf", *files, "--epochs", MF_EPOCHS, "--threads", 2)
        whole.append(short / ours.wall_seconds)
        epoch.append((long - short) / more / (ours["train_seconds"] / MF_EPOCHS))
    print_ratios(
        [
            ratio_row("mf against LIBMF, whole process", "", whole),
            ratio_row("  an epoch", "", epoch),
        ]
    )


def measure_mf(bench: Bench) -> None:
    files = template_inputs.ratings(bench)
    race(bench, "mf", MF_EPOCHS, files, "rmse")
    if bench.arguments.libmf:
        measure_libmf(bench, bench.arguments.libmf.resolve(), files)
    else:
        print("Skipped LIBMF: give --libmf.")
    real = [bench.data("ratings") / name for name in ("train.tsv", "test.tsv")]
    errors = [bench.template("mf", *real, "--seed", seed)["rmse"] for seed in bench.seeds()]
    print(f"\nRMSE on MovieLens 100K: {median(errors):.4f}, and {max(errors):.4f} at worst.")
    print("The bar is 0.925.")


def measure_svm(bench: Bench) -> None:
    race(bench, "svm", SVM_EPOCHS, [template_inputs.paragraphs(bench)], "accuracy")
    print("\nThe bar for accuracy is Hogwild's less 0.3.")


def ranks(values: list[float]) -> list[float]:
    return [sum((other < value) + (other == value) / 2 for other in values) for value in values]


def word_similarity(vectors_path: Path, pairs_path: Path) -> float:
    """Spearman's correlation between cosines and people's judgements."""
    lines = pairs_path.read_text().lower().splitlines()
    pairs = [line.split("\t") for line in lines if not line.startswith("#")]
    wanted = {word for pair in pairs for word in pair[:2]}
    with vectors_path.open() as file:
        rows = (line.partition(" ") for line in file)
        vectors = {
            word: [float(x) for x in rest.split()] for word, _, rest in rows if word in wanted
        }
    known = [
        (vectors[a], vectors[b], float(score))
        for a, b, score in pairs
        if a in vectors and b in vectors
    ]
    cosines = [
        sum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)
        for a, b, _ in known
    ]
    return correlation(ranks(cosines), ranks([score for _, _, score in known]))


def measure_skipgram(bench: Bench) -> None:
    """One round takes minutes, nearly all of them gensim's."""
    text, pairs = template_inputs.text(bench), bench.data("words") / "wordsim353.tsv"
    python, vectors, rows, ratios = bench.python("gensim"), bench.work / "vectors", [], []
    for seed in bench.seeds():
        ours = bench.template("skipgram", text, "--threads", 2, "--seed", seed)
        rows.append(
            [
                "skipgram",
                f"{ours.wall_seconds:.1f}",
                f"{word_similarity(bench.template_output, pairs):.3f}",
            ]
        )
        if python:
            theirs = run(python, PEERS / "gensim_skipgram.py", text, vectors, seed)
            rows.append(
                ["gensim", f"{theirs.wall_seconds:.1f}", f"{word_similarity(vectors, pairs):.3f}"]
            )
            ratios.append(theirs.wall_seconds / ours.wall_seconds)
    print_table(["Whole process", "Seconds", "WordSim-353"], rows)
    if ratios:
        print_ratios([ratio_row("skipgram against gensim", "3", ratios)])


def measure_kmeans(bench: Bench) -> None:
    if not (python := bench.python("sklearn")):
        return
    rows = []
    tasks = [
        ("dense", template_inputs.images(bench), 10),
        ("dense", template_inputs.images(bench), 100),
        ("sparse", template_inputs.paragraphs(bench), 20),
    ]
    for form, data, clusters in tasks:
        exact, dropping, losses = [], [], []
        for seed in bench.seeds():
            theirs = run(
                python, PEERS / "sklearn_kmeans.py", data, clusters, form, KMEANS_EPOCHS, seed
            )
            options = [data, clusters, "--epochs", KMEANS_EPOCHS, "--threads", 2, "--seed", seed]
            exact.append(bench.template("kmeans", *options, "--drop-settled", 0).rate / theirs.rate)
            ours = bench.template("kmeans", *options)
            dropping.append(
                (ours["iterations"] + ours["dropped"]) / ours["train_seconds"] / theirs.rate
            )
            losses.append(ours["loss"] / theirs["loss"])
        rows += [
            ratio_row(f"kmeans, {form}, K = {clusters}, against Lloyd", "1", dropping),
            ratio_row("  with nothing dropped", "", exact),
            ratio_row("  the default's loss", "", losses),
        ]
    print_ratios(rows)
