"""Times a peer's computation on one thread: xarray IMAGE LEVELS, boxes IMAGE or colors IMAGE."""

import json
import os
import sys
import time

os.environ["NUMBA_NUM_THREADS"] = "1"

import numpy as np
from PIL import Image

WINDOW = 15
pixels = np.asarray(Image.open(sys.argv[2]))

if sys.argv[1] == "xarray":
    import xarray
    from xrspatial.glcm import glcm_texture

    def compute(part):
        names = ["energy", "contrast", "correlation", "homogeneity", "entropy"]
        grid = xarray.DataArray(part.astype(float), dims=["y", "x"])
        glcm_texture(grid, names, window_size=WINDOW, levels=int(sys.argv[3]), angle=0)

    # Its cost is the same for every pixel, and at 256 levels a whole image takes minutes.
    pixels = pixels[:64, :64] if sys.argv[3] == "256" else pixels
else:
    import cv2

    cv2.setNumThreads(1)

    def mean(values):
        return cv2.boxFilter(values, -1, (WINDOW - 1, WINDOW))

    def boxes(part):
        levels = (part >> 3).astype("f4")
        first, second = levels[:, :-1], levels[:, 1:]
        squares = (first - second) ** 2
        contrast, centre = mean(squares), mean(first + second) / 2
        variance = mean(first * first + second * second) / 2 - centre * centre
        return contrast, mean(1 / (1 + squares)), 1 - contrast / (2 * variance + 1e-12)

    def colors(part):
        return cv2.calcHist([part], [0, 1, 2], None, [4, 4, 4], [0, 256] * 3)

    compute = boxes if sys.argv[1] == "boxes" else colors

# The first call compiles, or fills the allocator's pools.
compute(pixels if sys.argv[1] == "boxes" else pixels[:20, :20])
start = time.perf_counter()
compute(pixels)
print(json.dumps({"rate": pixels.shape[0] * pixels.shape[1] / (time.perf_counter() - start)}))
