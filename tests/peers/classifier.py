"""Checks GLVQ's measures against scikit-learn's, and its readers against NumPy's writers."""

import csv
import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn import datasets, metrics


def besteffort(line):
    return json.loads(subprocess.check_output(["besteffort", *line.split(), "--json", "--quiet"]))


def measures():
    for classes in (2, 4):
        x, y = datasets.make_classification(
            500, 6, n_informative=4, n_classes=classes, random_state=1
        )
        np.save("data.npy", np.c_[x.round(), y])  # Rounding makes ties.
        besteffort("glvq train data.npy --prototypes 2 --epochs 2 -o model")
        ours = besteffort("glvq eval model data.npy --roc roc.csv")
        predicted = besteffort("glvq predict model data.npy --scores")
        labels, scores = np.array(predicted["labels"], int), np.array(predicted["scores"])
        assert (labels == scores.argmax(1)).all()
        assert ours["confusion"] == metrics.confusion_matrix(y, labels).tolist()
        assert abs(ours["accuracy"] - 100 * metrics.accuracy_score(y, labels)) < 1e-6
        assert abs(ours["auc"] - metrics.roc_auc_score(np.eye(classes)[y], scores)) < 1e-8
        with Path("roc.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["class"] == "1"]
        curve = metrics.roc_curve(y == 1, scores[:, 1], drop_intermediate=False)
        assert np.allclose([[float(row[key]) for row in rows] for key in ("fpr", "tpr")], curve[:2])


def formats():
    x, y = datasets.load_digits(return_X_y=True)
    x, y = x[:200, 1:-7], y[:200]
    x[0, -1] = x[0, 0] = 1  # LIBSVM's width is that of the highest index.

    def prototypes(source):
        besteffort(f"glvq train {source} --prototypes 2 --epochs 2 -o model")
        besteffort("glvq export model -o out.npy")
        return np.load("out.npy")

    np.savetxt("plain", np.c_[x, y], delimiter=",")
    expected = prototypes("plain")
    np.save("y.npy", y.astype("U3"))
    for array in (x, x.astype(">i2"), np.asfortranarray(x, "f4"), x.astype("f2").reshape(-1, 7, 8)):
        np.save("x.npy", array)
        assert (prototypes("x.npy --labels y.npy") == expected).all(), array.dtype
    for zero_based in (False, True):
        datasets.dump_svmlight_file(x, y, "sparse", zero_based=zero_based)
        assert (prototypes("sparse") == expected).all()
    Path("x").write_bytes(struct.pack(">4I", 0x803, 200, 7, 8) + x.astype("u1").tobytes())
    Path("y").write_bytes(struct.pack(">2I", 0x801, 200) + y.astype("u1").tobytes())
    assert (prototypes("x --labels y") == expected).all()


{"measures": measures, "formats": formats}[sys.argv[1]]()
