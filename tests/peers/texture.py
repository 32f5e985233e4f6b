"""Checks texture features against published values, scikit-image and the formulas."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from skimage.feature import graycomatrix, graycoprops

IBSI_NAMES = {
    "Joint maximum": "max_probability",
    "Joint average": "mean",
    "Joint variance": "variance",
    "Joint entropy": "entropy",
    "Difference average": "dissimilarity",
    "Angular second moment": "asm",
    "Normalised inverse difference": "idn",
    "Inverse difference moment": "homogeneity",
    "Normalised inverse difference moment": "idmn",
    "Cluster tendency": "sum_variance",
    "Information correlation 1": "imc1",
    "Information correlation 2": "imc2",
}


def our_name(published):
    return IBSI_NAMES.get(published, published.lower().replace(" ", "_"))


def compute(command, *arguments, output="out.npy"):
    """The values by feature: a map, or one for each image."""
    words = ["besteffort", *command.split(), *map(str, arguments), "-o", output, "--json"]
    names = json.loads(subprocess.check_output(words))["features"]
    values = np.load(output) if output.endswith(".npy") else tifffile.imread(output)
    return dict(zip(names, values if command == "texture" else values.T, strict=True))


def ibsi(folder):
    volume, mask = (np.loadtxt(Path(folder, name)) for name in ("phantom.txt", "mask.txt"))
    files = [f"slice{z}.png" for z in range(4)]
    for file, pixels in zip(files, (volume * mask).reshape(4, 4, 5), strict=True):
        Image.fromarray(pixels.astype("u1")).save(file)
    shared = ["--features=all", "--levels=6", "--range=1,6", "--first-level=1", "--nodata=0"]
    aggregations = {
        "2D, averaged": [],
        "2D, slice-merged": ["--combine", "merged"],
        "2.5D, direction-merged": ["--merge-images"],
        "2.5D, merged": ["--merge-images", "--combine", "merged"],
    }
    ours = {k: compute("features texture", *files, *shared, *v) for k, v in aggregations.items()}
    with Path(folder, "glcm_reference.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["aggregation"] in ours]
    assert len(rows) == 100
    for row in rows:
        value = ours[row["aggregation"]][our_name(row["feature"])].mean()
        assert float(f"{value:.3g}") == float(row["value"]), (row, value)


def haralick(path):
    example = json.loads(Path(path).read_text())
    Image.fromarray(np.array(example["image"], "u1")).save("example.png")
    for case in example["features_symmetric"]:
        name, (dy, dx) = our_name(case["name"]), case["dy_dx"]
        options = ["example.png", "--levels", 4, "--range", "0,3", "--offset", f"{dx},{dy}"]
        whole = compute("features texture", *options, "--features", name)[name][0]
        window = compute("texture", *options, "--features", name, "--window", 4)[name][2, 2]
        np.testing.assert_allclose([whole, window], case["value"], rtol=1e-6)


def by_the_formulas(p):
    def entropy(q):
        return -(q[q > 0] * np.log2(q[q > 0])).sum()

    i, j = np.indices(p.shape)
    sums, gaps = (np.bincount(k.ravel(), p.ravel()) for k in (i + j, abs(i - j)))
    margins = entropy(p.sum(1)), entropy(p.sum(0))
    shared, centred = max(sum(margins) - entropy(p), 0), i + j - (p * (i + j)).sum()
    return {
        "variance": (p * (i - (p * i).sum()) ** 2).sum(),
        "mean": (p * i).sum(),
        "sum_variance": (p * centred**2).sum(),
        "sum_entropy": entropy(sums),
        "entropy": entropy(p),
        "difference_entropy": entropy(gaps),
        "imc1": -shared / max(margins),
        "imc2": np.sqrt(1 - np.exp(-2 * shared)),
        "max_probability": p.max(),
        "autocorrelation": (p * i * j).sum(),
        "cluster_shade": (p * centred**3).sum(),
        "cluster_prominence": (p * centred**4).sum(),
    }


def random_windows():
    random = np.random.default_rng(1)
    pixels = (random.normal(0, 9, (70, 90)).cumsum(1) % 256).astype("u1")
    Image.fromarray(pixels).save("walk.png")
    properties = ["contrast", "dissimilarity", "homogeneity", "ASM", "energy", "correlation"]
    for window, levels, dx, dy, symmetric in [
        (7, 32, 1, 0, True),
        (8, 256, 1, 1, False),
        (31, 16, 0, 3, True),
        (15, 50, 1, -1, False),
    ]:
        options = ["--window", window, "--levels", levels, "--offset", f"{dx},{dy}"]
        options += ["--features", "all"] + ["--directed"] * (not symmetric)
        maps = compute("texture", "walk.png", *options)
        quantised = (pixels.astype(int) * levels // 256).astype("u1")
        for y, x in [(0, 0), (69, 89), *random.integers((70, 90), size=(8, 2))]:
            top, left = y - window // 2, x - window // 2
            part = quantised[max(top, 0) : top + window, max(left, 0) : left + window]
            # scikit-image takes a length and a clockwise angle.
            way = [np.hypot(dx, dy)], [np.arctan2(dy, dx)]
            matrix = graycomatrix(part, *way, levels, symmetric, normed=True)
            expected = {name.lower(): graycoprops(matrix, name)[0, 0] for name in properties}
            for name, value in (expected | by_the_formulas(matrix[:, :, 0, 0])).items():
                np.testing.assert_allclose(maps[name][y, x], value, 1e-5, 1e-5, err_msg=name)


def geotiff():
    bands = np.random.default_rng(2).integers(1, 4000, (3, 150, 70)).astype("u2")
    bands[1, 40:44, 9:30] = 0
    tags = [
        (33550, "d", 3, (30.0, 30.0, 0.0)),
        (33922, "d", 6, (0.0, 0.0, 0.0, 5e5, 4e6, 0.0)),
        (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32630)),
        (34737, "s", 0, "WGS 84|"),
    ]
    np.save("band.npy", np.where(bands[1] == 0, np.nan, bands[1]).astype("f4"))
    options = ["--features", "contrast,entropy", "--window", 5, "--range"]
    expected = compute("texture", "band.npy", *options, "0,4096")
    assert (np.isnan(expected["entropy"]) == (bands[1] == 0)).all()
    for pixels, layout in [
        (bands, {"planarconfig": "separate", "rowsperstrip": 7}),
        (bands.transpose(1, 2, 0), {"planarconfig": "contig", "tile": (32, 48)}),
        (bands.astype("i2"), {"planarconfig": "separate", "compression": "zlib"}),
        (bands.astype("u4"), {"planarconfig": "separate", "byteorder": ">", "bigtiff": True}),
    ]:
        extra = [*tags, (42113, "s", 0, "0")]
        tifffile.imwrite("in.tif", pixels, photometric="minisblack", extratags=extra, **layout)
        maps = compute("texture", "in.tif", *options, "0,4095", "--band", 2, output="out.tif")
        np.testing.assert_array_equal(list(maps.values()), list(expected.values()), str(layout))
        with tifffile.TiffFile("out.tif") as written:
            for code, _, _, value in tags:
                assert written.pages[0].tags[code].value == value


def colors():
    random = np.random.default_rng(3)
    images = [random.integers(0, 256, (37, 41, n)).astype("u1") for n in (3, 4, 2)]
    images += [
        random.integers(0, 65536, (50, 9, 3)).astype("u2"),
        np.full((900, 2500, 3), 255, "u1"),
    ]
    files = [f"{n}.tif" for n in range(len(images))]
    for file, pixels in zip(files, images, strict=True):
        channels = pixels.shape[2]
        alpha = ["unassalpha"] if channels % 2 == 0 else None
        kind = "rgb" if channels > 2 else "minisblack"
        tifffile.imwrite(file, pixels, photometric=kind, extrasamples=alpha, planarconfig="contig")
    for bins in (2, 3, 4, 17, 64):
        options = ["--bins", str(bins), "--counts", "-o", "counts.npy"]
        subprocess.check_output(["besteffort", "features", "color", *files, *options])
        for pixels, counts in zip(images, np.load("counts.npy"), strict=True):
            kept = pixels.reshape(-1, pixels.shape[2]).astype(int)
            kept = kept if pixels.shape[2] == 3 else kept[kept[:, -1] > 0]
            levels = kept[:, [0, 1, 2] if pixels.shape[2] > 2 else [0, 0, 0]] * bins
            places = (levels >> 8 * pixels.itemsize) @ [bins * bins, bins, 1]
            np.testing.assert_array_equal(counts, np.bincount(places, minlength=bins**3))


globals()[sys.argv[1]](*sys.argv[2:])
