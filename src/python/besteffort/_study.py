"""What each relaxation buys and costs, and the fastest options within a loss."""

import contextlib
import dataclasses
import html
import inspect
import json
import shlex
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import ArgumentError
from ._job import Job, current_job, run
from ._library import CData, FilePath, check, create, encode_path, ffi, lib, spell, string
from ._ssi import SSI
from ._training import Trainable

if TYPE_CHECKING:
    from ._glvq import GLVQ

_FLAGS = {"characterize", "paper", "pdf", "no_profile", "count_conflicts"}
_STUDY_OPTIONS = _FLAGS | {"repeats", "measure", "events", "max_loss", "data_name"}
# What the command passes on to a study by name, beside the runtime's options.
_KNOBS = {"prototypes", "steepness", "dim", "drop_read", "drop_write"}
_NOT_SWEPT = {"seed", "random_state", "target_accuracy", "variant", "relevance", "rank"}
_RELAXATIONS = {"mode", "batch", "mitigate", "precision", "drop_share", "drop_settled"}


@dataclass(frozen=True)
class Study:
    """`configurations` goes straight into pandas.DataFrame, and `result` is all of `--json`."""

    conclusion: str
    configurations: list[dict[str, Any]] = field(repr=False)
    result: dict[str, Any] = field(repr=False)
    report: str = field(repr=False)  # The text of report.html.

    def _repr_html_(self) -> str:
        """A frame keeps the report's styles out of the notebook."""
        style = "width: 100%; height: 48em; border: 0; background: white"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'


@dataclass(frozen=True)
class Tuning:
    """`estimator` is ready to fit with the `parameters`, which the command spells as `options`."""

    conclusion: str
    options: str = field(repr=False)
    parameters: dict[str, Any]
    estimator: Any = field(repr=False)
    result: dict[str, Any] = field(repr=False)

    @property
    def configurations(self) -> list[dict[str, Any]]:
        """The chosen one, as a row."""
        return [self.result]

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{html.escape(name)}</th><td>{html.escape(str(value))}</td></tr>"
            for name, value in self.result.items()
            if name != "conclusion"
        )
        return f"<p>{html.escape(self.conclusion)}</p><table>{rows}</table>"


def _on_run(line: CData, _user: CData) -> None:
    job = current_job()
    job.history.append({})
    job.show(len(job.history), None, string(line))


on_run = ffi.callback("be_note_fn", _on_run)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _conduct(
    estimator: "GLVQ | SSI",
    data: tuple[Any, ...],
    options: dict[str, Any],
    goal: dict[str, CData],
) -> tuple[dict[str, Any], "GLVQ | SSI"]:
    """Gives the result, and a copy of the estimator with the options that are not lists."""
    if not hasattr(estimator, "_as_subject") or isinstance(estimator, type):
        raise TypeError(f"expected a GLVQ or an SSI, not {estimator!r}")
    own = {one.name for one in dataclasses.fields(estimator)}
    of_fit = set(inspect.signature(estimator.fit).parameters) - {"init_prototypes"}
    if unknown := set(options) - own - of_fit - _STUDY_OPTIONS:
        raise TypeError(f"there is no option {min(unknown)!r}")
    if refused := [name for name in options if name in _NOT_SWEPT and _is_list(options[name])]:
        raise ArgumentError(f"{refused[0]} takes one value in a study; make a study of each")
    sweepable = own & (_KNOBS | {one.name for one in dataclasses.fields(Trainable)})
    lists = {name: x for name, x in options.items() if name in sweepable and _is_list(x)}
    single = {name: x for name, x in options.items() if name in own and name not in lists}
    subject = dataclasses.replace(estimator, **single)
    if subject.checkpoint is not None or subject.log is not None or subject.resume:
        raise ArgumentError("checkpoint, resume and log do not apply to a study")
    given = {name: x for name, x in options.items() if name in of_fit}
    conduct = dataclasses.replace(subject)._as_subject(*data, **given)

    chosen = {name: getattr(subject, name) for name in sorted(_KNOBS & own)} | lists
    chosen |= {name: x for name, x in options.items() if name in _STUDY_OPTIONS}
    settings = {name: spell(value) for name, value in subject._settings().items()}
    for name, value in chosen.items():
        if name in _FLAGS and value:
            settings[name.replace("_", "-")] = ffi.NULL
        elif name not in _FLAGS and value is not None:
            values = value if _is_list(value) else [value]
            settings[name.replace("_", "-")] = b",".join(map(spell, values))
    words = [repr(estimator), "..."] + [f"{k}={x!r}" for k, x in options.items() if k not in given]
    settings["command"] = spell(f"besteffort.{next(iter(goal))}({', '.join(words)})")

    def work(job: Job) -> dict[str, Any]:
        made = create("be_study", lib.be_study_create)
        for name, value in ({"data-name": b"the data"} | settings | goal).items():
            check(lib.be_study_set(made, name.encode(), value))
        lib.be_study_watch(made, job.interrupt, on_run, ffi.NULL)
        conduct(job, made)
        return dict(json.loads(string(lib.be_study_result(made))))

    return run(work, progress=subject.progress), subject


def study(
    estimator: "GLVQ | SSI", *data: Any, output: FilePath | None = None, **options: Any
) -> Study:
    """Runs every combination of the options that are lists, against the sequential mode.

    `data` and any other keyword of the estimator's `fit` go to it. The report and the runs are kept
    in the folder `output`, from which the same call goes on after an interrupt.
    """
    with contextlib.ExitStack() as stack:
        if output is None:
            output = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        result, _ = _conduct(estimator, data, options, {"study": encode_path(output)})
        report = Path(output, "report.html").read_text("utf-8")
    return Study(result["conclusion"], result["configurations"], result, report)


def tune(estimator: "GLVQ | SSI", *data: Any, **options: Any) -> Tuning:
    """Finds the fastest options that lose at most `max_loss`, within `time_limit` seconds."""
    result, subject = _conduct(estimator, data, options, {"tune": ffi.NULL})
    words = shlex.split(result["options"])
    parameters = {
        name.removeprefix("--").replace("-", "_"): _parse(value)
        for name, value in zip(words[::2], words[1::2], strict=True)
    }
    # A relaxation that the result does not name is off, and the time limit was the search's.
    reset: dict[str, Any] = dict.fromkeys(_RELAXATIONS | {"time_limit"})
    tuned = dataclasses.replace(subject, **reset | parameters)
    return Tuning(result["conclusion"], result["options"], parameters, tuned, result)


def _parse(value: str) -> Any:
    with contextlib.suppress(ValueError):
        return json.loads(value)
    return value
