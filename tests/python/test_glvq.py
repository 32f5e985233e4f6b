import json
import pickle
from pathlib import Path

import besteffort as be
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from conftest import assert_same_file, command, make_samples
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator


def make_frame():
    X, y = make_samples()
    frame = pd.DataFrame(X[:, :3].astype(float).round(3), columns=["a", "b, c", "1"])
    frame["colour"] = np.array(["red", "green", "blue"])[(y + (X[:, 3] > 1)) % 3]
    frame["grade"] = pd.Categorical(np.where(X[:, 4] > 0, 10, 20))
    frame["ripe"] = X[:, 5] > 0
    frame.loc[::7, "a"] = np.nan
    frame.loc[::9, "colour"] = None
    return frame, pd.Series(np.array(["pear", "fig", "apple"])[y], name="kind")


def test_it_passes_every_check_of_scikit_learn():
    check_estimator(be.GLVQ(threads=1))
    check_dataframe_column_names_consistency("GLVQ", be.GLVQ(threads=1))


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({}, ""),
        (
            {"prototypes": 2, "relevance": "matrix", "rank": 2, "random_state": 7, "epochs": 4},
            "--prototypes 2 --relevance matrix --rank 2 --seed 7 --epochs 4",
        ),
        (
            {"class_prototypes": {"10": 3}, "class_weights": {"9": 0.5}, "standardize": False},
            "--class-prototypes 10=3 --class-weights 9=0.5 --no-standardize",
        ),
    ],
)
def test_arrays_give_the_bytes_and_the_answers_of_the_command(parameters, options):
    X, y = make_samples()
    labels = np.array(["10", "9", "2"])[y]  # NumPy and the command sort these differently.
    np.save("X.npy", X)
    np.savetxt("y.txt", labels, "%s")
    command(f"glvq train X.npy --labels y.txt --log log.csv -o model {options}")
    model = be.GLVQ(**parameters).fit(X, labels)
    assert_same_file(model, "model")
    assert list(model.predict(X)) == command("glvq predict model X.npy").split()
    assert list(model.classes_[model.predict_proba(X).argmax(axis=1)]) == list(model.predict(X))
    assert list(model.classes_[model.distances(X).argmin(axis=1)]) == list(model.predict(X))
    history, log = pd.DataFrame(model.history_), pd.read_csv("log.csv").query("epoch > 0")
    np.testing.assert_allclose(history[["epoch", "accuracy"]], log[["epoch", "accuracy"]], 1e-4)
    assert be.GLVQ.load("model").score(X, labels.astype(int)) == model.score(X, labels) > 0.9


def test_a_frame_gives_the_bytes_of_its_csv_file():
    frame, y = make_frame()
    frame.assign(kind=y).to_csv("table.csv", index=False)
    command("glvq train table.csv --categorical grade --relevance diagonal -o model")
    model = be.GLVQ(relevance="diagonal").fit(frame, y)
    assert_same_file(model, "model")
    assert list(model.feature_names_in_) == list(frame)
    assert "colour=red" in model.encoded_features_
    assert len(model.relevances_) == len(model.encoded_features_) == model.prototypes_.shape[1]
    expected = command("glvq predict model table.csv").split()
    assert list(model.predict(frame)) == expected
    assert list(be.GLVQ.load("model").predict(frame.iloc[:, ::-1])) == expected
    with pytest.warns(UserWarning, match="feature names"):
        assert list(model.predict(frame.to_numpy())) == expected


def test_columns_are_named_by_their_labels():
    frame, y = make_frame()
    model = be.GLVQ(ignore_columns=["b, c", "1", "ripe", "grade"]).fit(frame, y)
    assert model.encoded_features_ == ["a", "colour=blue", "colour=green", "colour=red"]
    unnamed = frame.set_axis(range(6), axis=1)
    assert be.GLVQ(ignore_columns=[1, 2, 4, 5]).fit(unnamed, y).prototypes_.shape[1] == 4


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("names", [["row", "a", "label"], [0, 1, 2]])
def test_a_last_feature_that_looks_like_the_labels_stays_a_feature(names):
    X, y = make_samples()
    frame = pd.DataFrame({0: X[:, 5], 1: X[:, 4], 2: y}).set_axis(names, axis=1)
    model = be.GLVQ(ignore_columns=names[:1]).fit(frame, y)
    assert model.score(frame, y) == model.score(frame.to_numpy(), y) == 1


