"""Re-ranking and the work on images, each beside the command."""

import json
import pickle
from pathlib import Path

import besteffort as be
import numpy as np
import pytest
from conftest import RELEASED, assert_same_file, command, make_samples
from scipy.spatial.distance import cdist

FACE = RELEASED / "face.png"


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({"method": "rlsim", "measure": "jaccard-k"}, "--measure jaccard-k"),
        ({"method": "reciprocal", "lambda_": 0.5}, "--method reciprocal --lambda 0.5"),
        ({"method": "lhrr", "neighbors": 5, "length": 9}, "--method lhrr --neighbors 5 --length 9"),
    ],
)
def test_reranking_is_the_commands(parameters, options):
    X, y = make_samples(60)
    np.save("d.npy", distances := cdist(X, X))
    np.savetxt("y.txt", y, "%d")
    outputs = "--json -o lists.npy --distances new.npy"
    facts = json.loads(command(f"rerank d.npy --classes y.txt {options} {outputs}"))
    found = be.reranking(distances, classes=y, **parameters)
    np.testing.assert_array_equal(be.rerank(distances, **parameters), np.load("lists.npy"))
    expected = np.take_along_axis(np.load("new.npy"), found.lists, axis=1)
    np.testing.assert_array_equal(found.distances, expected)
    assert found.after == pytest.approx(facts["after"], 1e-4)


def test_features_lists_fusion_and_probes_are_the_commands():
    X, _ = make_samples(70)
    X, probes = X[:60], X[60:]
    lists = be.rerank(X, method="none")
    for name, array in {"X": X, "lists": lists, "probes": probes}.items():
        np.save(name, array)
    command("rerank X.npy lists.npy -o fused.npy")
    np.testing.assert_array_equal(be.rerank(X, lists), np.load("fused.npy"))
    command("rerank X.npy --probes probes.npy --method lhrr -o found.npy")
    np.testing.assert_array_equal(be.rerank(X, probes=probes, method="lhrr"), np.load("found.npy"))
    with pytest.raises(be.InputError, match="similarities"):
        be.rerank(1 / (1 + cdist(X, X)))


def test_texture_is_the_commands():
    image = be.read_image(FACE)[40:90, 30:100]
    np.save("image.npy", image)
    np.save("mask.npy", (image < 200).astype(np.uint8))
    options = "--levels 16 --features contrast,entropy --offset 2,0 --offset 0,1 --combine each"
    command(f"texture image.npy --window 5 --mask mask.npy {options} -o maps.npy")
    same = {"levels": 16, "features": ["contrast", "entropy"], "combine": "each"}
    same["offset"] = [(2, 0), (0, 1)]
    for given in [
        {"image": image, "mask": image < 200},
        {"image": np.ma.array(image, mask=image >= 200)},
    ]:
        np.testing.assert_array_equal(be.texture(window=5, **given, **same), np.load("maps.npy"))
    assert [name[:7] for name in be.texture_names(**same)] == ["contras", "entropy"] * 2


def test_the_matrix_of_haralicks_example():
    image = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]])
    counts = be.cooccurrence(image, levels=4, offset=(1, 0))
    assert counts.tolist() == [[[4, 2, 1, 0], [2, 4, 0, 0], [1, 0, 6, 1], [0, 0, 1, 2]]]
    assert be.cooccurrence(image, levels=4).sum() == 2 * (12 + 12 + 9 + 9)


@pytest.mark.parametrize("kind", ["gradient", "color", "texture"])
def test_features_are_the_commands(kind):
    command(f"features {kind} -o rows.npy", FACE)
    describe, expected = getattr(be, f"{kind}_features"), np.load("rows.npy")
    np.testing.assert_array_equal(describe(be.read_image(FACE)[None]), expected)
    np.testing.assert_array_equal(describe([FACE] * 17), expected.repeat(17, axis=0))


def test_the_eye_detector_is_the_commands():
    Path("eyes.tsv").write_text("face.png 59 80 111 80\n")
    options = "--prototypes 2 --eye-crops 50 --other-crops 50 --epochs 2"
    command(f"eyes train --eyes eyes.tsv {options} -o model", RELEASED)
    image, eyes = be.read_image(FACE), [59, 80, 111, 80]
    detector = be.EyeDetector(2, eye_crops=50, other_crops=50, epochs=2).fit([image], [eyes])
    assert_same_file(detector, "model")
    faces = pickle.loads(pickle.dumps(detector)).detect(image)
    np.testing.assert_allclose(faces[0, :4], eyes, atol=5)
    np.testing.assert_array_equal(be.EyeDetector.load("model").detect(FACE), faces)
    assert detector.errors([FACE], [eyes]) < 0.1
    assert detector.detect(np.zeros((30, 30), np.uint8)).shape == (0, 5)


@pytest.mark.parametrize("kind", ["gradient", "color", "texture"])
def test_the_rows_of_one_colour_image_do_not_pass_for_images(kind):
    with pytest.raises(TypeError, match="list of images"):
        getattr(be, f"{kind}_features")(np.dstack([be.read_image(FACE)] * 3))


def test_the_maps_are_named_under_the_options_that_made_them():
    options = {"window": 5, "edges": "nan", "features": "contrast"}
    assert len(be.texture(FACE, **options)) == len(be.texture_names(**options))


def test_one_probe_or_one_step_needs_no_list():
    X, _ = make_samples(60)
    np.testing.assert_array_equal(be.rerank(X, probes=X[0]), be.rerank(X, probes=X[:1]))
    np.testing.assert_array_equal(be.rerank(X, cpu_steps="update,sort"), be.rerank(X))


def test_a_wrong_shape_is_blamed_on_the_right_argument():
    X, _ = make_samples(60)
    with pytest.raises(be.InputError, match=f"2 columns, but .* {X.shape[1]} features"):
        be.rerank(X, probes=X[:3, :2])
    image = be.read_image(FACE)
    with pytest.raises(be.InputError, match="the mask: is .* but the image is"):
        be.texture(image, mask=image[:5])
