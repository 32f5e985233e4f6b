import html
import json
from pathlib import Path

import besteffort as be
import numpy as np
import pandas as pd
import pytest
from conftest import command, make_samples


def test_a_study_has_the_rows_of_the_command():
    X, y = make_samples()
    np.save("X.npy", X)
    np.savetxt("y.txt", y, "%d")
    options = "--prototypes 2 --epochs 2 --threads 1 --batch 4,64 --repeats 2"
    theirs = json.loads(command(f"study glvq X.npy --labels y.txt {options} --json -o theirs"))
    estimator = be.GLVQ(prototypes=2, epochs=2, threads=1)
    ours = be.study(estimator, X, y, batch=[4, 64], repeats=2, output="ours")
    columns = ["options", "accuracy"]
    rows = pd.DataFrame(ours.configurations)[columns]
    assert len(rows) == 3
    assert rows.equals(pd.DataFrame(theirs["configurations"])[columns])
    assert html.escape(Path("ours/report.html").read_text()) in ours._repr_html_()
    assert vars(estimator) == vars(be.GLVQ(prototypes=2, epochs=2, threads=1))


def test_ssi_is_studied_over_its_own_knobs(corpus):
    found = be.study(be.SSI(epochs=1, threads=1), corpus, dim=np.array([8, 16]), repeats=1)
    assert any("--dim 8" in row["options"] for row in found.configurations)
    with pytest.raises(TypeError, match="prototypes"):
        be.study(be.SSI(), corpus, prototypes=[1, 2])


def test_tuning_gives_an_estimator_that_trains_as_its_options_do(corpus):
    found = be.tune(be.SSI(dim=8, epochs=1, variant="full"), corpus, time_limit=0.5)
    corpus.save("corpus")
    command(f"ssi train corpus {found.options} --mode lockstep -o model")
    found.estimator.mode = "lockstep"
    found.estimator.fit(corpus).save("ours")
    assert Path("ours").read_bytes() == Path("model").read_bytes()
    assert pd.DataFrame(found.configurations)["options"][0] == found.options
    assert html.escape(found.conclusion) in found._repr_html_()


@pytest.mark.parametrize(
    "option",
    [{"random_state": [1, 2]}, {"target_accuracy": [60, 70]}, {"relevance": ["none", "matrix"]}],
)
def test_a_list_that_cannot_be_swept_is_refused_by_its_name(option):
    with pytest.raises(be.ArgumentError, match=f"{min(option)} takes one value"):
        be.study(be.GLVQ(), *make_samples(), **option)
