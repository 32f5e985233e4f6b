"""Grey-level co-occurrence matrices, and their features."""

from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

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
    complete,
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


class TextureOptions(TypedDict, total=False):
    features: str | Sequence[str] | None
    levels: int | None
    offset: ArrayLike | None
    combine: str
    band: int | None
    mask: Image | None
    nodata: float | None
    range: tuple[float, float] | None
    equal_probability: bool
    directed: bool
    log_base: int | str
    first_level: int
    flat_correlation: float | None
    device: str | None
    threads: int | None
    progress: bool


def _complete(options: TextureOptions) -> Any:
    return complete(options, TextureOptions, combine="average", log_base=2)


def _options(job: Job, settings: Any) -> CData:
    names = settings.features
    low, high = (None, None) if settings.range is None else settings.range
    options = job.struct(
        "be_texture_options",
        features=job.text(names if names is None or isinstance(names, str) else ",".join(names)),
        levels=count("levels", settings.levels, 2, lib.BE_MAX_LEVELS),
        rule=choice("combine", settings.combine, ["average", "merged", "each"]),
        band=count("band", settings.band, 1, 65535),
        no_data=real("nodata", None if settings.nodata != settings.nodata else settings.nodata),
        low=real("range", low),
        high=real("range", high),
        equal_probability=bool(settings.equal_probability),
        directed=bool(settings.directed),
        natural_log=choice("log-base", settings.log_base, ["2", "e"]),
        levels_from_one=count("first-level", settings.first_level, 0, 1),
        flat_correlation=real("flat-correlation", settings.flat_correlation),
        device=job.device(settings.device),
    )
    if settings.offset is not None:
        pairs = np.atleast_2d(np.asarray(settings.offset))
        if pairs.dtype.kind not in "iu" or pairs.shape[1:] != (2,) or len(pairs) == 0:
            raise ArgumentError("offset takes (dx, dy) in whole pixels, or a list of those")
        options.offsets = job.keep(ffi.new("be_offset[]", pairs.tolist()))
        options.offset_count = len(pairs)
    return options


def _source(job: Job, settings: Any, image: Any) -> CData:
    """A masked array's masked pixels are no data."""
    source, mask = job.struct("be_texture_source"), settings.mask
    if np.ma.is_masked(image):
        if mask is not None:
            raise ArgumentError("give either a masked array or a mask")
        image, mask = image.data, ~np.atleast_3d(image.mask).any(axis=2)
    if is_path(image):
        source.path = job.path(image)
    else:
        source.image = describe_image(job, image)
    if is_path(mask):
        source.mask_path = job.path(mask)
    elif mask is not None:
        source.mask = describe_image(job, (numeric(mask, "the mask") != 0).view(np.uint8))
    return source


def _count_pairs(job: Job, settings: Any, options: CData, team: CData, images: list[Any]) -> CData:
    matrices = create("be_cooccurrence", lib.be_cooccurrence_create, options)
    for image in images:
        holder = Job(shows_progress=False)
        check(lib.be_cooccurrence_add(matrices, _source(holder, settings, image), ffi.NULL, team))
    return matrices


def _result(function: CData, *arguments: CData) -> CData:
    return create("be_texture_result", function, *arguments)


def texture(
    image: Image, *, window: int = 7, edges: str = "crop", **options: Unpack[TextureOptions]
) -> Floats:
    """Maps the features of a window around every pixel, as (feature, y, x).

    The options are those of `besteffort texture`, and `texture_names` names the maps.
    """
    settings = _complete(options)

    def work(job: Job) -> CData:
        own = _options(job, settings)
        own.window = count("window", window, 2, lib.BE_MAX_WINDOW)
        own.nan_at_edges = choice("edges", edges, ["crop", "nan"])
        own.on_progress = on_share
        source, team = _source(job, settings, image), job.team(settings.threads)
        return _result(lib.be_texture_maps, source, own, team, ffi.NULL, ffi.NULL)

    maps = run(work, progress=settings.progress)
    return borrow(maps.values, maps, np.float32, maps.channels, maps.height, maps.width)


def texture_features(
    images: Iterable[Image], *, merge_images: bool = False, **options: Unpack[TextureOptions]
) -> Floats:
    """A row of features for each whole image, or one row for all of them together."""
    settings, listed = _complete(options), list_images(images)
    groups = [listed] if merge_images and listed else [[one] for one in listed]
    rows = np.empty((len(groups), len(texture_names(**options))), np.float32)

    def work(job: Job) -> None:
        own, team, ranges = _options(job, settings), job.team(settings.threads), set()
        for place, group in enumerate(groups):
            found = _result(
                lib.be_cooccurrence_features, _count_pairs(job, settings, own, team, group)
            )
            rows[place] = borrow(found.values, found, np.float32, found.channels)
            ranges.add((found.low, found.high))
            job.show((place + 1) / len(groups), 1)
        if len(ranges) > 1:
            job.note("each image's levels cover its own range; `range` makes them comparable")

    run(work, progress=settings.progress)
    return rows


def texture_names(
    *, window: int = 7, edges: str = "crop", **options: Unpack[TextureOptions]
) -> list[str]:
    """The names of the maps, or of the columns, that these options give, whatever the window."""
    settings = _complete(options)
    settings.device = None

    def work(job: Job) -> list[str]:
        empty = _count_pairs(job, settings, _options(job, settings), ffi.NULL, [])
        found = _result(lib.be_cooccurrence_features, empty)
        return strings(found.names, found.channels)

    return run(work, brief=True)


def cooccurrence(image: Image, **options: Unpack[TextureOptions]) -> NDArray[np.uint64]:
    """The counts of pairs, as (offset, level, level)."""
    settings = _complete(options)

    def work(job: Job) -> NDArray[np.uint64]:
        own = _options(job, settings)
        matrices = _count_pairs(job, settings, own, job.team(settings.threads), [image])
        counts = np.zeros((own.offset_count or DEFAULT_OFFSETS, own.levels, own.levels), np.uint64)
        for offset, matrix in enumerate(counts):
            lib.be_cooccurrence_dense(matrices, offset, job.array("uint64_t", matrix))
        return counts

    return run(work)
