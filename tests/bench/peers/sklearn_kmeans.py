"""Times scikit-learn's Lloyd on 2 threads: sklearn_kmeans.py DATA K dense|sparse EPOCHS SEED."""

import json
import sys
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_svmlight_file
from threadpoolctl import threadpool_limits

points, _ = load_svmlight_file(sys.argv[1], dtype=np.float32)
points.indices, points.indptr = points.indices.astype(np.int32), points.indptr.astype(np.int32)
if sys.argv[3] == "dense":
    points = points.toarray()
clusters, epochs, seed = int(sys.argv[2]), int(sys.argv[4]), int(sys.argv[5])
lloyd = KMeans(
    clusters, init="random", n_init=1, max_iter=epochs, tol=0, algorithm="lloyd", random_state=seed
)
with threadpool_limits(2):
    start = time.perf_counter()
    lloyd.fit(points)
    seconds = time.perf_counter() - start
count = points.shape[0]
facts = {"iterations": lloyd.n_iter_ * count, "train_seconds": seconds}
print(json.dumps(facts | {"loss": float(lloyd.inertia_) / count}))
