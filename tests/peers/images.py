"""Checks our decoders against PngSuite's pixels, and on files that Pillow and tifffile write."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, ImageOps


def decode(path):
    header, pixels = subprocess.check_output(["dump_image", path]).split(b"\n", 1)
    width, height, channels, size = map(int, header.split())
    return np.frombuffer(pixels, {1: "u1", 2: "u2", 4: "f4"}[size]).reshape(height, width, channels)


def as_rgba(pixels):
    channels = pixels.shape[2]
    colour = pixels[..., :3] if channels >= 3 else pixels[..., [0, 0, 0]]
    opaque = np.full_like(pixels[..., :1], np.iinfo(pixels.dtype).max)
    return np.concatenate([colour, opaque if channels % 2 else pixels[..., -1:]], axis=2)


def pngsuite(folder):
    files = sorted(Path(folder, "png").glob("*.png"))
    assert len(files) == 161
    with tarfile.open(Path(folder, "expected_rgba_json.tar.gz")) as archive:
        expected = {
            Path(m.name).stem: json.load(archive.extractfile(m))
            for m in archive
            if m.name.endswith(".json")
        }
    wrong = [f.name for f in files if as_rgba(decode(f)).ravel().tolist() != expected[f.stem]]
    assert not wrong, wrong


def check_truncation(path):
    data = Path(path).read_bytes()
    Path("cut").write_bytes(data[: len(data) * 2 // 3])
    failed = subprocess.run(["dump_image", "cut"], capture_output=True)
    assert failed.returncode == 1 and failed.stderr.startswith(b"cut: "), data[:4]


def formats():
    random = np.random.default_rng(1)
    picture = Image.fromarray(random.integers(0, 256, (9, 13, 3), "u1")).resize((67, 45))
    cases = [("GIF", mode, {"interlace": i}) for mode in "LP" for i in (False, True)]
    cases += [("PPM", mode, {}) for mode in ("1", "L", "RGB")]
    cases += [("JPEG", mode, {"progressive": p}) for mode in ("L", "RGB", "CMYK") for p in (0, 1)]
    cases += [
        ("TIFF", mode, {"compression": "tiff_lzw"}) for mode in ("1", "L", "P", "RGBA", "CMYK")
    ]
    cases += [("TIFF", "RGB", {"compression": "jpeg"}), ("PNG", "LA", {})]
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        cases.append(("JPEG", "RGB", {"exif": exif}))
    for kind, mode, options in cases:
        picture.convert(mode).save("image", kind, **options)
        expected = np.asarray(ImageOps.exif_transpose(Image.open("image")).convert("RGBA"))
        difference = np.abs(as_rgba(decode("image")).astype(int) - expected).max()
        assert difference <= (2 if kind == "JPEG" or mode == "CMYK" else 0), (kind, mode, options)
        check_truncation("image")

    deep = random.integers(0, 65536, (40, 50, 3), "u2")
    for options in (
        {},
        {"byteorder": ">"},
        {"tile": (16, 32)},
        {"bigtiff": True, "rowsperstrip": 7},
    ):
        for pixels in (deep, deep[..., 0], deep[..., 0].astype("f4") - 0.5):
            tifffile.imwrite("image.tif", pixels, **options)
            assert (decode("image.tif").squeeze() == pixels).all(), options
    tifffile.imwrite(
        "image.tif", deep.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
    )
    assert (decode("image.tif") == deep).all()
    Path("image").write_bytes(b"P6 50 40 65535\n" + deep.astype(">u2").tobytes())
    assert (decode("image") == deep).all()
    Path("image").write_text("P2\n# by hand\n3 1\n15\n0 5 15\n")
    assert decode("image").ravel().tolist() == [0, 85, 255]


{"pngsuite": pngsuite, "formats": formats}[sys.argv[1]](*sys.argv[2:])
