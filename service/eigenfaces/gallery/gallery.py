"""Who is known. Training faces and enrolled faces are one gallery to the caller."""

import heapq
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenfaces.core.answers import FacePage, PeoplePage, Person, StoredFace
from eigenfaces.core.arrays import Vector
from eigenfaces.core.labels import clean_label
from eigenfaces.core.limits import DEFAULT_LIMITS, Limits
from eigenfaces.errors import ConflictError, InvalidInputError, NotFoundError
from eigenfaces.gallery.backup import write_backup
from eigenfaces.gallery.faces import Embed, NewFace, TrainingFaces
from eigenfaces.gallery.index import Face, Member, Search
from eigenfaces.gallery.mirror import Mirror
from eigenfaces.gallery.roster import Roster
from eigenfaces.gallery.stores import open_store

__all__ = ["Gallery", "NewFace", "TrainingFaces"]


class Gallery:
    """Thread-safe. Every call sees every write that any process acknowledged before it.

    Each write first tries its request on the roster alone, so that one that is refused or changes nothing
    takes no lock and makes no file.
    """

    def __init__(
        self, location: str | Path, training: TrainingFaces, embed: Embed, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        self._training, self._limits = training, limits
        self._store = open_store(location)
        self.remote = self._store.remote  # whether a read may wait on the network
        try:
            self._mirror = Mirror(self._store, training, embed)
        except BaseException:
            self._store.close()
            raise

    def search(self, vector: Vector, top: int = 3, neighbors: int = 1, label: str | None = None) -> Search:
        """The `top` nearest people. With a `label`, that person is chosen whoever is nearest."""
        if top < 1 or neighbors < 1:
            raise InvalidInputError(f"top and neighbors must be at least 1, but got {top} and {neighbors}.")
        roster = self._mirror.current()
        with self._mirror.lock:
            return roster.index.search(vector, top, neighbors, None if label is None else _as_stored(label))

    def counts(self) -> tuple[int, int]:
        """People, and faces."""
        index = self._mirror.current().index
        with self._mirror.lock:
            return len(index.people), len(index.faces)

    def faces(self, label: str | None = None, after: str | None = None, limit: int = 100) -> FacePage:
        """In the order of their ids. Someone who is not known has none."""
        index = self._mirror.current().index
        with self._mirror.lock:
            if label is None:
                faces = index.faces.copy()
            else:
                member = index.people.get(_as_stored(label))
                faces = member.faces.copy() if member else {}
        ids, following = _page(faces, after, limit)
        listed = [
            StoredFace(id, faces[id].label, "enrolled" if faces[id].enrolled else "training") for id in ids
        ]
        return FacePage(listed, following)

    def people(self, after: str | None = None, limit: int = 100) -> PeoplePage:
        """In the order of their labels."""
        index = self._mirror.current().index
        with self._mirror.lock:
            labels, following = _page(index.people, after, limit)
            return PeoplePage([Person(label, len(index.people[label].faces)) for label in labels], following)

    def picture(self, face_id: str) -> bytes:
        """A face as PNG."""
        roster = self._mirror.current()
        with self._mirror.lock:
            face = _face(roster, face_id)
            row = None if face.enrolled else roster.trained[roster.key(face)]
        if row is not None:
            return self._training.picture(row)
        with self._store.reading() as session:
            crops = session.run("SELECT crop FROM eigenfaces_crops WHERE face = ?", [face_id])
        if not crops:
            raise _no_such_face(face_id)
        return bytes(crops[0][0])

    def add(self, faces: Sequence[NewFace]) -> list[tuple[str, bool]]:
        """Enrol all of them or none. Gives each one's id, and whether it is new."""
        faces = [
            replace(face, label=clean_label(face.label, self._limits.max_label_length)) for face in faces
        ]
        if not all(np.isfinite(face.vector).all() for face in faces):
            raise InvalidInputError("A face's vector holds NaN or infinity, so it cannot be enrolled.")
        roster = self._mirror.current()
        with self._mirror.lock:
            answers, new = _sort_out(roster, faces)
        if new:
            with self._mirror.editing() as edit:
                answers, new = _sort_out(edit.roster, faces)
                edit.enrol(new)
                self._mirror.vectors.save(edit.session, {key: face.vector for key, face in new.items()})
        return answers

    def rename(self, label: str, new_label: str) -> Person:
        """Renaming onto someone who exists merges the two."""
        label, new_label = _as_stored(label), clean_label(new_label, self._limits.max_label_length)
        count = self._count_faces(label)
        if new_label != label:
            with self._mirror.editing(erases=True) as edit:
                member, other = edit.roster.index.member(label), edit.roster.index.people.get(new_label)
                count = len(member.faces) + (len(other.faces) if other else 0)
                edit.rename(member, new_label)
        return Person(new_label, count)

    def delete_face(self, face_id: str) -> bool:
        """True if the model's own files still hold this face."""
        roster = self._mirror.current()
        with self._mirror.lock:
            _face(roster, face_id)
        with self._mirror.editing(erases=True) as edit:
            face = _face(edit.roster, face_id)
            edit.delete_face(face)
            return edit.roster.key(face) in edit.roster.trained

    def delete_person(self, label: str) -> bool:
        """True if the model's own files still hold faces of theirs."""
        label = _as_stored(label)
        # A new name stays in the store after its owner has left the training set, and must be erasable too.
        lingers = self._holds_name(label)
        if not lingers:
            self._count_faces(label)
        with self._mirror.editing(erases=True) as edit:
            index = edit.roster.index
            member = index.people.get(label, Member(label)) if lingers else index.member(label)
            edit.delete_person(member)
            return edit.roster.was_trained_on(member)

    def check(self) -> None:
        """Raise GalleryError if a search would."""
        self._mirror.current()

    def backup(self, path: str | Path) -> None:
        """Write a copy, which is itself a SQLite gallery, whichever the store."""
        write_backup(self._store, Path(path))

    def close(self) -> None:
        self._store.close()

    def _holds_name(self, label: str) -> bool:
        roster = self._mirror.current()
        if roster.head is None:
            return False
        with self._store.reading() as session:
            return bool(
                session.run("SELECT 1 FROM eigenfaces_names WHERE person = ?", [roster.keys.person(label)])
            )

    def _count_faces(self, label: str) -> int:
        index = self._mirror.current().index
        with self._mirror.lock:
            return len(index.member(label).faces)


def _as_stored(label: str) -> str:
    """A label to look up. It may be longer than today's limit allows a new one to be."""
    return clean_label(label, sys.maxsize)


def _face(roster: Roster, face_id: str) -> Face:
    if face_id not in roster.index.faces:
        raise _no_such_face(face_id)
    return roster.index.faces[face_id]


def _no_such_face(face_id: str) -> NotFoundError:
    return NotFoundError(f"The gallery has no face with the id {face_id!r}. List the faces to see their ids.")


def _sort_out(roster: Roster, faces: Sequence[NewFace]) -> tuple[list[tuple[str, bool]], dict[str, NewFace]]:
    """What `add` would answer, and the faces that it would have to store, by key."""
    answers: list[tuple[str, bool]] = []
    new: dict[str, NewFace] = {}
    for face in faces:
        key = roster.keys.face(face.digest)
        live = roster.live(key)
        known = live or new.get(key)
        if known and known.label != face.label:
            raise ConflictError(
                f"This picture is already a face of {known.label!r}, so it cannot be {face.label!r} too. "
                "Delete that face first, or rename the person."
            )
        if not known:
            new[key] = face
        answers.append((live.id if live else key, not known))
    return answers, new


def _page(keys: Iterable[str], after: str | None, limit: int) -> tuple[list[str], str | None]:
    if limit < 1:
        raise InvalidInputError(f"limit must be at least 1, but got {limit}.")
    page = heapq.nsmallest(limit + 1, keys if after is None else (key for key in keys if key > after))
    return page[:limit], page[limit - 1] if len(page) > limit else None
