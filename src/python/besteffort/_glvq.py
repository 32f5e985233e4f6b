"""GLVQ as a scikit-learn classifier."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, column_or_1d, validation
from sklearn.utils.multiclass import check_classification_targets

from ._errors import ArgumentError, InputError
from ._job import Job, run
from ._library import (
    CData,
    FilePath,
    Floats,
    Model,
    borrow,
    check,
    count,
    enumerator,
    ffi,
    lib,
    real,
    strings,
)
from ._samples import Classes, Columns, Marks, Table, describe, is_frame
from ._training import Trainable

Labelled: TypeAlias = tuple[ArrayLike, ArrayLike]
Rows: TypeAlias = Table | Floats
KIND = "be_glvq_model"
# A prediction of fewer multiplications than this takes less time than starting threads.
BRIEF_PRODUCTS = 1 << 22


def _length(rows: Rows) -> int:
    return rows.rows if isinstance(rows, Table) else len(rows)


def _is_dense_matrix(X: Any) -> bool:
    """Anything else is left to scikit-learn, which says what is wrong with it."""
    return not hasattr(X, "toarray") and np.ndim(X) == 2


def _check_labels(y: ArrayLike | None, rows: Rows) -> NDArray[Any]:
    if y is None:
        raise ValueError("GLVQ requires y to be passed, but the target y is None")
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    if labels.dtype == object:
        absent = y.isna() if hasattr(y, "isna") else [one is None for one in labels]
        if (places := np.flatnonzero(np.asarray(absent))).size:
            raise InputError(f"y[{places[0]}] is missing; leave out the samples with no label")
    validation.assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    if len(labels) != _length(rows):
        raise InputError(f"X has {_length(rows)} samples, but y has {len(labels)}")
    return labels


@dataclass(eq=False, repr=False)
class GLVQ(ClassifierMixin, BaseEstimator, Trainable):  # type: ignore[misc]
    """Generalised Learning Vector Quantisation: a classifier by nearest prototype.

    The parameters are the options of `besteffort glvq train`. An array must hold finite numbers.
    A pandas DataFrame is read as its CSV file would be, with categories and missing values.

    Fitting sets `classes_`, `prototypes_`, `prototype_labels_`, `encoded_features_`, `history_`
    and `summary_`; with `relevance`, also `relevances_` and `matrix_`.
    """

    prototypes: int | None = None
    _: KW_ONLY
    relevance: str = "none"
    rank: int | None = None
    steepness: float | None = None
    standardize: bool | None = None
    class_prototypes: Mapping[Any, int] | None = None
    class_weights: Mapping[Any, float] | str | None = None
    categorical: Columns | None = None
    ignore_columns: Columns | None = None
    missing: Marks | None = None
    init: "FilePath | GLVQ | None" = None
    folds: int | None = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        valid: Labelled | None = None,
        init_prototypes: Labelled | None = None,
    ) -> Self:
        """Trains. `valid` has the samples and labels on which accuracy is measured."""
        for name in [name for name in vars(self) if name.endswith("_") or name == "_model"]:
            delattr(self, name)
        prepare = self._prepare(X, y, valid, init_prototypes)
        folds = count("folds", self.folds, 2)
        found: dict[str, Any] = {}

        def train(job: Job, options: CData) -> Model:
            samples, own, found["classes"] = prepare(job)
            if folds:
                crossed = job.struct("be_cross_validation")
                check(lib.be_glvq_cross_validate(samples, own, options, folds, crossed))
                found.update(cv_accuracy=crossed.accuracy, cv_low=crossed.low, cv_high=crossed.high)
            return Model(KIND, lib.be_glvq_train, samples, own, options)

        self._train(train, lib.be_glvq_model_progress)
        self._classes: Classes = found.pop("classes")
        self.classes_ = self._classes.labels
        self.summary_ |= found
        return self

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Opens a model that `save` or the command wrote. It finds a frame's columns by name."""
        self = cls()
        self._model = run(lambda _: Model.open(KIND, path))
        shown = lib.be_glvq_model_prototypes(self._model.handle)
        self._classes = Classes.of_model(shown)
        self.classes_ = self._classes.labels
        self.relevance = ffi.string(
            lib.be_relevance_name(lib.be_glvq_model_relevance(self._model.handle))
        ).decode()
        self._reads_frames = True
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        numbers, _ = self._apply(X, lib.be_glvq_predict, wants_values=False)
        return self._classes.decode(numbers)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Calibrated probabilities, with a column for each of `classes_`."""

        def predict(model: CData, team: CData, samples: CData, *outputs: CData) -> Any:
            return lib.be_glvq_predict_probabilities(model, team, samples, 0, *outputs)

        return self._apply(X, predict)[1]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Scores from -1 to 1, positive for the class that wins. Of two classes, the second's."""
        scores = self._apply(X, lib.be_glvq_predict)[1]
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def distances(self, X: ArrayLike) -> Floats:
        """The squared distance to each class's nearest prototype, in the model's metric."""

        def measure(model: CData, team: CData, samples: CData, _: CData, values: CData) -> Any:
            return lib.be_glvq_distances(model, team, samples, values)

        return self._apply(X, measure)[1]

    @property
    def prototypes_(self) -> Floats:
        """A row for each prototype, in the data's own units."""
        model = self._fitted().handle
        shown = lib.be_glvq_model_prototypes(model)
        return borrow(shown.values, model, np.float32, shown.count, shown.features).copy()

    @property
    def prototype_labels_(self) -> NDArray[Any]:
        model = self._fitted().handle
        shown = lib.be_glvq_model_prototypes(model)
        return self._classes.decode(borrow(shown.labels, model, np.uint32, shown.count))

    @property
    def encoded_features_(self) -> list[str]:
        """The names of the prototypes' columns, among which each category has its own."""
        model = self._fitted().handle
        shown = lib.be_glvq_model_prototypes(model)
        if not shown.feature_names:
            return [f"x{i}" for i in range(shown.features)]
        return strings(shown.feature_names, shown.features)

    @property
    def relevances_(self) -> Floats:
        """Each feature's share of the distances. A local metric has a row for each class."""
        return self._read_metric(lib.be_glvq_model_relevances, has_rows=False)

    @property
    def matrix_(self) -> Floats:
        """Omega, which projects the scaled features. A local metric has one for each class."""
        return self._read_metric(lib.be_glvq_model_matrix, has_rows=True)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _read_metric(self, fill: CData, has_rows: bool) -> Floats:
        model = self._fitted().handle
        kind = lib.be_glvq_model_relevance(model)
        if kind == lib.BE_RELEVANCE_NONE:
            raise AttributeError("only a model that was fitted with `relevance` has a metric")
        is_local = kind == lib.BE_RELEVANCE_LOCAL
        labels = self._classes.numbers.tolist() if is_local else [0]
        rows = [lib.be_glvq_model_rank(model)] if has_rows else []
        features = lib.be_glvq_model_prototypes(model).features
        values = np.empty((len(labels), *rows, features), np.float32)
        for label, part in zip(labels, values, strict=True):
            check(fill(model, label, ffi.from_buffer("float[]", part)))
        return values if is_local else values[0]

    def _check_columns(self, X: object, reset: bool) -> None:
        if hasattr(validation, "validate_data"):  # Since scikit-learn 1.6.
            validation.validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            self._check_feature_names(X, reset=reset)
            self._check_n_features(X, reset=reset)

    def _check_rows(self, X: Any, reset: bool = False) -> Rows:
        if reset:
            of_frames = self.categorical, self.ignore_columns, self.missing
            self._reads_frames = is_frame(X) or any(one is not None for one in of_frames)
        is_loaded = not reset and not hasattr(self, "n_features_in_")
        if self._reads_frames and (is_frame(X) or (not is_loaded and _is_dense_matrix(X))):
            if not is_loaded:
                self._check_columns(X, reset)
            import pandas  # type: ignore[import-untyped, unused-ignore]

            return Table(X if is_frame(X) else pandas.DataFrame(X).infer_objects())
        if np.ma.is_masked(X):
            raise InputError("X has masked values; fill them, or give a DataFrame")
        values: Floats = check_array(
            X, dtype=np.float32, order="C", ensure_min_samples=1 + reset, input_name="X"
        )
        if not is_loaded:
            self._check_columns(X if hasattr(X, "columns") else values, reset)
        return values

    def _prepare(
        self, X: ArrayLike, y: ArrayLike, valid: Labelled | None, start: Labelled | None
    ) -> Callable[[Job], tuple[CData, CData, Classes]]:
        """Checks the data, and gives a function that describes it and the options in C."""
        for keyword, pair in {"valid": valid, "init_prototypes": start}.items():
            if pair is not None and not (isinstance(pair, tuple | list) and len(pair) == 2):
                raise TypeError(f"{keyword} must be a pair (X, y)")
        rows = self._check_rows(X, reset=True)
        labels = _check_labels(y, rows)
        label_name = name if isinstance(name := getattr(y, "name", None), str) else "label"
        others = {}
        if valid is not None:
            others["validation"] = (self._check_rows(valid[0]), valid[1])
        if start is not None:
            given = Table(start[0]) if is_frame(start[0]) else check_array(start[0], dtype="f4")
            others["start"] = (given, start[1])
        checked = {name: (some, _check_labels(y, some)) for name, (some, y) in others.items()}

        def prepare(job: Job) -> tuple[CData, CData, Classes]:
            initial = self._initial(job, KIND, self.init)
            like = lib.be_glvq_model_prototypes(initial)
            classes = Classes.of_labels(np.unique(labels))
            if isinstance(rows, Table) and not initial:
                samples = rows.read(
                    job, label_name, self.categorical, self.ignore_columns, self.missing
                )
            else:
                samples = describe(job, rows, like)
            samples = classes.label(job, samples, labels)
            options = self._own_options(job, classes)
            options.initial = initial
            for name, (some, their_labels) in checked.items():
                setattr(
                    options, name, classes.label(job, describe(job, some, samples), their_labels)
                )
            return samples, options, classes

        return prepare

    def _own_options(self, job: Job, classes: Classes) -> CData:
        def by_class(given: Mapping[Any, Any], default: int, read: Callable[[Any], Any]) -> Any:
            if not isinstance(given, Mapping):
                raise ArgumentError(f"expected a dict from classes to numbers, not {given!r}")
            values = [default] * len(classes.names)
            for label, value in given.items():
                values[classes.encode(np.array([label]))[0]] = read(value)
            return values

        most = lib.BE_GLVQ_MAX_PROTOTYPES
        is_balanced = isinstance(self.class_weights, str) and self.class_weights == "balanced"
        counts = weights = None
        if self.class_prototypes is not None:
            counts = by_class(
                self.class_prototypes, 0, lambda x: count("class-prototypes", x, 1, most)
            )
        if self.class_weights is not None and not is_balanced:
            weights = by_class(self.class_weights, 1, lambda x: real("class-weights", x))  # type: ignore[arg-type]
        if self.standardize not in (None, True, False):
            raise ArgumentError(f"standardize takes True, False or None, not {self.standardize!r}")
        kinds = ["none", "diagonal", "matrix", "local"]
        return job.struct(
            "be_glvq_options",
            prototypes=count("prototypes", self.prototypes, 1, most),
            class_prototypes=job.array("size_t", counts),
            class_weights=job.array("double", weights),
            balanced=is_balanced,
            standardize={None: lib.BE_AUTO, True: lib.BE_YES, False: lib.BE_NO}[self.standardize],
            steepness=real("steepness", self.steepness, lib.BE_RANGE_POSITIVE),
            relevance=enumerator("relevance", self.relevance or "none", "BE_RELEVANCE_", kinds),
            rank=count("rank", self.rank),
        )

    def _as_subject(
        self, X: ArrayLike, y: ArrayLike, *, valid: Labelled | None = None
    ) -> Callable[[Job, CData], None]:
        prepare = self._prepare(X, y, valid, None)
        return lambda job, study: check(lib.be_glvq_study(study, *prepare(job)[:2]))

    def _apply(
        self, X: ArrayLike, function: CData, wants_values: bool = True
    ) -> tuple[NDArray[np.uint32], Floats]:
        """Gives the library's class of each sample, and a value for each of `classes_`."""
        model = self._fitted().handle
        rows = self._check_rows(X)
        shown = lib.be_glvq_model_prototypes(model)
        is_brief = _length(rows) * shown.count * shown.features < BRIEF_PRODUCTS

        def work(job: Job) -> tuple[NDArray[np.uint32], Floats]:
            samples = describe(job, rows, shown)
            numbers = np.empty(samples.count, np.uint32)
            values = np.empty((samples.count * wants_values, shown.classes), np.float32)
            team = ffi.NULL if is_brief else job.team(self.threads, self.backend)
            outputs = (
                job.array("uint32_t", numbers),
                job.array("float", values if wants_values else None),
            )
            check(function(model, team, samples, *outputs))
            return numbers, values[:, self._classes.numbers]

        return run(work, brief=is_brief)