def test_validation_folds_and_starting_points_are_the_commands():
    frame, y = make_frame()
    frame = frame.drop(columns="grade")
    frame.assign(kind=y)[:180].to_csv("train.csv", index=False)
    frame.assign(kind=y)[180:].to_csv("valid.csv", index=False)
    facts = json.loads(command("glvq train train.csv --valid valid.csv --folds 3 --json -o first"))
    first = be.GLVQ(folds=3).fit(frame[:180], y[:180], valid=(frame[180:], y[180:]))
    assert_same_file(first, "first")
    assert first.summary_["cv_accuracy"] == pytest.approx(facts["cv_accuracy"], 1e-4)
    command("glvq train train.csv --init first -o second")
    assert_same_file(be.GLVQ(init=first).fit(frame[:180], y[:180]), "second")
    start = first.prototypes_, first.prototype_labels_
    kept = be.GLVQ(rate=1e-9, epochs=1).fit(frame[:180], y[:180], init_prototypes=start)
    np.testing.assert_allclose(kept.prototypes_, first.prototypes_, atol=1e-3)


def test_a_local_metric_follows_the_order_of_the_classes():
    X, y = make_samples()
    as_text = be.GLVQ(relevance="local", rank=2).fit(X, np.array(["2", "9", "10"])[y])
    as_numbers = be.GLVQ(relevance="local", rank=2).fit(X, np.array([2, 9, 10])[y])
    assert as_text.matrix_.shape == (3, 2, 6)
    np.testing.assert_array_equal(as_text.relevances_, as_numbers.relevances_[[2, 0, 1]])
    assert not hasattr(be.GLVQ().fit(X, y), "relevances_")


@pytest.mark.parametrize(
    "labels",
    [[False, True], ["NA", "é, ü"], ["1.1", "1.10"], ["", " "], [-1.0, 1.0], [2**62, 2**62 + 1]],
)
def test_labels_come_back_as_they_were_given(labels):
    X, y = make_samples()
    given = np.array(labels)[y % 2]
    model = pickle.loads(pickle.dumps(be.GLVQ().fit(X, given)))
    assert model.predict(X).dtype == given.dtype
    assert model.score(X, given) > 0.9


def test_it_works_in_a_parallel_search_of_a_pipeline_and_pickles():
    X, y = make_samples()
    pipeline = make_pipeline(StandardScaler(), be.GLVQ(threads=2))
    search = GridSearchCV(pipeline, {"glvq__prototypes": [1, 2]}, cv=2, n_jobs=2).fit(X, y)
    assert search.best_score_ > 0.9
    copy = pickle.loads(pickle.dumps(search))
    np.testing.assert_array_equal(copy.predict_proba(X), search.predict_proba(X))


def test_an_interrupted_fit_resumes_to_the_same_bytes():
    X, y = make_samples()
    be.GLVQ(epochs=300).fit(X, y).save("whole")
    stopped = be.GLVQ(epochs=300, checkpoint=Path("run"), time_limit=1e-4).fit(X, y)
    assert stopped.summary_["stop"] == "time"
    assert_same_file(be.GLVQ(epochs=300, checkpoint="run", resume=True).fit(X, y), "whole")


def test_a_saved_model_of_booleans_predicts_booleans():
    X, y = make_samples()
    be.GLVQ().fit(X, y > 0).save("model")
    assert be.GLVQ.load("model").predict(X).dtype == bool
    assert be.GLVQ.load("model").score(X, y > 0) > 0.9


def test_columns_and_marks_may_be_an_index_an_array_or_one_number():
    frame, y = make_frame()
    for columns in (frame.columns[1:], frame.columns[1:].to_numpy()):
        assert be.GLVQ(ignore_columns=columns).fit(frame, y).encoded_features_ == ["a"]
    X, y = make_samples()
    assert be.GLVQ(ignore_columns=0).fit(X, y).prototypes_.shape[1] == 5
    X[:4, 0] = -999
    with pytest.warns(be.Note, match="filled 4 missing"):
        be.GLVQ(missing=-999).fit(X, y)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_missing_label_is_refused_with_its_place(dtype):
    frame, y = make_frame()
    y[5] = None
    with pytest.raises(be.InputError, match=r"y\[5\] is missing"):
        be.GLVQ().fit(frame, y.astype(dtype))


def test_a_model_of_a_frame_says_what_is_wrong_with_other_input():
    X, y = make_samples()
    model = be.GLVQ().fit(pd.DataFrame(X), y)
    with pytest.raises(ValueError, match="Reshape your data"):
        model.predict(X[0])
    with pytest.raises(TypeError, match="dense data is required"):
        model.predict(scipy.sparse.csr_matrix(X))


def test_validation_data_must_be_a_pair():
    frame, y = make_frame()
    for valid in (frame, [(frame, y)]):
        with pytest.raises(TypeError, match="valid must be a pair"):
            be.GLVQ().fit(frame, y, valid=valid)


def test_a_model_to_start_from_that_does_not_suit_is_explained(searcher):
    X, y = make_samples()
    with pytest.raises(TypeError, match="init must be a path or a fitted GLVQ, not SSI"):
        be.GLVQ(init=searcher).fit(X, y)
    first = be.GLVQ().fit(X, y)
    with pytest.raises(be.ArgumentError, match="give the path"):
        clone(be.GLVQ(init=first)).fit(X, y)
    first.save("first")
    assert clone(be.GLVQ(init="first")).fit(X, y).score(X, y) > 0.9
