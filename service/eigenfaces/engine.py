"""The one object that answers. The service and the command line both call it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Self, TypeAlias, TypeVar

from eigenfaces.core import answers
from eigenfaces.core.arrays import Vector
from eigenfaces.core.labels import clean_label
from eigenfaces.core.limits import DEFAULT_LIMITS, Limits
from eigenfaces.core.neighbours import distances
from eigenfaces.core.parallel import all_at_once, attempt_each, in_parallel, only
from eigenfaces.core.thresholds import NOBODY, Cohort, Suspect, search_geometry
from eigenfaces.datasets.dataset import Dataset, Item, Progress, Skipped
from eigenfaces.datasets.reading import read_each
from eigenfaces.errors import (
    ConflictError,
    DatasetError,
    EigenfacesError,
    InvalidInputError,
    NoFaceError,
    NotFoundError,
)
from eigenfaces.gallery.bulk import add_in_batches
from eigenfaces.gallery.gallery import Gallery, NewFace, TrainingFaces
from eigenfaces.gallery.index import Match, Search
from eigenfaces.gallery.location import default_gallery
from eigenfaces.imaging.decode import Picture, PictureSource, open_picture
from eigenfaces.imaging.encode import encode_png
from eigenfaces.model.array_files import page_out
from eigenfaces.model.framing import RIVALS, FramedFace, face_id
from eigenfaces.model.keepsake import keepsake, reframed
from eigenfaces.model.locate import NO_FACE, checked_crops, clear_subject, locate_faces
from eigenfaces.model.model import Model
from eigenfaces.model.pictures import as_pixels, direction_as_pixels
from eigenfaces.model.space_answers import Subject, projections, reconstructions, synthesis, usable, verdicts
from eigenfaces.model.storage import FORMAT

T = TypeVar("T")
Images: TypeAlias = Sequence[PictureSource]
Results: TypeAlias = list[T | EigenfacesError]

_FAMILIAR_RATE = 0.25  # the share of strangers who would pass for familiar; fewer of other things do
_QUICK_PIXELS = 160 * 160
_QUICK_BASIS = 4_000_000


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
            search_geometry(model.calibration),
            known.ids,
            known.labels,
            known.vectors[:],
            lambda row: encode_png(known.pixels[row]),
            partial(page_out, known.vectors),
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
        return encode_png(only(self._subjects([image], detect))[0].pixels, compress=False)

    def project(self, image: PictureSource, k: int | None = None, detect: bool = True) -> answers.Projection:
        return only(self.project_each([image], k, detect))

    def reconstruct(
        self, image: PictureSource, k: int | None = 25, detect: bool = True
    ) -> answers.Reconstruction:
        return only(self.reconstruct_each([image], k, detect))

    def reconstruct_coefficients(
        self, coefficients: Sequence[float] | Vector, k: int | None = None
    ) -> answers.Reconstruction:
        """The face with these coefficients, or with the first `k` of them."""
        return synthesis(self.model, usable(self.model, k), coefficients)

    def is_face(self, image: PictureSource, detect: bool = True) -> answers.FaceVerdict:
        return only(self.is_face_each([image], detect))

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
        return only(self.identify_each([image], top, neighbors, detect, false_accept_rate))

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
        face = self._to_verify(image, detect, "image")
        features = matcher.describe([face.pixels])
        vectors = matcher.transform(features)
        if other is None:
            search = self.gallery.search(vectors[0], label=label)
            assert search.chosen is not None
            distance, case = search.chosen.distance, _case(search.chosen, search)
        else:
            theirs = matcher.embed([self._to_verify(other, detect, "other").pixels])
            distance = float(distances(vectors, theirs, matcher.geometry)[0, 0])
            case = Suspect(enrolled=True), NOBODY
        threshold = calibration.threshold(*case, 1, rate, matcher.novelty(features[0]))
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
        if any(item.label is None for item in dataset.items):
            raise DatasetError(
                f"The pictures in {dataset.name} have no labels. "
                "Give each person a folder, or use --label-regex."
            )

        def read(item: Item, picture: Picture) -> NewFace:
            return self._new_face(str(item.label), picture, detect)[0]

        skipped = list(dataset.skipped)
        faces = ((item.name, face) for item, face in read_each(dataset, read, skipped, progress, "Enrolling"))
        added, known, refused = add_in_batches(self.gallery, faces)
        return BulkEnrolment(added, known, skipped + [Skipped(*refusal) for refusal in refused])

    # Many pictures: answers in order, and an error in the place of a bad picture

    def identify_batch(
        self,
        images: Iterable[PictureSource],
        top: int = 3,
        neighbors: int = 1,
        detect: bool = True,
        false_accept_rate: float | None = None,
    ) -> Results[answers.Identification]:
        """On every core."""
        options = top, neighbors, detect, false_accept_rate
        return _in_batch(lambda some: self.identify_each(some, *options), images)

    def project_batch(
        self, images: Iterable[PictureSource], k: int | None = None, detect: bool = True
    ) -> Results[answers.Projection]:
        """On every core."""
        return _in_batch(lambda some: self.project_each(some, k, detect), images)

    # A few pictures, on the calling thread. They share each pass over the model's arrays.

    def project_each(self, images: Images, k: int | None, detect: bool) -> Results[answers.Projection]:
        return all_at_once(
            partial(projections, self.model, usable(self.model, k)), self._subjects(images, detect)
        )

    def reconstruct_each(
        self, images: Images, k: int | None, detect: bool
    ) -> Results[answers.Reconstruction]:
        answer = partial(reconstructions, self.model, usable(self.model, k))
        return all_at_once(answer, self._subjects(images, detect))

    def is_face_each(self, images: Images, detect: bool) -> Results[answers.FaceVerdict]:
        return all_at_once(partial(verdicts, self.model), self._subjects(images, detect))

    def identify_each(
        self, images: Images, top: int, neighbors: int, detect: bool, false_accept_rate: float | None
    ) -> Results[answers.Identification]:
        rate = self._rate(false_accept_rate)
        if not self.model.known.ids and not self.gallery.counts()[0]:
            raise ConflictError(
                "This model was trained without labels, so it knows nobody. "
                "Enrol someone, or train on a folder for each person."
            )

        classifies = self.model.calibration is None  # and so always answers
        if classifies and not self.model.framing.shows_faces:
            detect = False  # its classes are of whole things, whatever face may be on them

        def to_identify(picture: Picture, faces: list[FramedFace]) -> list[FramedFace]:
            return faces or ([self.model.framing.whole(picture)] if classifies else [])

        def answer(found: list[list[FramedFace]]) -> list[answers.Identification]:
            named = iter(self._identified(list(chain(*found)), top, neighbors, rate))
            return [answers.Identification(list(islice(named, len(faces))), self.id) for faces in found]

        return all_at_once(answer, self._located(images, detect, to_identify))

    def _open(self, image: PictureSource) -> Picture:
        return open_picture(image, self.limits)

    def _faces(self, picture: Picture, detect: bool, whole: FramedFace | None = None) -> list[FramedFace]:
        if not detect:
            return [self.model.framing.whole(picture)]
        return locate_faces(picture, self.model, self.limits.max_faces, self._is_familiar, whole)

    def _located(
        self, images: Images, detect: bool, choose: Callable[[Picture, list[FramedFace]], T]
    ) -> Results[T]:
        """What `choose` makes of each picture's faces. Ready crops take the face check together."""
        crops: list[Picture] = []

        def start(image: PictureSource) -> T | Picture:
            picture = self._open(image)
            if detect and (picture.width, picture.height) == self.model.framing.size:
                picture.pixels(self.model.framing.tone)  # now, so that damage stays this picture's own error
                crops.append(picture)
                return picture
            return choose(picture, self._faces(picture, detect))

        def finish(item: T | Picture | EigenfacesError) -> T | EigenfacesError:
            return (
                choose(item, self._faces(item, detect, next(wholes))) if isinstance(item, Picture) else item
            )

        started = attempt_each(start, images)
        wholes = iter(checked_crops(crops, self.model) if crops else ())
        return attempt_each(finish, started)

    def _subjects(self, images: Images, detect: bool) -> Results[Subject]:
        def most_prominent(picture: Picture, faces: list[FramedFace]) -> Subject:
            return (faces[0], faces[0].box) if faces else (self.model.framing.whole(picture), None)

        return self._located(images, detect, most_prominent)

    def _is_familiar(self, face: FramedFace) -> bool:
        [identified] = self._identified([face], 1, 1, _FAMILIAR_RATE)
        return identified.threshold is not None and identified.label is not None

    def _to_verify(self, image: PictureSource, detect: bool, name: str) -> FramedFace:
        try:
            if faces := self._faces(self._open(image), detect):
                return faces[0]
            raise NoFaceError(NO_FACE)
        except EigenfacesError as error:
            raise type(error)(f"In '{name}': {error}") from error

    @cached_property
    def _trained(self) -> dict[str, str]:
        return dict(zip(self.model.known.ids, self.model.known.labels, strict=True))

    def _new_face(self, label: str, picture: Picture, detect: bool) -> tuple[NewFace, answers.Box]:
        faces = self._faces(picture, detect)
        # If training took another face of this very photo for them, the most prominent is a bystander.
        ranks = range(1, min(len(faces), RIVALS))
        rank = next((rank for rank in ranks if self._trained.get(face_id(picture, rank)) == label), 0)
        face = faces[rank] if rank else clear_subject(picture, faces)
        vector = self.model.matcher.embed([face.pixels])[0]
        return NewFace(label, face_id(picture, rank), *keepsake(picture, face), vector), face.box

    def _identified(
        self, faces: list[FramedFace], top: int, neighbors: int, rate: float
    ) -> list[answers.IdentifiedFace]:
        if not faces:
            return []
        matcher, calibration, identified = self.model.matcher, self.model.calibration, []
        features = matcher.describe([face.pixels for face in faces])
        for face, own, vector in zip(faces, features, matcher.transform(features), strict=True):
            search = self.gallery.search(vector, top, neighbors)
            candidates = [
                answers.Candidate(near.label, near.distance, near.face_id) for near in search.nearest
            ]
            label = distance = threshold = None
            if chosen := search.chosen:
                distance = chosen.distance
                if calibration:
                    threshold = calibration.threshold(
                        *_case(chosen, search), search.people, rate, matcher.novelty(own)
                    )
                label = chosen.label if threshold is None or distance <= threshold else None
            identified.append(answers.IdentifiedFace(face.box, label, distance, threshold, candidates))
        return identified

    def _rate(self, rate: float | None) -> float:
        if rate is not None and not 0 < rate < 1:
            raise InvalidInputError(
                f"false_accept_rate is a share between 0 and 1, such as 0.01, got {rate}."
            )
        return rate or self.model.false_accept_rate


def _case(chosen: Match, search: Search) -> tuple[Suspect, Cohort]:
    suspect = Suspect(chosen.length, chosen.faces, chosen.enrolled > 0)
    return suspect, Cohort(search.others, search.lengths, search.enrolled)


def _in_batch(answer: Callable[[Images], Results[T]], images: Iterable[PictureSource]) -> Results[T]:
    if isinstance(images, str | bytes | os.PathLike):
        raise InvalidInputError("A batch is a list of pictures. Put the one picture in a list.")
    return list(chain(*in_parallel(answer, list(images))))
