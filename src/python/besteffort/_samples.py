"""Describes arrays, data frames and labels to the library."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._job import Job, without_notes
from ._library import CData, create, encode_name, encode_prose, ffi, lib, spell, strings

Columns: TypeAlias = str | int | Iterable[str | int]
Marks: TypeAlias = str | float | Iterable[object]


def is_frame(table: object) -> bool:
    return hasattr(table, "iloc") and hasattr(table, "columns")


def _several(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) else [given]


def _read(job: Job, frame: CData, name: str, **recipe: object) -> CData:
    filled = job.struct("be_samples_recipe", frame=frame, path=job.text(name), quiet=True, **recipe)
    return job.keep(create("be_samples", lib.be_samples_read, filled))


def _frame(job: Job, columns: list[NDArray[Any]], names: list[str] | None) -> CData:
    """Each column holds float64, or else strings and None."""
    numbers = [None if one.dtype == object else one for one in columns]
    texts = [one if one.dtype == object else None for one in columns]
    return job.struct(
        "be_data_frame",
        rows=len(columns[0]) if columns else 0,
        columns=len(columns),
        names=job.texts(names, encode_name),
        numbers=job.pointers("double", [job.array("double", one) for one in numbers]),
        texts=job.pointers("char *", [job.texts(one, _encode_cell) for one in texts]),
    )


def _encode_cell(cell: object) -> bytes:
    return encode_prose(cell) if isinstance(cell, str) else spell(cell)


@dataclass(frozen=True)
class Classes:
    """scikit-learn sorts labels as NumPy does, and the library as the command does."""

    labels: NDArray[Any]
    names: list[str]  # In the library's order.
    numbers: NDArray[np.uint32]  # The library's, for each of `labels`.

    @classmethod
    def of_labels(cls, labels: NDArray[Any]) -> "Classes":
        """The library spells and sorts them, unless it would take two for one, as 1.1 and 1.10."""

        def read(job: Job) -> CData:
            frame = _frame(job, [np.zeros(len(labels)), labels.astype(object)], None)
            return _read(job, frame, "y", label_column=job.text("2"), missing=job.text(""))

        with contextlib.suppress(InputError):
            found = without_notes(read)
            if found.count == found.classes == len(labels):
                numbers = np.array(ffi.unpack(found.labels, found.count), np.uint32)
                return cls(labels, strings(found.class_names, found.classes), numbers)
        names = [_encode_cell(label).decode() for label in labels]
        return cls(labels, names, np.arange(len(labels), dtype=np.uint32))

    @classmethod
    def of_model(cls, prototypes: CData) -> "Classes":
        """A file holds names. They are taken for integers or booleans if all are written so."""
        names = strings(prototypes.class_names, prototypes.classes)
        digits = [name.removeprefix("-") for name in names]
        are_integers = all(one.isdecimal() and len(one) < 19 for one in digits) and all(
            str(int(name)) == name for name in names
        )
        labels = np.array([int(name) for name in names] if are_integers else names)
        if sorted(names) == ["False", "True"]:
            labels = labels == "True"
        order = np.argsort(labels)
        return cls(labels[order], names, order.astype(np.uint32))

    def encode(self, labels: NDArray[Any]) -> NDArray[np.uint32]:
        known = dict(zip(self.labels.tolist(), self.numbers, strict=True))
        try:
            return np.fromiter(map(known.__getitem__, labels.tolist()), np.uint32, len(labels))
        except KeyError as label:
            raise InputError(f"the class {label} is unknown: training had no such class") from None

    def decode(self, numbers: NDArray[np.uint32]) -> NDArray[Any]:
        return self.labels[np.argsort(self.numbers)][numbers]

    def label(self, job: Job, samples: CData, labels: NDArray[Any]) -> CData:
        """A copy of the struct, not of the values, that has these classes and labels."""
        labelled = job.keep(ffi.new("be_samples *", samples[0]))
        labelled.classes = len(self.names)
        labelled.class_names = job.texts(self.names, encode_name)
        labelled.labels = job.array("uint32_t", self.encode(labels))
        return labelled


class Table:
    """A data frame's columns, which the library reads as it would their CSV file."""

    def __init__(self, frame: Any) -> None:
        self.rows = len(frame)
        self.labels = list(frame.columns)
        self.has_names = all(isinstance(name, str) for name in self.labels)
        self.columns: list[NDArray[Any]] = []
        self.categorical: list[int] = []
        for place, (name, column) in enumerate(frame.items()):
            if column.dtype.kind in "cmM":
                raise InputError(f"X: column {name!r} holds {column.dtype}; give numbers or text")
            if column.dtype.name == "category":
                self.categorical.append(place)
            if column.dtype.kind in "iuf":
                self.columns.append(column.to_numpy(np.float64, na_value=np.nan))
            else:
                cells = column.astype(object).to_numpy(copy=True)
                cells[column.isna().to_numpy()] = None
                self.columns.append(cells)

    def _list(self, columns: Columns | None, places: Sequence[int] = ()) -> str | None:
        """A string is the command's list. Otherwise each is a column's label."""
        entries = [columns] if isinstance(columns, str) else []
        if columns is not None and not isinstance(columns, str):
            columns = _several(columns)
            if unknown := [one for one in columns if one not in self.labels]:
                raise InputError(f"X has no column {unknown[0]!r}")
            places = [*places, *(self.labels.index(one) for one in columns)]
        names = self.labels if self.has_names else []
        # A name wins over a number, so zeros set a number apart from any that is spelled alike.
        width = 1 + max((len(name) for name in names if name.isdigit()), default=0)
        return ",".join(entries + [f"{place + 1:0{width}}" for place in places]) or None

    def read_like(self, job: Job, like: CData) -> CData:
        """Without names, the label's column is put back, so that no other is taken for it."""
        columns, label_column = self.columns, None
        names = self.labels if self.has_names else None
        if not (names and like.label_name) and like.label_column == len(columns) + 1:
            columns, names = [*columns, np.zeros(self.rows)], None
            label_column = job.text(str(len(columns)))
        frame = _frame(job, columns, names)
        return _read(job, frame, "X", like=like, unlabelled=True, label_column=label_column)

    def read(
        self,
        job: Job,
        label_name: str,
        categorical: Columns | None,
        ignored: Columns | None,
        missing: Marks | None,
    ) -> CData:
        """The model will expect its labels in a last column, for which one word stands in here."""
        while label_name in self.labels:
            label_name += "_"
        names = [*self.labels, label_name] if self.has_names else None
        if missing is not None and not isinstance(missing, str):
            missing = b",".join(map(spell, _several(missing))).decode()
        return _read(
            job,
            _frame(job, [*self.columns, np.full(self.rows, "class", object)], names),
            "X",
            label_column=job.text(label_name if names else str(len(self.columns) + 1)),
            categorical_columns=job.text(self._list(categorical, self.categorical)),
            ignored_columns=job.text(self._list(ignored)),
            missing=job.text(missing),
        )


def describe(job: Job, table: Table | NDArray[np.float32], like: CData) -> CData:
    """Unlabelled samples with the features of `like`."""
    if isinstance(table, Table):
        return table.read_like(job, like)
    count, features = table.shape
    return job.struct(
        "be_samples", count=count, features=features, values=job.array("float", table)
    )
