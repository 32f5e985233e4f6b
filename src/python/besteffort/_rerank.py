"""Unsupervised re-ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError, InputError
from ._job import Job, run
from ._library import (
    CData,
    Floats,
    borrow,
    check,
    choice,
    complete,
    count,
    create,
    enumerator,
    ffi,
    lib,
    numeric,
    real,
)

KINDS = ["auto", "distances", "similarities", "lists", "features"]
METHODS = ["rlsim", "lhrr", "reciprocal", "contextual", "spaces", "none"]
MEASURES = ["intersection", "jaccard", "jaccard-k", "rbo", "spearman", "kendall"]
MEASURES += ["weighted-kendall", "goodman"]
STEPS = ["initialize", "update", "normalize", "sort"]
# The methods that each option applies to.
USERS = {
    "lambda_": ["rlsim", "reciprocal"],
    "expansion": ["reciprocal"],
    "measure": ["rlsim"],
    "context": ["contextual"],
    "votes": ["contextual"],
}


@dataclass(frozen=True, eq=False)
class Reranking:
    lists: NDArray[np.int64] = field(repr=False)  # A row of items for each query, nearest first.
    distances: Floats = field(repr=False)  # In the order of the lists.
    before: dict[str, float] | None  # With classes: map, p20 and bullseye.
    after: dict[str, float] | None


class RerankOptions(TypedDict, total=False):
    method: str
    input: str
    metric: str
    classes: ArrayLike | None
    probes: ArrayLike | None
    probe_classes: ArrayLike | None
    top: int | None
    length: int | None
    iterations: int | None
    neighbors: int | None
    lambda_: float | None
    expansion: int | None
    measure: str | None
    context: int | None
    votes: str | None
    device: str | None
    cpu_steps: Sequence[str]
    threads: int | None


def _complete(options: RerankOptions) -> Any:
    return complete(
        options, RerankOptions, method="rlsim", input="auto", metric="euclidean", cpu_steps=()
    )


def _options(job: Job, settings: Any) -> CData:
    counts = ["top", "iterations", "neighbors", "expansion", "context"]
    names = settings.cpu_steps
    names = names.split(",") if isinstance(names, str) else names
    steps = {enumerator("cpu-steps", step, "BE_STEP_", STEPS) for step in names}
    options = job.struct(
        "be_rerank_options",
        method=enumerator("method", settings.method, "BE_RERANK_", METHODS),
        measure=enumerator("measure", settings.measure or MEASURES[0], "BE_MEASURE_", MEASURES),
        metric=enumerator("metric", settings.metric, "BE_METRIC_", ["euclidean", "cosine"]),
        racy_votes=choice("votes", settings.votes or "exact", ["exact", "racy"]),
        device=job.device(settings.device),
        cpu_steps=sum(1 << step for step in steps),
        **{name: count(name, getattr(settings, name)) for name in counts},
    )
    for name, methods in USERS.items():
        if getattr(settings, name) is not None and settings.method not in methods:
            raise ArgumentError(f"{name} does not apply to the method {settings.method}")
    if settings.method != "reciprocal":
        setattr(options, "lambda", count("lambda", settings.lambda_) or 0)
    elif (weight := real("lambda", settings.lambda_, lib.BE_RANGE_SHARE)) is not None:
        options.jaccard_weight = 1 - weight
    return options


def _describe(job: Job, values: ArrayLike, name: str, kind: int) -> CData:
    matrix = numeric(values, name)
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"{name} must be a matrix with a row for each item, not {matrix.shape}")
    return job.struct(
        "be_rerank_input",
        kind=kind,
        name=job.text(name),
        items=matrix.shape[0],
        columns=matrix.shape[1],
        values=job.array("float", matrix),
    )


def _number_classes(labels: ArrayLike, items: int, known: dict[Any, int]) -> list[int]:
    given = np.asarray(labels)
    if given.shape != (items,):
        raise InputError(f"there should be a class for each of {items} rows, not {given.shape}")
    return [known.setdefault(label, len(known)) for label in given.tolist()]


def _quality(result: CData) -> list[dict[str, float] | None]:
    return [
        None if np.isnan(one.map) else {"map": one.map, "p20": one.p20, "bullseye": one.bullseye}
        for one in (result.before, result.after)
    ]


def _rank_probes(
    job: Job, settings: Any, collection: CData, options: CData, known: dict[Any, int]
) -> Reranking:
    rows = np.atleast_2d(numeric(settings.probes, "probes"))
    probes = _describe(job, rows, "probes", collection.kind)
    team = job.team(settings.threads)
    if collection.kind == lib.BE_INPUT_LISTS or (
        collection.kind == lib.BE_INPUT_FEATURES
        and collection.columns != probes.columns == collection.items
    ):
        probes.kind = lib.BE_INPUT_DISTANCES
    labels = settings.probe_classes
    classes = None if labels is None else _number_classes(labels, probes.items, known)
    gallery = create("be_gallery", lib.be_gallery_create, collection, options, team)
    arguments = gallery, probes, job.array("uint32_t", classes), team
    found = create("be_probe_lists", lib.be_gallery_rank, *arguments)
    shape, length = (found.probes, found.length), count("length", settings.length)
    return Reranking(
        borrow(found.lists, found, np.uint32, *shape)[:, :length].astype(np.int64),
        borrow(found.distances, found, np.float32, *shape)[:, :length].copy(),
        *_quality(found),
    )


def _rerank(inputs: tuple[ArrayLike, ...], settings: Any, wants_distances: bool) -> Reranking:
    if not inputs or (settings.probes is not None and len(inputs) > 1):
        raise ArgumentError("give an input, and with probes only one")
    if settings.probe_classes is not None and (settings.probes is None or settings.classes is None):
        raise ArgumentError("probe_classes needs probes and classes")

    def work(job: Job) -> Reranking:
        options, team = _options(job, settings), job.team(settings.threads)
        length = count("length", settings.length)
        kind = enumerator("input", settings.input, "BE_INPUT_", KINDS)
        made = []
        for number, values in enumerate(inputs, 1):
            given = _describe(job, values, f"input {number}" if inputs[1:] else "the input", kind)
            made.append(create("be_rerank_input", lib.be_rerank_input_create, given, team))
        items, known = made[0].items, dict[Any, int]()
        if settings.classes is not None:
            options.classes = job.array("uint32_t", _number_classes(settings.classes, items, known))
        if settings.probes is not None:
            return _rank_probes(job, settings, made[0], options, known)
        arguments = job.pointers("be_rerank_input", made), len(made), options, team
        found = create("be_reranking", lib.be_rerank, *arguments)
        length = min(lib.be_ranking_length(found.ranking), length or items)
        lists = np.empty((items, length), np.uint32)
        distances = np.empty((items * wants_distances, length), np.float32)
        output = job.array("float", distances) if wants_distances else ffi.NULL
        check(lib.be_ranking_copy(found.ranking, length, job.array("uint32_t", lists), output))
        return Reranking(lists.astype(np.int64), distances, *_quality(found))

    return run(work)


def rerank(*inputs: ArrayLike, **options: Unpack[RerankOptions]) -> NDArray[np.int64]:
    """Gives a row of items for each query, nearest first.

    An input is a matrix of distances, similarities, lists or features, and several are fused.
    The options are those of `besteffort rerank`, with arrays for files, and `lambda_` for lambda.
    """
    return _rerank(inputs, _complete(options), wants_distances=False).lists


def reranking(*inputs: ArrayLike, **options: Unpack[RerankOptions]) -> Reranking:
    """As `rerank`, with the new distances too, and with `classes` the quality before and after."""
    return _rerank(inputs, _complete(options), wants_distances=True)
