"""Vectors that describe whole images."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._images import Image, describe_images, list_images
from ._job import Job, run
from ._library import CData, Floats, check, count, is_path, lib

FILES_AT_ONCE = 16


def _batches(job: Job, images: list[Any]) -> Iterator[tuple[CData, slice]]:
    """Arrays go in one call. Files go a few at a time, so that they need not all fit in memory."""
    step = FILES_AT_ONCE if any(map(is_path, images)) else max(len(images), 1)
    for first in range(0, len(images), step):
        rows, batch = slice(first, min(first + step, len(images))), Job(shows_progress=False)
        yield describe_images(batch, images[rows]), rows
        job.show(rows.stop / len(images), 1)


def gradient_features(
    images: Iterable[Image],
    *,
    device: str | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Floats:
    """A histogram of oriented gradients, of 512 values, for each image."""
    listed = list_images(images)
    features = np.empty((len(listed), lib.BE_GRADIENT_FEATURES), np.float32)

    def work(job: Job) -> None:
        where = job.device(device), job.team(threads)
        for some, rows in _batches(job, listed):
            check(
                lib.be_gradient_features(
                    some, len(some), *where, job.array("float", features[rows])
                )
            )

    run(work, progress=progress)
    return features


def color_features(
    images: Iterable[Image],
    *,
    bins: int = 4,
    counts: bool = False,
    keep_transparent: bool = False,
    device: str | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> NDArray[Any]:
    """A histogram of bins ** 3 colours for each image: shares that sum to 1, or else counts."""
    listed = list_images(images)
    bins = count("bins", bins, 2, lib.BE_MAX_COLOR_BINS) or 4
    found = np.empty((len(listed), bins**3), np.uint64)

    def work(job: Job) -> None:
        options = job.struct(
            "be_color_options",
            bins=bins,
            keeps_transparent=bool(keep_transparent),
            device=job.device(device),
        )
        team = job.team(threads)
        for some, rows in _batches(job, listed):
            output = job.array("uint64_t", found[rows])
            check(lib.be_color_histograms(some, len(some), options, team, output))

    run(work, progress=progress)
    totals = np.maximum(found.sum(axis=1, keepdims=True), 1)
    return found if counts else (found / totals).astype(np.float32)
