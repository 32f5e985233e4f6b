"""The package behaves as Python should: with memory, threads, signals, warnings and misuse."""

import contextlib
import multiprocessing
import os
import re
import signal
import threading
import tracemalloc
import warnings
from pathlib import Path

import besteffort as be
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from conftest import RELEASED, make_documents, make_samples

X, y = make_samples()
FOREVER = 10**7


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "besteffort"]


@contextlib.contextmanager
def ctrl_c_soon():
    """The timer's thread can send the signal only if the GIL is released."""
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
    finally:
        timer.cancel()


def test_float32_arrays_are_not_copied():
    wide, labels = make_samples(600, 600)
    wide.flags.writeable = False
    be.GLVQ(1, epochs=1).fit(X, y)

    def peak(values):
        tracemalloc.start()
        be.GLVQ(1, epochs=1).fit(values, labels).predict(values)
        be.rerank(values, input="features", method="none", length=2)
        be.cooccurrence(values)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(wide) < wide.nbytes / 2 < peak(wide.T)


@pytest.mark.parametrize(
    "work",
    [
        lambda _: be.GLVQ(epochs=FOREVER).fit(X, y),
        lambda corpus: be.SSI(8, variant="basic", epochs=FOREVER).fit(corpus),
        lambda _: be.study(be.GLVQ(epochs=FOREVER), X, y),
        lambda _: be.rerank(
            make_samples(1200)[0], method="contextual", context=99, iterations=1000
        ),
    ],
    ids=["glvq", "ssi", "study", "rerank"],
)
def test_ctrl_c_stops_endless_work(work, corpus):
    with ctrl_c_soon():
        work(corpus)
    for thread in workers():
        thread.join(30)
    assert not workers()


def test_ctrl_c_does_not_wait_for_work_that_is_stuck():
    os.mkfifo("pipe")
    with ctrl_c_soon():
        be.Corpus.build("pipe")
    (stuck,) = workers()
    Path("pipe").write_text("")
    stuck.join()


def test_errors_and_notes_carry_the_message_of_the_library():
    with pytest.raises(be.ArgumentError, match="--mode takes lockstep"):
        be.GLVQ(mode="fast").fit(X, y)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        be.Corpus.open("nowhere")
    with pytest.raises(be.InputError, match="face.png"):
        be.GLVQ.load(RELEASED / "face.png")
    with pytest.warns(be.Note, match="taken as 240 vectors") as caught:
        be.rerank(X, method="none")
    assert caught[0].filename == __file__
    with warnings.catch_warnings(), pytest.raises(be.Note):
        warnings.simplefilter("error")
        be.rerank(X, method="none")


def test_progress_shows_only_when_asked(capfd):
    be.GLVQ().fit(X, y)
    assert capfd.readouterr() == ("", "")
    be.GLVQ(progress=True).fit(X, y)
    assert re.search(r"100%.*accuracy \d", capfd.readouterr().err)


def test_a_corpus_can_be_closed_under_its_users():
    texts, titles, links = make_documents()
    with be.Corpus.from_texts(texts, titles=titles, links=links) as corpus:
        threading.Timer(0.05, corpus.close).start()
        model = be.SSI(8, variant="basic", epochs=FOREVER, time_limit=0.2).fit(corpus)
    assert len(model.search("comet")) == 10
    for use in (len, be.SSI().fit, lambda x: x.titles, lambda x: x.save("c"), lambda x: x.find("")):
        with pytest.raises(ValueError, match="closed"):
            use(corpus)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("backend", ["tbb", "openmp"])
def test_a_forked_worker_trains_and_uses_what_it_inherits(backend, searcher):
    expected = be.GLVQ(threads=2, backend=backend).fit(X, y).prototypes_, searcher.search("reef")

    def child():
        assert (be.GLVQ(threads=2, backend=backend).fit(X, y).prototypes_ == expected[0]).all()
        assert searcher.search("reef") == expected[1]

    worker = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    worker.start()
    worker.join(60)
    assert worker.exitcode == 0


WRONG_ARRAYS = [
    None,
    3,
    "text",
    [],
    [[]],
    [None],
    [[1, 2], [3]],
    {"a": 1},
    np.empty((0, 6)),
    np.empty((240, 0)),
    np.ones((2, 2, 2, 2, 2)),
    np.full((240, 6), 1j),
    pd.DataFrame(),
]
ODD_ARRAYS = [
    *(np.full((6, 6), value) for value in (np.nan, np.inf, -1, 3e38)),
    np.ones((1, 1)),
    np.arange(36).reshape(6, 6),
    np.ones((6, 6), ">u2")[::-1],
    np.frombuffer(bytes(145), np.float32, 36, 1).reshape(6, 6),
    pd.DataFrame({"a": [None] * 240, "b": "\0\ud800"}),
    scipy.sparse.eye(6, format="csr"),
]
REFUSALS = (be.Error, TypeError, ValueError, OverflowError)


@pytest.fixture(scope="module")
def uses(corpus, searcher):
    classifier, detector = be.GLVQ().fit(X, y), be.EyeDetector.load(RELEASED / "eyes.model")
    return {
        "fit": lambda x: be.GLVQ().fit(x, y),
        "labels": lambda x: be.GLVQ().fit(X, x),
        "valid": lambda x: be.GLVQ().fit(X, y, valid=(x, y)),
        "predict": classifier.predict_proba,
        "matrix": be.Corpus.from_matrix,
        "ssi": be.SSI().fit,
        "evaluate": searcher.evaluate,
        "search": lambda x: searcher.search([[x]]),
        "rerank": be.rerank,
        "lists": lambda x: be.rerank(x, input="lists"),
        "classes": lambda x: be.rerank(X, classes=[x]),
        "probes": lambda x: be.rerank(X[:30], method="lhrr", probes=() if x is None else x),
        "texture": be.texture,
        "mask": lambda x: be.texture(X, mask=() if x is None else x),
        "gradient": lambda x: be.gradient_features([x]),
        "color": lambda x: be.color_features([x]),
        "detect": detector.detect,
        "eyes": lambda x: detector.errors([X], [x]),
    }


def test_wrong_arrays_are_refused(uses):
    for name, use in uses.items():
        for wrong in WRONG_ARRAYS:
            with contextlib.suppress(*REFUSALS):
                use(wrong)
                pytest.fail(f"{name} took {wrong!r}")


@pytest.mark.filterwarnings("ignore")
def test_odd_arrays_and_options_crash_nothing(uses, corpus):
    """Passing means that the interpreter lives, and that nothing but a refusal was raised."""
    for use in uses.values():
        for odd in ODD_ARRAYS:
            with contextlib.suppress(*REFUSALS):
                use(odd)
    for kind, data in [(be.GLVQ, (X, y)), (be.SSI, (corpus,))]:
        for name in vars(kind()).keys() - {"progress", "resume"}:
            for value in (-1, np.nan, 2**70, "\0", object()):
                with contextlib.suppress(*REFUSALS):
                    kind(**{"epochs": 1, name: value}).fit(*data)


def test_a_damaged_sparse_matrix_is_refused():
    for part, value in [("indices", 99), ("indices", -1), ("indptr", 10**6), ("data", np.nan)]:
        matrix = scipy.sparse.eye(6, format="csr")
        getattr(matrix, part)[-1] = value
        with pytest.raises(ValueError):
            be.Corpus.from_matrix(matrix)
