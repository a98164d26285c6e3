"""Who is known: the store's enrolments, renames and deletions, laid over a model's training faces."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from eigenfaces.core.arrays import Vector
from eigenfaces.core.neighbours import Geometry
from eigenfaces.gallery.changes import Changes
from eigenfaces.gallery.cosine import CosineIndex
from eigenfaces.gallery.euclidean import EuclideanIndex
from eigenfaces.gallery.faces import TrainingFaces
from eigenfaces.gallery.index import Face, Index, Member
from eigenfaces.gallery.keys import Keys
from eigenfaces.gallery.store import Revision

INDEXES: dict[Geometry, type[Index]] = {"cosine": CosineIndex, "euclidean": EuclideanIndex}
_PAGE_OUT_AFTER = 4096  # faces: the index reads every vector once, and few of them ever again


@dataclass(slots=True, eq=False)
class Folder:
    """The training faces that share a label."""

    label: str
    shown_as: str | None  # None while the person is deleted
    faces: list[str] = field(default_factory=list)


class Roster:
    """Faces are given by their keys. The caller holds a lock around every call."""

    def __init__(self, training: TrainingFaces, keys: Keys) -> None:
        self.head: Revision | None = None
        self.index = INDEXES[training.geometry]()
        self._training = training
        self._vectors = np.asarray(training.vectors, self.index.dtype)
        self._enrolled: dict[str, Face] = {}
        self._deleted: set[str] = set()  # of this model's training faces only
        self._marks: dict[str, str | None] = {}  # of this model's folders only
        self._filled = False
        self.rekey(keys)

    def rekey(self, keys: Keys) -> None:
        """Take a store's salt. Only for a roster that holds nothing but training faces."""
        self.keys = keys
        self.trained: dict[str, int] = {}  # face: its row in the model
        self.folders = {label: Folder(label, label) for label in self._training.labels}
        self._marked = {keys.person(label): folder for label, folder in self.folders.items()}
        for row, (digest, label) in enumerate(zip(self._training.ids, self._training.labels, strict=True)):
            if self.trained.setdefault(face := keys.face(digest), row) == row:
                self.folders[label].faces.append(face)
                self._marked[keys.filed(face, label)] = self.folders[label]

    def apply(self, changes: Changes, vectors: Mapping[str, Vector]) -> None:
        """Enrolled faces that have no vector were deleted after `changes` was read."""
        deleted = [*changes.deleted, *(face for face in changes.enrolled if face not in vectors)]
        touched = dict.fromkeys([*(() if self._filled else self.trained), *deleted, *vectors])
        for folder in self._take_marks(changes):
            folder.shown_as = self._resolve(folder)
            touched.update(dict.fromkeys(folder.faces))
        before = [face for face in map(self.live, touched) if face]

        for key in deleted:
            self._enrolled.pop(key, None)
        self._deleted.update(key for key in deleted if key in self.trained)
        for key, vector in vectors.items():
            self._enrolled[key] = Face(key, changes.enrolled[key], vector, enrolled=True)
        self.index.update(before, self._all_wanted(touched))
        self.head, self._filled = changes.head, True

    def live(self, key: str) -> Face | None:
        """The gallery's face for a picture, whether it was enrolled or trained on."""
        if key in self.index.faces or key not in self.trained:
            return self.index.faces.get(key)
        return self.index.faces.get(self._training.ids[self.trained[key]])

    def key(self, face: Face) -> str:
        return face.id if face.enrolled else self.keys.face(face.id)

    def filed_under(self, face: Face) -> str:
        """The label that a face's picture has in a data set, as far as is known."""
        return face.label if face.enrolled else self._training.labels[self.trained[self.key(face)]]

    def was_trained_on(self, member: Member) -> bool:
        in_folder = any(folder.shown_as == member.label for folder in self.folders.values())
        return in_folder or any(self.key(face) in self.trained for face in member.faces.values())

    def _all_wanted(self, keys: Iterable[str]) -> Iterator[Face]:
        for count, face in enumerate(filter(None, map(self._wanted, keys)), 1):
            yield face
            if count % _PAGE_OUT_AFTER == 0:
                self._training.page_out()

    def _wanted(self, key: str) -> Face | None:
        """An enrolment outranks a deletion, which it must have followed, and a training face."""
        if key in self._enrolled:
            return self._enrolled[key]
        if key in self._deleted or key not in self.trained:
            return None
        row = self.trained[key]
        label = self.folders[self._training.labels[row]].shown_as
        return (
            None
            if label is None
            else Face(self._training.ids[row], label, self._vectors[row], enrolled=False)
        )

    def _take_marks(self, changes: Changes) -> Iterable[Folder]:
        self._marks.update((key, label) for key, label in changes.marks.items() if key in self._marked)
        for key in changes.withdrawn:
            self._marks.pop(key, None)
        keys = [*changes.marks, *changes.withdrawn]
        return dict.fromkeys(self._marked[key] for key in keys if key in self._marked)

    def _resolve(self, folder: Folder) -> str | None:
        """Marks on a folder's pictures outrank the mark on its label.

        Someone who swaps two names, then swaps the two folders and trains again, has not swapped them back.
        """
        filed = (self.keys.filed(face, folder.label) for face in folder.faces)
        if labels := [self._marks[key] for key in filed if key in self._marks]:
            return Counter(labels).most_common(1)[0][0]
        return self._marks.get(self.keys.person(folder.label), folder.label)
