"""Writes a seeded variety of TIFFs with GDAL, and checks our pixels and masks against GDAL's."""

import io
import itertools
import subprocess
import sys

import numpy as np
from osgeo import gdal, gdal_array

gdal.UseExceptions()
random = np.random.default_rng(int(sys.argv[1]) if len(sys.argv) > 1 else 1)

# GDAL's type, and the bits that are stored if they are fewer.
TYPES = [(name, 0) for name in ("Byte", "UInt16", "Int16", "UInt32", "Int32", "UInt64", "Int64")]
TYPES += [(name, 0) for name in ("Float32", "Float64", "CInt16", "CInt32", "CFloat32", "CFloat64")]
TYPES += [("Byte", 1), ("Byte", 4), ("Byte", 7), ("UInt16", 10), ("UInt16", 12), ("UInt32", 17)]
TYPES += [("UInt32", 24), ("Float32", 16)]
MARKS = ["none", "tag", "aux.xml", "together", "inner mask", "mask", "band masks", "alpha"]
MARKS += ["sparse", "sparse with a tag"]


def choose(*options):
    return options[random.integers(len(options))]


def draw_pixels(kind, bits, shape):
    """Gives pixels, and a value for no data."""
    dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(gdal.GetDataTypeByName(kind)))
    if dtype.kind in "fc":
        pixels = random.normal(0, 900, shape) * choose(1, 1e-7)
        wide = kind in ("Float32", "Float64") and not bits
        no_data = choose(-9999.9, np.nan, float(np.finfo(dtype).min)) if wide else -1024
        return (pixels + 5j if dtype.kind == "c" else pixels).astype(dtype), no_data
    low, high = (0, 2**bits - 1) if bits else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    pixels = random.integers(low, high, shape, dtype, endpoint=True)
    pixels[:, 0, :2] = dtype.type(low + 1), dtype.type(high - 1)  # Floats cannot tell these apart.
    return pixels, choose(low, high)


