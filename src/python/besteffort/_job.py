"""Runs the library's work so that Ctrl-C, warnings and progress bars behave as Python's do.

Python handles a signal only between two bytecodes of its main thread. So long work runs on a thread
of its own, while the caller waits for its notes and its progress, and for KeyboardInterrupt.
"""

import contextlib
import queue
import re
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from ._errors import Error, Note
from ._library import (
    CData,
    FilePath,
    check,
    count,
    create,
    encode_name,
    encode_path,
    enumerator,
    ffi,
    lib,
    string,
)

Result = TypeVar("Result")

# A signal that another thread receives does not end a wait, so the caller looks this often.
POLL_SECONDS = 0.1
# Work that has not reached a place to stop by then gets there in the background.
GRACE_SECONDS = 0.5

_DTYPES = {
    "float": np.float32,
    "double": np.float64,
    "uint32_t": np.uint32,
    "uint64_t": np.uint64,
    "size_t": np.uintp,
    "bool": np.bool_,
}
_thread = threading.local()


class Job:
    """One call from Python. It owns whatever the structs that it builds point to."""

    def __init__(self, shows_progress: bool) -> None:
        self.interrupt = ffi.new("sig_atomic_t *")
        self.shows_progress = shows_progress
        self.history: list[dict[str, float]] = []
        # Notes, positions of the bar, and at the end None.
        self.events: queue.SimpleQueue[str | tuple[float, float | None, str] | None] = (
            queue.SimpleQueue()
        )
        self._kept: list[object] = []
        self._scratch: str | None = None

    def keep(self, value: CData) -> CData:
        self._kept.append(value)
        return value

    def note(self, message: str) -> None:
        self.events.put(self._without_scratch(message))

    @contextlib.contextmanager
    def scratch(self) -> Iterator[str]:
        """A folder for files that stand for arguments, which messages call by their bare names."""
        with tempfile.TemporaryDirectory() as folder:
            self._scratch = folder
            try:
                yield folder
            except Error as error:
                error.args = (self._without_scratch(str(error)),)
                raise

    def _without_scratch(self, message: str) -> str:
        if self._scratch is None:
            return message
        return re.sub(re.escape(self._scratch) + r"/(\w+)(:\d+)?", r"\1", message)

    def show(self, done: float, total: float | None, remark: str = "") -> None:
        if self.shows_progress:
            self.events.put((done, total, remark))

    def text(self, text: str | None) -> CData:
        return ffi.NULL if text is None else self.keep(ffi.new("char[]", encode_name(text)))

    def path(self, path: FilePath | None) -> CData:
        return ffi.NULL if path is None else self.keep(ffi.new("char[]", encode_path(path)))

    def texts(self, texts: Iterable[Any] | None, encode: Callable[[Any], bytes]) -> CData:
        """An array of C strings, in which None is NULL."""
        if texts is None:
            return ffi.NULL
        pointers = [ffi.NULL if one is None else ffi.new("char[]", encode(one)) for one in texts]
        return self.pointers("char", pointers)

    def pointers(self, kind: str, pointers: list[CData]) -> CData:
        return self.keep(ffi.new(f"{kind} *[]", self.keep(pointers)))

    def array(self, kind: str, values: ArrayLike | None) -> CData:
        """Copies only what is not already contiguous and of this type."""
        if values is None:
            return ffi.NULL
        array = np.require(np.asarray(values), _DTYPES[kind], ["C", "A"])
        return self.keep(ffi.from_buffer(f"{kind}[]", array))

    def struct(self, kind: str, /, **fields: object) -> CData:
        """A struct that starts with its size. A field that is None keeps its default."""
        made = self.keep(ffi.new(f"{kind} *"))
        made.size = ffi.sizeof(kind)
        if initialize := getattr(lib, f"{kind}_init", None):
            initialize(made, made.size)
        for name, value in fields.items():
            if value is not None:
                setattr(made, name, self.keep(value))
        return made

    def team(self, threads: int | None, backend: str | None = None) -> CData:
        chosen = enumerator("backend", backend or "tbb", "BE_BACKEND_", ["tbb", "openmp", "mpi"])
        size = count("threads", threads, 1, lib.BE_MAX_THREADS) or 0
        team = create("be_team", lib.be_team_create, chosen, size)
        lib.be_team_watch(team, self.interrupt)
        return self.keep(team)

    def device(self, name: str | None) -> CData:
        if name is None:
            return ffi.NULL
        return self.keep(create("be_device", lib.be_device_open, encode_name(name)))

    def perform(self, work: Callable[["Job"], Result], outcome: list[Any]) -> None:
        outer, _thread.job = getattr(_thread, "job", None), self
        try:
            outcome += [work(self), None]
        except BaseException as error:
            outcome += [None, error]
        finally:
            _thread.job = outer
            self._kept.clear()
            self.events.put(None)


def current_job() -> Job:
    """The library calls back on the thread that called it."""
    job: Job = _thread.job
    return job


def _on_note(message: CData, _user: CData) -> None:
    if getattr(_thread, "job", None):
        current_job().note(string(message))


on_share = ffi.callback("void(double, void *)", lambda share, _: current_job().show(share, 1))
on_count = ffi.callback("void(size_t, void *)", lambda done, _: current_job().show(done, None))
_note_handler = ffi.callback("be_note_fn", _on_note)
lib.be_set_note_handler(_note_handler, ffi.NULL)


def _warn(message: str) -> None:
    """Attributes the warning to the nearest caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Note, stacklevel=level)


def _open_bar(total: float | None) -> Any:
    from tqdm.auto import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}" if total else "{n} [{elapsed}{postfix}]"
    return tqdm(total=total, bar_format=layout)


def _relay(job: Job) -> None:
    bar = None
    try:
        while True:
            try:
                event = job.events.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if event is None:
                return
            if isinstance(event, str):
                _warn(event)
                continue
            done, total, remark = event
            bar = _open_bar(total) if bar is None else bar
            bar.set_postfix_str(remark, refresh=False)
            bar.update(done - bar.n)
    finally:
        if bar is not None:
            bar.close()


def _unpack(outcome: list[Any]) -> Any:
    """An error is taken out as it is raised, or its traceback would keep it and the data alive."""
    if outcome[1] is not None:
        raise outcome.pop()
    return outcome[0]


def run(work: Callable[[Job], Result], *, progress: bool = False, brief: bool = False) -> Result:
    """Does the work and gives its result. Brief work is not worth a thread."""
    job = Job(bool(progress))
    outcome: list[Any] = []
    ended = threading.Event()

    def perform() -> None:
        job.perform(work, outcome)
        ended.set()

    try:
        if brief:
            perform()
        else:
            # It is no daemon, so that Python does not exit under work that is still stopping.
            threading.Thread(target=perform, name="besteffort", daemon=False).start()
        _relay(job)
    except BaseException:
        job.interrupt[0] = 1
        ended.wait(GRACE_SECONDS)
        raise
    return cast(Result, _unpack(outcome))


def without_notes(work: Callable[[Job], Result]) -> Result:
    """For a step on data of our own making, whose notes would only mislead."""
    outcome: list[Any] = []
    Job(shows_progress=False).perform(work, outcome)
    return cast(Result, _unpack(outcome))


def set_encoding(encoding: str | None) -> None:
    """For work that is not brief: the setting belongs to the thread, and ends with it."""
    if encoding is not None:
        check(lib.be_set_encoding(encode_name(encoding)))
