"""A data set's pictures as framed faces."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import xxhash

from eigenfaces.core.arrays import Indices, Pixels, Rows
from eigenfaces.core.rows import flattened, select
from eigenfaces.datasets.dataset import Dataset, Item, Progress, Skipped
from eigenfaces.datasets.reading import read_each
from eigenfaces.datasets.spool import Spool
from eigenfaces.errors import DatasetError, NoFaceError
from eigenfaces.imaging.decode import Picture
from eigenfaces.model.finder import Found, prominence
from eigenfaces.model.framing import RIVALS, Framing, face_id
from eigenfaces.training.bystanders import Shot, choose_subjects
from eigenfaces.training.framing import choose_framing
from eigenfaces.training.options import TrainingOptions

_FAINT = "Its subject is turned away or unclear, and may have been missed."


@dataclass
class Faces:
    """Framed faces, a row each, and what became of the other pictures."""

    pixels: Rows
    names: list[str]
    ids: list[str]
    labels: list[str] | None
    attributes: dict[str, list[str]]
    framing: Framing
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubtful: list[Skipped] = field(default_factory=list)
    missed: list[Item] = field(default_factory=list)  # pictures in which no face was found

    def __len__(self) -> int:
        return len(self.names)

    def matrix(self) -> Rows:
        return flattened(self.pixels)

    def owners(self) -> Indices:
        """A number for each face's label. Without labels, every face is another person's."""
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(label, len(numbers)) for label in self.labels or self.names])

    def take(self, indices: Indices) -> "Faces":
        def some(values: list[str]) -> list[str]:
            return [values[index] for index in indices]

        return replace(
            self,
            pixels=select(self.pixels, indices),
            names=some(self.names),
            ids=some(self.ids),
            labels=self.labels and some(self.labels),
            attributes={name: some(values) for name, values in self.attributes.items()},
            missed=[],
        )


class _Found(NamedTuple):
    item: Item
    id: str
    content: bytes  # a hash of the framed pixels


def read_faces(dataset: Dataset, options: TrainingOptions, progress: Progress | None = None) -> Faces:
    """One face from each picture, for training: the one that belongs to its label, and no face twice."""
    framing, note = choose_framing(dataset, options, progress)
    reading = _Reading(dataset, framing, RIVALS, faces_only=True, progress=progress)
    rows, doubtful = choose_subjects(reading.shots, reading.pixels, framing, options)
    doubtful += [Skipped(name, _FAINT) for name in sorted(reading.faint)]
    faces = reading.faces(_without_copies(rows, reading.found, reading.skipped))
    return replace(faces, notes=[*faces.notes, note], doubtful=doubtful)


def read_probes(
    dataset: Dataset, like: Faces, progress: Progress | None = None, faces_only: bool = True
) -> Faces:
    """The most prominent face of each picture, framed as `like` was. Labels play no part in the choice."""
    reading = _Reading(dataset, like.framing, 1, faces_only, progress, probing=True)
    return reading.faces(list(range(len(reading.found))))


class _Reading:
    """Up to `most` faces from each picture of a data set."""

    def __init__(
        self,
        dataset: Dataset,
        framing: Framing,
        most: int,
        faces_only: bool,
        progress: Progress | None,
        probing: bool = False,
    ) -> None:
        self.dataset, self.framing = dataset, framing
        self.pixels = Spool(framing.shape, np.uint8)
        self.found: list[_Found] = []
        self.shots: list[Shot] = []
        self.skipped = list(dataset.skipped)
        self.missed: list[Item] = []
        self.faint: set[str] = set()

        def frame(item: Item, picture: Picture) -> list[tuple[Pixels, str, float]]:
            other_size = (picture.width, picture.height) != framing.size
            search = framing.detect or (probing and framing.shows_faces and other_size)
            found = framing.finder.find(picture, dataset.limits.max_faces) if search else Found([])
            # These pictures are said to show someone, which speaks for a faint face.
            poses = ([found.faint, *found.faces] if found.faint and faces_only else found.faces)[:most]
            if found.faint:
                self.faint.add(item.name)
            if poses and (framing.detect or not framing.is_filled_by(poses[0], picture)):
                return [
                    (framing.at(picture, pose).pixels, face_id(picture, rank), prominence(pose, picture))
                    for rank, pose in enumerate(poses)
                ]
            if framing.detect and faces_only:
                self.missed.append(item)
                raise NoFaceError("No face was found in it.")
            return [(framing.whole(picture).pixels, face_id(picture), 1.0)]

        for item, faces in read_each(dataset, frame, self.skipped, progress):
            self.shots.append(Shot(item.name, item.label, len(self.found), [face[2] for face in faces]))
            for pixels, identity, _ in faces:
                self.pixels.append(pixels)
                self.found.append(_Found(item, identity, xxhash.xxh3_128_digest(pixels.tobytes())))

    def faces(self, rows: list[int]) -> Faces:
        if not rows:
            advice = " For ready crops, or pictures of other things, add --no-detect." if self.missed else ""
            first = f" {self.skipped[-1].name}: {self.skipped[-1].reason}" if self.skipped else ""
            raise DatasetError(f"No picture in {self.dataset.name} can be used.{first}{advice}")
        items = [self.found[row].item for row in rows]
        return Faces(
            select(self.pixels, np.array(rows)),
            [item.name for item in items],
            [self.found[row].id for row in rows],
            [item.label for item in items if item.label is not None] or None,
            {name: [item.attributes[name] for item in items] for name in items[0].attributes},
            self.framing,
            self.skipped,
            list(self.dataset.notes),
            missed=self.missed,
        )


def _without_copies(rows: list[int], found: list[_Found], skipped: list[Skipped]) -> list[int]:
    """A copy would test against itself and flatter every estimate. Under two labels, neither is trusted."""
    firsts: dict[bytes, Item] = {}
    rivals: dict[bytes, Item] = {}
    for item, _, content in (found[row] for row in rows):
        if firsts.setdefault(content, item).label != item.label:
            rivals[content] = item
    kept = []
    for row in rows:
        item, _, content = found[row]
        first = firsts[content]
        if content in rivals:
            other = rivals[content] if item.label == first.label else first
            reason = f"It is the same picture as {other.name}, which has another label. Remove the wrong one."
            skipped.append(Skipped(item.name, reason))
        elif item is not first:
            skipped.append(Skipped(item.name, f"It is a duplicate of {first.name}."))
        else:
            kept.append(row)
    return kept
