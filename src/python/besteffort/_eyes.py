"""An eye detector for whole photographs."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError, InputError
from ._images import Image, describe_image, describe_images, list_images
from ._job import Job, run
from ._library import (
    CData,
    FilePath,
    Model,
    check,
    count,
    encode_path,
    ffi,
    is_path,
    lib,
    numeric,
    real,
)
from ._training import Trainable

KIND = "be_eye_model"
MOST_CROPS = 1_000_000


@dataclass(eq=False, repr=False)
class EyeDetector(Trainable):
    """Finds pairs of eyes. The parameters are the options of `besteffort eyes train`.

    A face is (left x, left y, right x, right y), in pixels from the top left. Left means the left
    of the image.
    """

    prototypes: int | None = None
    _: KW_ONLY
    eye_crops: int | None = None
    other_crops: int | None = None
    init: "FilePath | EyeDetector | None" = None

    def fit(
        self,
        images: Iterable[Image],
        eyes: Iterable[ArrayLike],
        *,
        negatives: Iterable[Image] = (),
        valid: tuple[Iterable[Image], Iterable[ArrayLike]] | None = None,
    ) -> Self:
        """`eyes` has a face, or a row for each face, for each image. `negatives` have no faces."""
        faces, empty = (list_images(images), list(eyes)), list_images(negatives)
        held_out = None if valid is None else (list_images(valid[0]), list(valid[1]))

        def train(job: Job, options: CData) -> Model:
            own = job.struct(
                "be_eye_options",
                prototypes=count("prototypes", self.prototypes, 1, lib.BE_EYE_MAX_PROTOTYPES),
                eye_crops=count("eye-crops", self.eye_crops, 1, MOST_CROPS),
                other_crops=count("other-crops", self.other_crops, 1, MOST_CROPS),
                validation=None if held_out is None else _faces(job, *held_out),
                initial=self._initial(job, KIND, self.init),
                negative_count=len(empty),
                **_sources(job, empty, "negative_"),
            )
            return Model(KIND, lib.be_eyes_train, _faces(job, *faces), own, options)

        self._train(train, lambda x: lib.be_glvq_model_progress(lib.be_eye_model_classifier(x)))
        return self

    @classmethod
    def load(cls, path: FilePath) -> Self:
        self = cls()
        self._model = run(lambda _: Model.open(KIND, path))
        return self

    def detect(
        self,
        image: Image,
        *,
        threshold: float = 0,
        min_distance: float | None = None,
        max_distance: float | None = None,
        max_tilt: float | None = None,
    ) -> NDArray[np.float64]:
        """A row for each face, the most plausible first: its four coordinates, and its score."""
        model = self._fitted().handle

        def work(job: Job) -> NDArray[np.float64]:
            options = _detect_options(job, threshold, min_distance, max_distance, max_tilt)
            team, pixels = job.team(self.threads, self.backend), describe_image(job, image)
            found, length = ffi.new("be_eye_pair **"), ffi.new("size_t *")
            check(lib.be_eyes_detect(model, team, pixels, options, found, length))
            pairs = job.keep(ffi.gc(found[0], lib.be_eye_pairs_destroy))
            faces = (pairs[i] for i in range(length[0]))
            rows = [(f.left.x, f.left.y, f.right.x, f.right.y, f.score) for f in faces]
            return np.array(rows, np.float64).reshape(-1, 5)

        return run(work)

    def errors(
        self, images: Iterable[Image], eyes: Iterable[ArrayLike], **options: Any
    ) -> NDArray[np.float64]:
        """For each labelled face, the worse eye's error over the distance between the eyes.

        It is infinite where nothing was found. The options are `detect`'s.
        """
        model, labelled = self._fitted().handle, (list_images(images), list(eyes))

        def work(job: Job) -> NDArray[np.float64]:
            faces, team = _faces(job, *labelled), job.team(self.threads, self.backend)
            errors, own = np.empty(faces.count), _detect_options(job, **options)
            check(lib.be_eyes_measure(model, team, faces, own, job.array("double", errors)))
            return errors

        return run(work)


def _sources(job: Job, images: list[Any], prefix: str = "") -> dict[str, CData]:
    """Files are left for the library to read as it needs them."""
    if all(map(is_path, images)):
        return {f"{prefix}paths": job.texts(images, encode_path)}
    return {f"{prefix}images": describe_images(job, images)}


def _faces(job: Job, images: list[Any], eyes: list[ArrayLike]) -> CData:
    if len(images) != len(eyes):
        raise InputError(f"there are {len(images)} images, but eyes for {len(eyes)}")
    faces = []
    for image, given in enumerate(eyes):
        rows = np.atleast_2d(numeric(given, "eyes"))
        if rows.shape[1:] != (4,) or not np.isfinite(rows).all():
            raise InputError(f"image {image}: a face is (left x, left y, right x, right y)")
        faces += [(image, row[:2], row[2:]) for row in rows.astype(float).tolist()]
    return job.struct(
        "be_faces",
        count=len(faces),
        image_count=len(images),
        faces=ffi.new("be_face[]", faces),
        **_sources(job, images),
    )


def _detect_options(
    job: Job,
    threshold: float = 0,
    min_distance: float | None = None,
    max_distance: float | None = None,
    max_tilt: float | None = None,
) -> CData:
    tilt = real("max-tilt", max_tilt)
    if tilt is not None and not 0 <= tilt <= lib.BE_EYE_MAX_TILT:
        raise ArgumentError(f"max_tilt must be from 0 to {lib.BE_EYE_MAX_TILT} degrees")
    return job.struct(
        "be_detect_options",
        threshold=real("threshold", threshold),
        least_distance=real("min-distance", min_distance, lib.BE_RANGE_POSITIVE),
        most_distance=real("max-distance", max_distance, lib.BE_RANGE_POSITIVE),
        most_tilt=lib.BE_EYE_UPRIGHT if tilt == 0 else tilt,
    )
