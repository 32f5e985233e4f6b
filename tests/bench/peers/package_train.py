"""Trains through the Python package as `glvq train` or `ssi train` does, and times it."""

import argparse
import json
import time

import numpy as np
from besteffort import GLVQ, SSI, Corpus

IDX_HEADER_BYTES = 16

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kind", choices=["glvq", "ssi"])
parser.add_argument("data", help="images in IDX, or a corpus")
parser.add_argument("--labels")
parser.add_argument("--seed", type=int)
parser.add_argument("-o", "--output")
arguments = parser.parse_args()

start = time.perf_counter()
if arguments.kind == "glvq":
    labels = np.loadtxt(arguments.labels, str, delimiter="\t")
    images = np.fromfile(arguments.data, np.uint8, offset=IDX_HEADER_BYTES)
    model = GLVQ(seed=arguments.seed).fit(images.reshape(len(labels), -1), labels)
else:
    model = SSI(seed=arguments.seed).fit(Corpus.open(arguments.data))
model.save(arguments.output)
print(json.dumps(model.summary_ | {"seconds": time.perf_counter() - start}))
