"""The one object that answers. The service and the command line both call it."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from eigenfaces.core import answers
from eigenfaces.core.arrays import Vector
from eigenfaces.core.labels import clean_label
from eigenfaces.core.limits import DEFAULT_LIMITS, Limits
from eigenfaces.core.neighbours import distances
from eigenfaces.datasets.dataset import Dataset, Item, Progress, Skipped
from eigenfaces.errors import (
    ConflictError,
    DatasetError,
    EigenfacesError,
    InvalidInputError,
    NoFaceError,
    NotFoundError,
)
from eigenfaces.gallery.gallery import Gallery, NewFace, TrainingFaces
from eigenfaces.gallery.index import Search
from eigenfaces.gallery.location import default_gallery
from eigenfaces.imaging.decode import Picture, PictureSource, open_picture
from eigenfaces.imaging.encode import encode_png
from eigenfaces.model.framing import FramedFace, face_id
from eigenfaces.model.keepsake import keepsake, reframed
from eigenfaces.model.locate import NO_FACE, clear_subject, locate_faces
from eigenfaces.model.model import Model
from eigenfaces.model.pictures import as_pixels, direction_as_pixels
from eigenfaces.model.storage import FORMAT

T = TypeVar("T")

_QUICK_PIXELS = 160 * 160
_QUICK_BASIS = 4_000_000
_BEST_PSNR = 100.0  # stands in for infinity, which JSON lacks


@dataclass
class BulkEnrolment:
    added: int
    known: int  # faces that their person already had
    skipped: list[Skipped]


class Engine:
    """A model and its gallery. Any thread may call it.

    An `image` is a path, a file's bytes, a Pillow image or an array. With `detect=False` it is a ready
    crop, used whole and taken for a face.
    """

    def __init__(self, model: Model, gallery: str | Path, limits: Limits = DEFAULT_LIMITS) -> None:
        self.model, self.id, self.limits = model, model.id, limits
        known = model.known
        training = TrainingFaces(
            model.id,
            model.matcher.geometry,
            known.ids,
            known.labels,
            known.vectors[:],
            lambda row: encode_png(known.pixels[row]),
        )
        self.gallery = Gallery(
            gallery, training, lambda *kept: model.matcher.embed([reframed(model, *kept)])[0], limits
        )

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        gallery: str | Path | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Self:
        """By default: EIGENFACES_MODEL or models/default, and EIGENFACES_GALLERY or the file beside it."""
        folder = Path(path or os.environ.get("EIGENFACES_MODEL") or "models/default")
        gallery = gallery or os.environ.get("EIGENFACES_GALLERY") or default_gallery(folder)
        return cls(Model.load(folder), gallery, limits)

    def close(self) -> None:
        self.gallery.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # The model

    def info(self) -> answers.ModelInfo:
        model, framing = self.model, self.model.framing
        return answers.ModelInfo(
            self.id,
            model.matcher.name,
            *framing.size,
            3 if framing.tone == "color" else 1,
            model.space.components,
            model.space.explained_variance_ratio.tolist(),
            model.space.eigenvalues.tolist(),
            *self.gallery.counts(),
            model.training_faces,
            framing.detect,
            model.calibration is None,
            model.false_accept_rate,
            model.expected,
            FORMAT,
        )

    def mean_picture(self) -> bytes:
        return encode_png(as_pixels(self.model.space.mean, self.model.framing.shape))

    def eigenface_picture(self, n: int) -> bytes:
        """`n` counts from 1."""
        space = self.model.space
        if not 1 <= n <= space.components:
            raise NotFoundError(
                f"There is no eigenface {n}. This model has {space.components}, counted from 1."
            )
        return encode_png(direction_as_pixels(space.basis[n - 1], self.model.framing.shape))

    def is_quick(self, picture: Picture) -> bool:
        """Whether answering for it takes a few milliseconds at most, and waits on nothing."""
        small = (
            picture.width * picture.height <= _QUICK_PIXELS and self.model.space.basis.size <= _QUICK_BASIS
        )
        return small and not self.gallery.remote

    # The face space. Each of these takes the most prominent face, or else the whole picture.

    def crop(self, image: PictureSource, detect: bool = True) -> bytes:
        """The face as the model sees it, as PNG."""
        return encode_png(self._one(image, detect)[0].pixels, compress=False)

    def project(self, image: PictureSource, k: int | None = None, detect: bool = True) -> answers.Projection:
        k, space = self._usable(k), self.model.space
        face, box = self._one(image, detect)
        values = face.pixels.ravel()
        coefficients = space.project(values, k)
        residual = float(np.linalg.norm(values - space.reconstruct(coefficients)))
        return answers.Projection(k, coefficients.tolist(), residual, box, self.id)

    def reconstruct(
        self, image: PictureSource, k: int | None = 25, detect: bool = True
    ) -> answers.Reconstruction:
        k, space = self._usable(k), self.model.space
        face, box = self._one(image, detect)
        values = face.pixels.ravel()
        rebuilt = space.reconstruct(space.project(values, k))
        errors = values - rebuilt
        return self._reconstruction(rebuilt, k, float(errors @ errors) / len(errors), box)

    def reconstruct_coefficients(
        self, coefficients: Sequence[float] | Vector, k: int | None = None
    ) -> answers.Reconstruction:
        """The face with these coefficients, or with the first `k` of them."""
        space = self.model.space
        rebuilt = space.reconstruct(coefficients)  # also checks them all
        k = min(self._usable(k), len(coefficients))
        return self._reconstruction(
            rebuilt if k == len(coefficients) else space.reconstruct(coefficients[:k]), k
        )

    def is_face(self, image: PictureSource, detect: bool = True) -> answers.FaceVerdict:
        face, box = self._one(image, detect)
        space, check, values = self.model.space, self.model.face_check, face.pixels.ravel()
        score = float(check.scores([face.pixels])[0]) if face.score is None else face.score
        residual, distance = float(space.residual(values)), float(np.linalg.norm(values - space.mean))
        return answers.FaceVerdict(
            score <= check.threshold, score, check.threshold, residual, distance, box, self.id
        )

    # Who it is

    def detect(self, image: PictureSource, detect: bool = True) -> answers.Detection:
        faces = self._faces(self._open(image), detect)
        return answers.Detection([answers.DetectedFace(face.box) for face in faces], self.id)

    def identify(
        self,
        image: PictureSource,
        top: int = 3,
        neighbors: int = 1,
        detect: bool = True,
        false_accept_rate: float | None = None,
    ) -> answers.Identification:
        rate, picture = self._rate(false_accept_rate), self._open(image)
        if not self.model.known.ids and not self.gallery.counts()[0]:
            raise ConflictError(
                "This model was trained without labels, so it knows nobody. "
                "Enrol someone, or train on a folder for each person."
            )
        faces = self._faces(picture, detect)
        if not faces and self.model.calibration is None:
            faces = [self.model.framing.whole(picture)]  # a classifier always answers
        vectors = self.model.matcher.embed([face.pixels for face in faces]) if faces else ()
        searches = [self.gallery.search(vector, top, neighbors) for vector in vectors]
        return answers.Identification(list(map(partial(self._named, rate), faces, searches)), self.id)

    def verify(
        self,
        image: PictureSource,
        label: str | None = None,
        other: "PictureSource | None" = None,
        detect: bool = True,
        false_accept_rate: float | None = None,
    ) -> answers.Verification:
        """Whether `image` shows the person `label`, or the same person as `other`."""
        rate, calibration, matcher = self._rate(false_accept_rate), self.model.calibration, self.model.matcher
        if (label is None) == (other is None):
            raise InvalidInputError("Give either a label or another picture to verify against, and not both.")
        if calibration is None:
            raise ConflictError("A model trained with --classify cannot verify. Train one without it.")
        face = self._subject(image, detect, "image")
        vectors = matcher.embed([face.pixels])
        if other is None:
            search = self.gallery.search(vectors[0], label=label)
            assert search.chosen is not None
            distance, threshold = (
                search.chosen.distance,
                calibration.threshold(
                    search.others,
                    1,
                    rate,
                    search.chosen.faces,
                    search.chosen.cohesion,
                    search.chosen.enrolled > 0,
                ),
            )
        else:
            theirs = matcher.embed([self._subject(other, detect, "other").pixels])
            distance = float(distances(vectors, theirs, matcher.geometry)[0, 0])
            threshold = calibration.threshold(np.empty(0), 1, rate, 1, None, True)
        return answers.Verification(distance <= threshold, distance, threshold, face.box, self.id)

    def enroll(self, image: PictureSource, label: str, detect: bool = True) -> answers.Enrolment:
        new_face, box = self._new_face(
            clean_label(label, self.limits.max_label_length), self._open(image), detect
        )
        [(identity, new)] = self.gallery.add([new_face])
        return answers.Enrolment(identity, new_face.label, new, box)

    def enroll_dataset(
        self, dataset: Dataset, detect: bool = True, progress: Progress | None = None
    ) -> BulkEnrolment:
        """Enrol every picture that can be. What was added before an interruption stays."""
        from eigenfaces.datasets.reading import read_each

        if any(item.label is None for item in dataset.items):
            raise DatasetError(
                f"The pictures in {dataset.name} have no labels. Give each person a folder, or use --label-regex."
            )
        result = BulkEnrolment(0, 0, list(dataset.skipped))

        def add(batch: list[tuple[Item, NewFace]]) -> None:
            try:
                added = sum(new for _, new in self.gallery.add([face for _, face in batch]))
                result.added, result.known = result.added + added, result.known + len(batch) - added
            except ConflictError as error:
                if len(batch) == 1:
                    result.skipped.append(Skipped(batch[0][0].name, str(error)))
                else:
                    add(batch[: len(batch) // 2])
                    add(batch[len(batch) // 2 :])

        def read(item: Item, picture: Picture) -> NewFace:
            return self._new_face(str(item.label), picture, detect)[0]

        faces = read_each(dataset, read, result.skipped, progress, "Enrolling")
        while batch := list(islice(faces, 64)):
            add(batch)
        return result

    # Many pictures, on every core: answers in order, and an error in the place of a bad picture

    def identify_batch(
        self,
        images: Iterable[PictureSource],
        top: int = 3,
        neighbors: int = 1,
        detect: bool = True,
        false_accept_rate: float | None = None,
    ) -> list[answers.Identification | EigenfacesError]:
        return _each(lambda image: self.identify(image, top, neighbors, detect, false_accept_rate), images)

    def project_batch(
        self, images: Iterable[PictureSource], k: int | None = None, detect: bool = True
    ) -> list[answers.Projection | EigenfacesError]:
        return _each(lambda image: self.project(image, k, detect), images)

    def _open(self, image: PictureSource) -> Picture:
        return open_picture(image, self.limits)

    def _faces(self, picture: Picture, detect: bool) -> list[FramedFace]:
        if not detect:
            return [self.model.framing.whole(picture)]
        return locate_faces(picture, self.model.framing, self.model.face_check, self.limits.max_faces)

    def _one(self, image: PictureSource, detect: bool) -> tuple[FramedFace, answers.Box | None]:
        picture = self._open(image)
        faces = self._faces(picture, detect)
        return (faces[0], faces[0].box) if faces else (self.model.framing.whole(picture), None)

    def _subject(self, image: PictureSource, detect: bool, name: str) -> FramedFace:
        try:
            if faces := self._faces(self._open(image), detect):
                return faces[0]
            raise NoFaceError(NO_FACE)
        except EigenfacesError as error:
            raise type(error)(f"In '{name}': {error}") from error

    def _new_face(self, label: str, picture: Picture, detect: bool) -> tuple[NewFace, answers.Box]:
        face = clear_subject(picture, self._faces(picture, detect))
        vector = self.model.matcher.embed([face.pixels])[0]
        return NewFace(label, face_id(picture), *keepsake(picture, face), vector), face.box

    def _named(self, rate: float, face: FramedFace, search: Search) -> answers.IdentifiedFace:
        candidates = [
            answers.Candidate(match.label, match.distance, match.face_id) for match in search.nearest
        ]
        chosen, calibration = search.chosen, self.model.calibration
        if chosen is None:
            return answers.IdentifiedFace(face.box, None, None, None, candidates)
        threshold = calibration and calibration.threshold(
            search.others, search.people, rate, chosen.faces, chosen.cohesion, chosen.enrolled > 0
        )
        label = chosen.label if threshold is None or chosen.distance <= threshold else None
        return answers.IdentifiedFace(face.box, label, chosen.distance, threshold, candidates)

    def _reconstruction(
        self, rebuilt: Vector, k: int, mse: float | None = None, box: answers.Box | None = None
    ) -> answers.Reconstruction:
        image = encode_png(as_pixels(rebuilt, self.model.framing.shape), compress=False)
        psnr = None if mse is None else min(10 * math.log10(255**2 / max(mse, 1e-12)), _BEST_PSNR)
        explained = min(float(self.model.space.explained_variance_ratio[:k].sum()), 1.0)
        return answers.Reconstruction(k, image, mse, psnr, explained, box, self.id)

    def _usable(self, k: int | None) -> int:
        if k is not None and k < 1:
            raise InvalidInputError(f"k must be at least 1, got {k}.")
        return self.model.space.components if k is None else min(k, self.model.space.components)

    def _rate(self, rate: float | None) -> float:
        if rate is not None and not 0 < rate < 1:
            raise InvalidInputError(
                f"false_accept_rate is a share between 0 and 1, such as 0.01, got {rate}."
            )
        return rate or self.model.false_accept_rate


def _each(answer: Callable[[PictureSource], T], images: Iterable[PictureSource]) -> list[T | EigenfacesError]:
    from eigenfaces.core.workers import start_workers

    def attempt(image: PictureSource) -> T | EigenfacesError:
        try:
            return answer(image)
        except EigenfacesError as error:
            return error.with_traceback(None)

    with start_workers() as workers:
        return list(workers.local(partial(attempt, image) for image in images))
