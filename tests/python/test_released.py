"""What a release's package offered stays: its names, their arguments, and its pickles."""

import dataclasses
import inspect
import json
import pickle
import typing

import besteffort as be
import numpy as np
import pytest
from conftest import RELEASED

RELEASES = sorted(path.parent for path in RELEASED.parent.glob("*/python.txt"))


def list_arguments(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        if argument.kind == argument.VAR_KEYWORD:
            for options in typing.get_args(argument.annotation):
                yield from (f"{name}({key}=)" for key in options.__annotations__)
        elif argument.name != "self":
            yield f"{name}({argument.name}=)"
            if argument.kind != argument.KEYWORD_ONLY:
                yield f"{name}({argument.name} at {place})"


def list_names():
    for name in be.__all__:
        yield name
        value = getattr(be, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-3])
        elif dataclasses.is_dataclass(value):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(value))
        else:
            yield from list_arguments(name, value)
        for base in inspect.getmro(value) if inspect.isclass(value) else []:
            if base.__module__.startswith("besteffort"):
                for member in (member for member in vars(base) if member[0] != "_"):
                    yield f"{name}.{member}"
                    if inspect.isroutine(method := getattr(value, member)):
                        yield from list_arguments(f"{name}.{member}", method)


def use_pickle(path):
    classifier, searcher, detector = pickle.loads(path.read_bytes())
    return {
        "labels": classifier.predict([[7, 7, 150], [4, 4, 50]]).tolist(),
        "relevances": list(map(float, classifier.relevances_)),
        "hits": [hit.id for hit in searcher.search("erupting volcanoes of 1883", top=3)],
        "eyes": np.ravel(detector.detect(RELEASED / "face.png"))[:4].round(-1).tolist(),
    }


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_every_released_name_is_still_offered(release):
    assert set((release / "python.txt").read_text().splitlines()) - set(list_names()) == set()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_released_pickles_give_what_they_gave(release):
    got = use_pickle(release / "estimators.pickle")
    for key, expected in json.loads((release / "estimators.json").read_text()).items():
        assert got[key] == pytest.approx(expected, abs=1e-4)
