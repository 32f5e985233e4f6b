"""Best-effort parallel training. Keyword arguments are the command's options, with underscores."""

from typing import TYPE_CHECKING, Any

from ._corpus import Corpus
from ._errors import (
    ArgumentError,
    DivergedError,
    Error,
    InputError,
    MissingFileError,
    Note,
    OutOfMemoryError,
    SystemCallError,
)
from ._eyes import EyeDetector
from ._features import color_features, gradient_features
from ._images import read_image
from ._library import lib as _lib
from ._library import string as _string
from ._rerank import Reranking, rerank, reranking
from ._ssi import SSI, Hit
from ._study import Study, Tuning, study, tune
from ._texture import cooccurrence, texture, texture_features, texture_names

if TYPE_CHECKING:
    from ._glvq import GLVQ

__version__ = _string(_lib.be_version())
__all__ = [
    "GLVQ",
    "SSI",
    "ArgumentError",
    "Corpus",
    "DivergedError",
    "Error",
    "EyeDetector",
    "Hit",
    "InputError",
    "MissingFileError",
    "Note",
    "OutOfMemoryError",
    "Reranking",
    "Study",
    "SystemCallError",
    "Tuning",
    "color_features",
    "cooccurrence",
    "gradient_features",
    "read_image",
    "rerank",
    "reranking",
    "study",
    "texture",
    "texture_features",
    "texture_names",
    "tune",
]


def __getattr__(name: str) -> Any:
    """Imports scikit-learn, which takes a second, only for those who use GLVQ."""
    if name != "GLVQ":
        raise AttributeError(f"module 'besteffort' has no attribute {name!r}")
    from ._glvq import GLVQ

    return GLVQ


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
