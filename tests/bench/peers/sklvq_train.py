"""Times one pass of sklvq's GLVQ over a table whose last column is the label."""

import json
import sys
import time

import numpy as np
from sklvq import GLVQ

table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
model = GLVQ(
    activation_type="sigmoid",
    activation_params={"beta": 8},
    solver_type="steepest-gradient-descent",
    solver_params={"max_runs": 1, "batch_size": 1},
    prototype_n_per_class=64,
    random_state=1,
)
start = time.perf_counter()
model.fit(table[:, :-1], table[:, -1])
print(json.dumps({"iterations": len(table), "train_seconds": time.perf_counter() - start}))
