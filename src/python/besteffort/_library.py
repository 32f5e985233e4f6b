"""Loads the library, and moves single values and owned memory across its boundary."""

import errno
import importlib
import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _errors

CData: TypeAlias = Any
FilePath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]

ffi: Any = importlib.import_module("._core.declarations", __package__).ffi
# Unloading it as Python exits would pull the code from under the back ends' threads.
lib: Any = ffi.dlopen(
    str(Path(__file__).resolve().parent / "_core/libbesteffort.so"),
    ffi.RTLD_NOW | ffi.RTLD_NODELETE,
)

SIZE_MAX = int(ffi.cast("size_t", -1))
MAX_COUNT = 2**32 - 1
_EXCEPTIONS: dict[int, type[_errors.Error]] = {
    lib.BE_ERROR_ARGUMENT: _errors.ArgumentError,
    lib.BE_ERROR_INPUT: _errors.InputError,
    lib.BE_ERROR_SYSTEM: _errors.SystemCallError,
    lib.BE_ERROR_MEMORY: _errors.OutOfMemoryError,
    lib.BE_ERROR_DIVERGED: _errors.DivergedError,
}


def check(status: int) -> None:
    if status == lib.BE_OK:
        return
    message = string(lib.be_last_error())
    if status == lib.BE_ERROR_SYSTEM and message.endswith(os.strerror(errno.ENOENT)):
        raise _errors.MissingFileError(message)
    raise _EXCEPTIONS.get(status, _errors.Error)(message)


def string(pointer: CData) -> str:
    return str(ffi.string(pointer), "utf-8", "replace")


def strings(pointers: CData, length: int) -> list[str]:
    return [string(pointers[i]) for i in range(length)]


def encode_name(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"expected a string, not {type(name).__name__}")
    if "\0" in name:
        raise ValueError(f"{name[:40]!r} has a null character")
    return name.encode()


def encode_prose(text: str) -> bytes:
    """What C's strings or UTF-8 cannot hold is no part of any word, so it only separates them."""
    if not isinstance(text, str):
        raise TypeError(f"expected a string, not {type(text).__name__}")
    return text.replace("\0", " ").encode(errors="replace")


def encode_path(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"the path {path!r} has a null character")
    return encoded


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def spell(value: object) -> bytes:
    """An option's value as the command would be given it, so that the library judges it."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return b"%d" % int(value)
    if isinstance(value, float | np.floating):
        return repr(float(value)).encode()
    return encode_name(str(value))


def count(name: str, value: object, low: int = 1, high: int = MAX_COUNT) -> int | None:
    if value is None:
        return None
    parsed = ffi.new("size_t *")
    check(lib.be_option_count(name.encode(), spell(value), low, high, parsed))
    return int(parsed[0])


def real(name: str, value: object, within: int = lib.BE_RANGE_ANY) -> float | None:
    if value is None:
        return None
    parsed = ffi.new("double *")
    check(lib.be_option_real(name.encode(), spell(value), within, parsed))
    return float(parsed[0])


def choice(name: str, value: object, choices: Sequence[str]) -> int:
    kept = [ffi.new("char[]", one.encode()) for one in choices]
    parsed = ffi.new("size_t *")
    check(lib.be_option_choice(name.encode(), spell(value), kept, len(kept), parsed))
    return int(parsed[0])


def enumerator(name: str, value: object, prefix: str, choices: Sequence[str]) -> int:
    """The constant that is named as the choice is: BE_MEASURE_ and jaccard-k, for example."""
    chosen = choices[choice(name, value, choices)]
    return int(getattr(lib, prefix + chosen.upper().replace("-", "_")))


def complete(given: Mapping[str, object], options: type, **defaults: object) -> Any:
    """An attribute for each key of a TypedDict. It is None if it has no value and no default."""
    if unknown := given.keys() - options.__annotations__.keys():
        raise TypeError(f"there is no option {min(unknown)!r}")
    chosen = {name: value for name, value in given.items() if value is not None}
    return SimpleNamespace(**dict.fromkeys(options.__annotations__) | defaults | chosen)


def numeric(values: ArrayLike, what: str) -> NDArray[Any]:
    """Refuses what NumPy would convert by dropping something: text, complex numbers or a mask."""
    if np.ma.is_masked(values):
        raise ValueError(f"{what} has masked values; fill them first")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{what} must hold real numbers, not {array.dtype}")
    return array


def create(kind: str, function: CData, *arguments: object, needs: object = None) -> CData:
    """Calls a function whose last argument gets a handle, which lives while anything refers to it.

    A running call holds such a reference, so no other thread can free what it is using.
    """
    made = ffi.new(f"{kind} **")
    release = getattr(lib, f"{kind}_destroy", None) or getattr(lib, f"{kind}_close")
    check(function(*arguments, made))
    return ffi.gc(made[0], lambda handle, _kept=needs: release(handle))


def borrow(pointer: CData, owner: object, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An array over the library's memory, which keeps that memory's owner alive."""
    held = ffi.gc(ffi.cast("char *", pointer), lambda _pointer, _kept=owner: None)
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(ffi.buffer(held, size), dtype).reshape(shape)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that no flag can make writable, since a file may be mapped under it."""
    return np.asarray(array.data.toreadonly())


class Model:
    """A trained model of the library, which pickles as the bytes of its file."""

    def __init__(self, kind: str, function: CData, *arguments: object) -> None:
        self.kind = kind
        self.handle = create(kind, function, *arguments)

    @classmethod
    def open(cls, kind: str, path: FilePath) -> "Model":
        return cls(kind, getattr(lib, f"{kind}_open"), encode_path(path))

    @classmethod
    def from_bytes(cls, kind: str, data: bytes) -> "Model":
        return cls(kind, getattr(lib, f"{kind}_from_bytes"), ffi.from_buffer(data), len(data))

    def save(self, path: FilePath) -> None:
        check(getattr(lib, f"{self.kind}_save")(self.handle, encode_path(path)))

    def __reduce__(self) -> tuple[Callable[[str, bytes], "Model"], tuple[str, bytes]]:
        data, size = ffi.new("void **"), ffi.new("size_t *")
        check(getattr(lib, f"{self.kind}_to_bytes")(self.handle, data, size))
        return Model.from_bytes, (self.kind, ffi.buffer(ffi.gc(data[0], lib.be_free), size[0])[:])
