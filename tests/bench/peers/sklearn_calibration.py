"""Log losses on a test table: of GLVQ's probabilities, and of scikit-learn's from the same scores.

The arguments are the command, a folder to work in, a folder with train.csv and test.csv, the rows
of their header, the label's column from 1, and any options for training.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss

command, work, folder, header_rows, label_column, *options = sys.argv[1:]
train, test = (Path(folder, f"{side}.csv").read_text().splitlines() for side in ("train", "test"))
start = int(header_rows)
header, lines = train[:start], np.array(train[start:] + test[start:])
labels = np.array([cells[int(label_column) - 1] for cells in csv.reader(lines)])
training, testing = np.split(np.arange(len(lines))[:, None], [len(train) - start])


def call(rows, *words):
    table = "\n".join([*header, *lines[rows[:, 0]], ""])
    words = [command, "glvq", *words, "--json", "--quiet", "--threads", "1"]
    done = subprocess.run(words, input=table, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


class Glvq(ClassifierMixin, BaseEstimator):
    """A sample is the number of its line."""

    def fit(self, rows, _labels):
        self.classes_ = np.unique(labels[rows[:, 0]])
        call(rows, "train", "-", "--label-column", label_column, *options, "-o", f"{work}/model")
        return self

    def outputs(self, rows, kind):
        found = call(rows, "predict", f"{work}/model", "-", f"--{kind}")
        return np.array(found[kind])[:, [found["classes"].index(one) for one in self.classes_]]

    def decision_function(self, X):
        scores = self.outputs(X, "scores")
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, rows):
        return self.classes_[self.outputs(rows, "scores").argmax(axis=1)]


known = training, labels[training[:, 0]]
probabilities = {"ours": Glvq().fit(*known).outputs(testing, "probabilities")}
for method in ("sigmoid", "isotonic"):
    calibrated = CalibratedClassifierCV(Glvq(), method=method, cv=4, ensemble=False)
    probabilities[method] = calibrated.fit(*known).predict_proba(testing)
losses = {
    name: log_loss(labels[testing[:, 0]], np.clip(found, 1e-6, 1), labels=np.unique(labels))
    for name, found in probabilities.items()
}
print(json.dumps(losses))