def draw_options(bits):
    options = choose(["BLOCKYSIZE=8"], ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"])
    options += ["COMPRESS=" + choose("NONE", "LZW", "DEFLATE", "PACKBITS", "ZSTD")]
    options += ["INTERLEAVE=" + choose("PIXEL", "BAND"), "ENDIANNESS=" + choose("LITTLE", "BIG")]
    return options + ["BIGTIFF=" + choose("YES", "NO")] + [f"NBITS={bits}"] * (bits > 0)


def draw_holes(shape):
    return random.random(shape) < 0.3


def add_masks(data, mark):
    gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES" if mark == "inner mask" else "NO")
    for number in range(data.RasterCount if mark == "band masks" else 1):
        band = data.GetRasterBand(number + 1)
        band.CreateMaskBand(0 if mark == "band masks" else gdal.GMF_PER_DATASET)
        band.GetMaskBand().WriteArray(255 * draw_holes((band.YSize, band.XSize)).astype("u1"))


def write(path, kind, bits, mark):
    count = choose(2, 4) if mark == "alpha" else choose(1, 1, 2, 3, 5)
    pixels, no_data = draw_pixels(kind, bits, (count, *random.integers(33, 50, 2)))
    options = draw_options(bits) + ["SPARSE_OK=YES"] * mark.startswith("sparse")
    options += ["PROFILE=BASELINE"] * (mark == "aux.xml")
    photometric = choose("MINISBLACK", "RGB") if count >= 3 else "MINISBLACK"
    if count == 1 and kind in ("Byte", "UInt16"):
        photometric = choose("MINISBLACK", "MINISWHITE", "PALETTE")
    options += ["PHOTOMETRIC=" + photometric]
    data = gdal.GetDriverByName("GTiff").Create(
        path, *pixels.shape[:0:-1], count, gdal.GetDataTypeByName(kind), options
    )
    bands = [data.GetRasterBand(number + 1) for number in range(count)]
    if photometric == "PALETTE":
        table = gdal.ColorTable()
        for index in range(min(300, 2 ** (bits or 8 * pixels.itemsize))):
            table.SetColorEntry(index, tuple(map(int, random.integers(0, 256, 3))))
        bands[0].SetColorTable(table)
    if mark == "alpha":
        bands[-1].SetColorInterpretation(gdal.GCI_AlphaBand)
        pixels[-1][draw_holes(pixels.shape[1:])] = 0
    elif mark == "together":
        no_data = 1
        data.SetMetadataItem("NODATA_VALUES", " ".join(["1"] * count))
    elif mark in ("tag", "aux.xml", "sparse with a tag") or ("mask" in mark and choose(0, 1)):
        for band in bands:
            band.SetNoDataValue(no_data)
    if mark != "alpha":
        pixels[draw_holes(pixels.shape) | draw_holes(pixels.shape[1:])] = no_data
    for band, values in zip(bands, pixels, strict=True):
        band.WriteArray(values[:16, :20] if mark.startswith("sparse") else values)
    if mark == "inner mask" and choose(0, 1):
        data.BuildOverviews("NEAREST", [2])
    if "mask" in mark:
        add_masks(data, mark)
    return f"{path}: {count} of {kind}, {mark}, {no_data}, {options}"


def write_photograph(path, driver, options):
    """The lossy codecs take only colours, and a COG turns alpha into a mask."""
    pixels = random.integers(0, 256, (4 if driver == "COG" else 3, 140, 150), "u1")
    pixels[3:] = 255 * draw_holes(pixels.shape[1:])
    source = gdal_array.OpenArray(pixels)
    for number in range(len(pixels)):
        source.GetRasterBand(number + 1).SetColorInterpretation(gdal.GCI_RedBand + number)
    gdal.GetDriverByName(driver).CreateCopy(path, source, options=options)
    return f"{path}: {driver}, {options}"


def write_large_strips(path):
    """These are read by scanlines, with a handle for each plane."""
    options = ["BLOCKYSIZE=600", "COMPRESS=PACKBITS", "INTERLEAVE=BAND", "PHOTOMETRIC=RGB"]
    data = gdal.GetDriverByName("GTiff").Create(path, 900, 610, 3, gdal.GDT_Float64, options)
    data.WriteArray(random.normal(0, 1, (3, 30, 40)), 5, 580)
    return f"{path}: large strips"


def expect(path, has_palette):
    """Gives the values and the missing pixels of each band, and those missing by default."""
    data = gdal.Open(path)
    bands = [data.GetRasterBand(number + 1) for number in range(data.RasterCount)]
    values = [band.ReadAsArray().real for band in bands]
    missing = [band.GetMaskBand().ReadAsArray() == 0 for band in bands]
    bits = int(bands[0].GetMetadataItem("NBITS", "IMAGE_STRUCTURE") or 8)
    is_colour = bands[0].GetColorInterpretation() == gdal.GCI_RedBand
    if data.GetMetadataItem("MINISWHITE", "IMAGE_STRUCTURE"):
        values[0] = (2**bits - 1 if bits != 8 else np.iinfo(values[0].dtype).max) - values[0]
    elif has_palette:
        table = bands[0].GetColorTable()
        colours = np.array([table.GetColorEntry(i)[:3] for i in range(table.GetCount())], "u1")
        values, missing = list(colours[values[0]].transpose(2, 0, 1)), missing * 3
        is_colour, bits = True, 8
    if bits < 8:
        values = [np.rint(band * (255 / (2**bits - 1))).astype("u1") for band in values]
    if bands[-1].GetColorInterpretation() == gdal.GCI_AlphaBand:
        # GDAL's mask follows only an alpha of 8 or 16 bits, but its warper follows any.
        missing[:-1] = [band | (values[-1] == 0) for band in missing[:-1]]
    needs_all = values[0].itemsize == 1 and bands[0].GetMaskFlags() & gdal.GMF_NODATA
    default = (np.all if needs_all else np.any)(missing[: 3 if is_colour else 1], axis=0)
    return values, missing, default, is_colour


def next_image(output):
    width, height, channels, size = map(int, output.readline().split())
    pixels = output.read(width * height * channels * size)
    return np.frombuffer(pixels, {1: "u1", 2: "u2", 4: "f4"}[size]).reshape(height, width, channels)


def check(path, about, rasters, images):
    values, missing, default, is_colour = expect(path, "PALETTE" in about)
    with np.errstate(over="ignore"):
        floats = np.array(values).astype("f4")
    is_bad = ~np.isfinite(floats)
    colours = floats[: 3 if is_colour else 1]
    default |= is_bad[: len(colours)].any(axis=0)

    grey = next_image(rasters)[..., 0]
    assert (np.isnan(grey) == default).all(), about
    kept = colours[:, ~default].astype("f8")
    error = grey[~default] - ([0.299, 0.587, 0.114] if is_colour else [1]) @ kept
    rounding = 0 if "Float" in about else 0.51
    assert (abs(error) <= rounding + 1e-6 * abs(kept).sum(axis=0)).all(), about
    for band in np.where(missing | is_bad, np.nan, floats):
        np.testing.assert_array_equal(next_image(rasters)[..., 0], band, about)

    image = next_image(images).transpose(2, 0, 1)
    assert (image[: len(colours), ~default] == colours[:, ~default]).all(), about
    absent = (image[-1] == 0) & (len(image) % 2 == 0) | np.isnan(image).any(axis=0)
    assert (absent == default).all(), about


def main():
    files = {}
    for (kind, bits), mark in itertools.product(TYPES, MARKS):
        # GDAL's own masks fail on these.
        if mark == "together" and (kind.startswith("C") or kind.endswith("Int64")):
            continue
        path = f"{len(files)}.tif"
        files[path] = write(path, kind, bits, mark)
    for driver, *options in (
        ("COG", "COMPRESS=JPEG", "BLOCKSIZE=128"),
        ("COG", "COMPRESS=WEBP", "BLOCKSIZE=128"),
        ("GTiff", "COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "BLOCKYSIZE=16"),
        ("GTiff", "COMPRESS=LERC"),
    ):
        path = f"{len(files)}.tif"
        files[path] = write_photograph(path, driver, options)
    files["large.tif"] = write_large_strips("large.tif")
    rasters = io.BytesIO(subprocess.check_output(["dump_image", "--bands", *files]))
    images = io.BytesIO(subprocess.check_output(["dump_image", *files]))
    for path, about in files.items():
        check(path, about, rasters, images)
    assert not rasters.read() and not images.read()


main()
