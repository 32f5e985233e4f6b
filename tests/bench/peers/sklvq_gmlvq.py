"""Times sklvq's GMLVQ, with its defaults, on a folder of tables whose first column is the label."""

import json
import sys
import time

import numpy as np
from sklvq import GMLVQ

train, test = (
    np.loadtxt(f"{sys.argv[1]}/{side}.csv", delimiter=",", dtype=str) for side in ("train", "test")
)
values, test_values = train[:, 1:].astype(float), test[:, 1:].astype(float)
centre, spread = values.mean(axis=0), values.std(axis=0)
model = GMLVQ(random_state=int(sys.argv[2]))
start = time.perf_counter()
model.fit((values - centre) / spread, train[:, 0])
seconds = time.perf_counter() - start
accuracy = 100 * model.score((test_values - centre) / spread, test[:, 0])
print(json.dumps({"train_seconds": seconds, "accuracy": accuracy}))
