"""Grey-level co-occurrence matrices, and their features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError
from ._images import Image, describe_image, list_images
from ._job import Job, on_share, run
from ._library import (
    CData,
    Floats,
    borrow,
    check,
    choice,
    count,
    create,
    ffi,
    is_path,
    lib,
    numeric,
    real,
    strings,
)

DEFAULT_OFFSETS = 4


@dataclass(kw_only=True)
class Settings:
    features: str | Sequence[str] | None = None
    levels: int | None = None
    offset: ArrayLike | None = None
    combine: str = "average"
    band: int | None = None
    mask: Image | None = None
    nodata: float | None = None
    range: tuple[float, float] | None = None
    equal_probability: bool = False
    directed: bool = False
    log_base: int | str = 2
    first_level: int = 0
    flat_correlation: float | None = None
    device: str | None = None
    threads: int | None = None
    progress: bool = False

    def options(self, job: Job) -> CData:
        names = self.features
        low, high = (None, None) if self.range is None else self.range
        options = job.struct(
            "be_texture_options",
            features=job.text(
                names if names is None or isinstance(names, str) else ",".join(names)
            ),
            levels=count("levels", self.levels, 2, lib.BE_MAX_LEVELS),
            rule=choice("combine", self.combine, ["average", "merged", "each"]),
            band=count("band", self.band, 1, 65535),
            no_data=real("nodata", None if self.nodata != self.nodata else self.nodata),
            low=real("range", low),
            high=real("range", high),
            equal_probability=bool(self.equal_probability),
            directed=bool(self.directed),
            natural_log=choice("log-base", self.log_base, ["2", "e"]),
            levels_from_one=count("first-level", self.first_level, 0, 1),
            flat_correlation=real("flat-correlation", self.flat_correlation),
            device=job.device(self.device),
        )
        if self.offset is not None:
            pairs = np.atleast_2d(np.asarray(self.offset))
            if pairs.dtype.kind not in "iu" or pairs.shape[1:] != (2,) or len(pairs) == 0:
                raise ArgumentError("offset takes (dx, dy) in whole pixels, or a list of those")
            options.offsets = job.keep(ffi.new("be_offset[]", pairs.tolist()))
            options.offset_count = len(pairs)
        return options

    def source(self, job: Job, image: Any) -> CData:
        """A masked array's masked pixels are no data."""
        source, mask = job.struct("be_texture_source"), self.mask
        if np.ma.is_masked(image):
            if mask is not None:
                raise ArgumentError("give either a masked array or a mask")
            image, mask = image.data, ~np.atleast_3d(image.mask).any(axis=2)
        if is_path(image):
            source.path = job.path(image)
        else:
            source.image = describe_image(job, image)
        if is_path(mask):
            source.mask_path = job.path(mask)  # type: ignore[arg-type]
        elif mask is not None:
            source.mask = describe_image(job, (numeric(mask, "the mask") != 0).view(np.uint8))  # type: ignore[arg-type]
        return source

    def count_pairs(self, job: Job, options: CData, team: CData, images: list[Any]) -> CData:
        release = lib.be_cooccurrence_destroy
        matrices = create("be_cooccurrence", lib.be_cooccurrence_create, options, release=release)
        for image in images:
            holder = Job(shows_progress=False)
            check(lib.be_cooccurrence_add(matrices, self.source(holder, image), ffi.NULL, team))
        return matrices


def _result(function: CData, *arguments: CData) -> CData:
    return create("be_texture_result", function, *arguments, release=lib.be_texture_result_destroy)


def texture(image: Image, *, window: int = 7, edges: str = "crop", **options: Any) -> Floats:
    """Maps the features of a window around every pixel, as (feature, y, x).

    The options are those of `besteffort texture`, and `texture_names` names the maps.
    """
    settings = Settings(**options)

    def work(job: Job) -> CData:
        own = settings.options(job)
        own.window = count("window", window, 2, lib.BE_MAX_WINDOW)
        own.nan_at_edges = choice("edges", edges, ["crop", "nan"])
        own.on_progress = on_share
        source, team = settings.source(job, image), job.team(settings.threads)
        return _result(lib.be_texture_maps, source, own, team, ffi.NULL, ffi.NULL)

    maps = run(work, progress=settings.progress)
    return borrow(maps.values, maps, np.float32, maps.channels, maps.height, maps.width)


def texture_features(
    images: Iterable[Image], *, merge_images: bool = False, **options: Any
) -> Floats:
    """A row of features for each whole image, or one row for all of them together."""
    settings, listed = Settings(**options), list_images(images)
    groups = [listed] if merge_images and listed else [[one] for one in listed]
    rows = np.empty((len(groups), len(texture_names(**options))), np.float32)

    def work(job: Job) -> None:
        own, team, ranges = settings.options(job), job.team(settings.threads), set()
        for place, group in enumerate(groups):
            found = _result(
                lib.be_cooccurrence_features, settings.count_pairs(job, own, team, group)
            )
            rows[place] = borrow(found.values, found, np.float32, found.channels)
            ranges.add((found.low, found.high))
            job.show((place + 1) / len(groups), 1)
        if len(ranges) > 1:
            job.note("each image's levels cover its own range; `range` makes them comparable")

    run(work, progress=settings.progress)
    return rows


def texture_names(**options: Any) -> list[str]:
    """The names of the maps, or of the columns, that these options give."""
    settings = Settings(**options)
    settings.device = None

    def work(job: Job) -> list[str]:
        empty = settings.count_pairs(job, settings.options(job), ffi.NULL, [])
        found = _result(lib.be_cooccurrence_features, empty)
        return strings(found.names, found.channels)

    return run(work, brief=True)


def cooccurrence(image: Image, **options: Any) -> NDArray[np.uint64]:
    """The counts of pairs, as (offset, level, level)."""
    settings = Settings(**options)

    def work(job: Job) -> NDArray[np.uint64]:
        own = settings.options(job)
        matrices = settings.count_pairs(job, own, job.team(settings.threads), [image])
        counts = np.zeros((own.offset_count or DEFAULT_OFFSETS, own.levels, own.levels), np.uint64)
        for offset, matrix in enumerate(counts):
            lib.be_cooccurrence_dense(matrices, offset, job.array("uint64_t", matrix))
        return counts

    return run(work)
