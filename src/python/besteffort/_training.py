"""The runtime's options, which every estimator has, and the record of a training."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._job import Job, current_job, run
from ._library import CData, FilePath, Model, check, ffi, lib, real, spell, string

_NOT_SPELLED = {"random_state", "checkpoint", "resume", "log", "progress", "target_accuracy"}


def _on_progress(now: CData, _user: CData) -> None:
    job, name = current_job(), string(now.quality_name)
    history = job.history
    if history and now.epochs < history[-1]["epoch"]:
        history.clear()  # Another stage has begun.
    if now.epochs > (history[-1]["epoch"] if history else 0):
        row = {"epoch": now.epochs, "iterations": now.iterations, name: now.quality}
        history.append(row | {"train_seconds": now.train_seconds})
    share = (now.iterations + now.dropped) / max(now.planned_iterations, 1)
    has_ended = now.stop not in (lib.BE_STOP_NONE, lib.BE_STOP_INTERRUPTED)
    job.show(1 if has_ended else share, 1, f"{name} {now.quality:.4g}" if now.epochs else "")


on_progress = ffi.callback("void(*)(const be_progress *, void *)", _on_progress)


def _summarize(end: CData) -> dict[str, Any]:
    names = ["epochs", "iterations", "train_seconds", "eval_seconds", "settled", "dropped"]
    names += ["conflicts", "rescheduled", "best_epoch", "precision", "saturated"]
    return {name: getattr(end, name) for name in names} | {
        string(end.quality_name): end.quality,
        "stop": string(lib.be_stop_name(end.stop)),
    }


@dataclass(kw_only=True, eq=False, repr=False)
class Trainable:
    """None is the command's default. `random_state` is scikit-learn's name for `seed`."""

    epochs: int | None = None
    rate: float | None = None
    target_accuracy: float | None = None
    patience: int | None = None
    time_limit: float | None = None
    mode: str | None = None
    batch: int | None = None
    mitigate: str | None = None
    drop_share: float | None = None
    drop_settled: int | None = None
    precision: int | None = None
    threads: int | None = None
    owners: int | None = None
    lanes: int | None = None
    backend: str | None = None
    seed: int | None = None
    random_state: int | np.random.RandomState | np.random.Generator | None = None
    checkpoint: FilePath | None = None
    checkpoint_every: float | None = None
    resume: bool = False
    log: FilePath | None = None
    progress: bool = False

    def _settings(self) -> dict[str, object]:
        """Those that were given and that the library reads as text, by their names there."""
        names = [one.name for one in fields(Trainable) if one.name not in _NOT_SPELLED]
        settings = {name.replace("_", "-"): getattr(self, name) for name in names}
        settings["target"] = real("target-accuracy", self.target_accuracy, lib.BE_RANGE_PERCENT)
        if self.random_state is not None:
            if self.seed is not None:
                raise ArgumentError("give only one of seed and random_state")
            settings["seed"] = _draw_seed(self.random_state)
        return {name: value for name, value in settings.items() if value is not None}

    def _options(self, job: Job) -> CData:
        options = job.struct("be_options", interrupt=job.interrupt, on_progress=on_progress)
        options.quiet = (
            self.threads is None
        )  # Idle threads are news only to one who asked for them.
        values = {name: spell(value) for name, value in self._settings().items()}
        if self.resume:
            values["resume"] = ffi.NULL
        for name in ("checkpoint", "log"):
            if getattr(self, name) is not None:
                values[name] = job.path(getattr(self, name))
        for name, value in values.items():
            check(lib.be_options_set(options, name.encode(), value))
        return options

    def _train(
        self, train: Callable[[Job, CData], Model], read_progress: Callable[[CData], CData]
    ) -> None:
        def work(job: Job) -> tuple[Model, list[dict[str, float]]]:
            options = self._options(job)
            model = train(job, options)
            reached = read_progress(model.handle).quality
            if reached < options.target:
                job.note(
                    f"the target of {options.target:g}% was not reached; "
                    f"the model has {reached:.2f}%"
                )
            return model, job.history

        self._model, self.history_ = run(work, progress=self.progress)
        self.summary_ = _summarize(read_progress(self._model.handle))

    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} has not been fitted; call fit first")
        return self._model

    def _initial(self, job: Job, kind: str, init: "FilePath | Trainable | None") -> CData:
        if init is None:
            return ffi.NULL
        if isinstance(init, str | bytes | os.PathLike):
            return job.keep(Model.open(kind, init).handle)
        if not isinstance(init, Trainable) or (
            hasattr(init, "_model") and init._model.kind != kind
        ):
            wanted, given = type(self).__name__, type(init).__name__
            raise TypeError(f"init must be a path or a fitted {wanted}, not {given}")
        if not hasattr(init, "_model"):
            raise ArgumentError(
                "init is not fitted; scikit-learn's searches and clone drop a fit, "
                "so there give the path of a saved model"
            )
        return job.keep(init._model.handle)

    def save(self, path: FilePath) -> None:
        """Writes the file that the command would have written."""
        model = self._fitted()
        run(lambda _: model.save(path))

    def __repr__(self) -> str:
        given = [one.name for one in fields(self) if getattr(self, one.name) is not one.default]
        return f"{type(self).__name__}({', '.join(f'{x}={getattr(self, x)!r}' for x in given)})"


def _draw_seed(state: object) -> object:
    if isinstance(state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(state.bytes(4), "little")
    return state
