"""Images as arrays: (y, x), or (y, x, channel) with 1 to 4 channels."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._job import Job, run
from ._library import CData, FilePath, borrow, create, encode_path, ffi, is_path, lib, numeric

Image: TypeAlias = ArrayLike | FilePath

_DTYPES = {lib.BE_DEPTH_8: np.uint8, lib.BE_DEPTH_16: np.uint16, lib.BE_DEPTH_FLOAT: np.float32}
_DEPTHS = {"u1": lib.BE_DEPTH_8, "u2": lib.BE_DEPTH_16}


def _read(path: FilePath) -> CData:
    return create("be_image", lib.be_image_read, encode_path(path))


def read_image(path: FilePath) -> NDArray[Any]:
    """Reads PNG, JPEG, GIF, TIFF or PNM, as the command does."""
    image = run(lambda _: _read(path))
    shape = [image.height, image.width] + [image.channels] * (image.channels > 1)
    return borrow(image.pixels, image, _DTYPES[image.depth], *shape)


def describe_image(job: Job, image: Any) -> CData:
    """Samples that are not unsigned, of 8 or 16 bits, are taken as float32."""
    if is_path(image):
        return job.keep(_read(image))
    if getattr(image, "mode", None) in ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB"):
        raise InputError(f"an image of Pillow's mode {image.mode} needs convert('RGB') first")
    given = numeric(image, "an image")
    if given.size == 0 or given.ndim not in (2, 3) or given[0, 0].size > 4:
        raise InputError(f"an image is (y, x), or (y, x, 1 to 4 channels), not {given.shape}")
    depth = _DEPTHS.get(given.dtype.str[1:], lib.BE_DEPTH_FLOAT)
    pixels = np.require(given, _DTYPES[depth], ["C", "A"])
    return job.struct(
        "be_image",
        height=pixels.shape[0],
        width=pixels.shape[1],
        channels=pixels[0, 0].size,
        depth=depth,
        pixels=ffi.from_buffer(pixels),
    )


def list_images(images: Iterable[Image]) -> list[Any]:
    """One array, grey or with channels, is refused, since its rows would pass for images."""
    shape: tuple[int, ...] = getattr(images, "shape", ())
    if is_path(images) or len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4):
        raise TypeError("expected a list of images, or an array with one for each first index")
    return list(images)


def describe_images(job: Job, images: list[Any]) -> CData:
    return job.pointers("be_image", [describe_image(job, one) for one in images])
