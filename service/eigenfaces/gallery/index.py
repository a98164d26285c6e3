"""Who is nearest: the part of the in-memory search that every geometry shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, ClassVar

import numpy as np
import xxhash
from numpy.typing import NDArray

from eigenfaces.core.arrays import Indices, Vector
from eigenfaces.core.neighbours import vote
from eigenfaces.errors import NotFoundError
from eigenfaces.gallery.table import Table

SAMPLE = 256  # people who stand for everyone in `Search.others`, once there are over twice as many


@dataclass(slots=True)
class Match:
    label: str
    distance: float
    face_id: str  # their nearest face
    faces: int
    enrolled: int  # how many of their faces
    length: float  # of the mean of their unit vectors, so larger where those agree; 1 in Euclidean space


@dataclass(slots=True)
class Search:
    people: int
    nearest: list[Match]
    chosen: Match | None  # the nearest, the winner of the vote, or the person asked for
    others: Vector  # distances to everyone but `chosen`, or to a fixed sample of them
    lengths: Vector  # `Match.length` of each of `others`
    enrolled: NDArray[np.bool_]  # whether each of `others` has an enrolled face


@dataclass(slots=True, eq=False)
class Face:
    id: str
    label: str
    vector: Vector
    enrolled: bool


@dataclass(slots=True, eq=False)
class Member:
    """A person, and their faces by id."""

    label: str
    faces: dict[str, Face] = field(default_factory=dict)
    enrolled: int = 0


class Index(ABC):
    """Changes cost the same however many faces there are. The caller holds a lock around every call."""

    dtype: ClassVar[np.dtype[Any]]  # in which faces' vectors are kept

    def __init__(self) -> None:
        self.faces: dict[str, Face] = {}
        self.people: dict[str, Member] = {}
        self._face_table: Table[Face] = Table()
        self._people_table: Table[Member] = Table()

    def update(self, removed: Iterable[Face], added: Iterable[Face]) -> None:
        changed: dict[Member, None] = {}
        for face in removed:
            member = self.people[face.label]
            self._leave(face, member)
            self._face_table.remove(face)
            del self.faces[face.id], member.faces[face.id]
            member.enrolled -= face.enrolled
            changed[member] = None
        for face in added:
            if face.label not in self.people:
                self.people[face.label] = Member(face.label)
                self._people_table.append(self.people[face.label])
            member = self.people[face.label]
            self.faces[face.id] = member.faces[face.id] = face
            member.enrolled += face.enrolled
            self._face_table.append(face)
            self._join(face, member)
            changed[member] = None
        for member in filter(lambda member: member.faces, changed):
            # A lot drawn from a face's id is the same in every process, and survives a rename.
            lot = xxhash.xxh32_intdigest(min(member.faces).encode()) / 2**32
            self._people_table.put(member, lot=lot, enrolled=member.enrolled > 0)
            self._settle(member)
        for member in filter(lambda member: not member.faces, changed):
            self._drop(member)

    def member(self, label: str) -> Member:
        if label not in self.people:
            raise NotFoundError(
                f"Nobody in the gallery is called {label!r}. Enrol them, or check the spelling."
            )
        return self.people[label]

    def search(self, vector: Vector, top: int, neighbors: int, label: str | None) -> Search:
        table = self._people_table
        chosen = None if label is None else self.member(label)
        if not table:
            return Search(0, [], None, np.empty(0, np.float32), np.empty(0, np.float32), np.empty(0, bool))
        vector = np.asarray(vector, np.float32)
        if chosen is None and neighbors > 1:
            chosen = self.people[vote([face.label for face in self._nearest_faces(vector, neighbors)])]

        asked = [] if chosen is None else [table.rows[chosen]]
        sampled = len(table) > 2 * SAMPLE
        others = np.flatnonzero(table["lot"] < SAMPLE / len(table)) if sampled else np.arange(len(table))
        distances = self._person_distances(vector, top, others, asked)
        nearest = self._matches(vector, smallest(distances, top).tolist(), distances)
        nearest.sort(key=lambda match: (match.distance, match.label))
        match = self._matches(vector, asked, distances)[0] if asked else nearest[0]
        others = others[others != table.rows[self.people[match.label]]]
        return Search(
            len(table),
            nearest,
            match,
            distances[others],
            table["mean_length"][others],
            table["enrolled"][others],
        )

    def _matches(self, vector: Vector, rows: list[int], distances: Vector) -> list[Match]:
        members, lengths = self._people_table.items, self._people_table["mean_length"]
        albums = [self._likely_faces(vector, list(members[row].faces.values()), 1) for row in rows]
        # A few people at a time: one pass is quicker than one each, and all of them might not fit in memory.
        passes = (list(chain(*albums[start : start + 8])) for start in range(0, len(albums), 8))
        to_faces = chain.from_iterable(self._face_distances(vector, faces).tolist() for faces in passes)
        matches = []
        for row, faces in zip(rows, albums, strict=True):
            member, own = members[row], list(islice(to_faces, len(faces)))
            best = min(own)
            distance, face_id = self._reported(distances.item(row), best), faces[own.index(best)].id
            matches.append(
                Match(member.label, distance, face_id, len(member.faces), member.enrolled, lengths.item(row))
            )
        return matches

    def _nearest_faces(self, vector: Vector, count: int) -> list[Face]:
        faces = self._likely_faces(vector, self._face_table.items, count)
        return [faces[at] for at in smallest(self._face_distances(vector, faces), count)]

    def _likely_faces(self, vector: Vector, faces: list[Face], count: int) -> list[Face]:
        """Those of `faces` that are worth an exact look for the `count` nearest."""
        keep = self._shortlist_length(vector, count, len(faces))
        if keep == len(faces):
            return faces
        table = self._face_table
        rows = slice(None) if faces is table.items else np.array([table.rows[face] for face in faces])
        return [faces[at] for at in self._shortlist_faces(vector, rows, keep)]

    def _drop(self, member: Member) -> None:
        del self.people[member.label]
        self._people_table.remove(member)

    @abstractmethod
    def _join(self, face: Face, member: Member) -> None:
        """Take in a face that has just become one of theirs."""

    @abstractmethod
    def _leave(self, face: Face, member: Member) -> None:
        """Take out a face that is about to go."""

    @abstractmethod
    def _settle(self, member: Member) -> None:
        """Finish, once, after any number of their faces came and went. It sets their `mean_length`."""

    @abstractmethod
    def _person_distances(self, vector: Vector, top: int, others: Indices, asked: list[int]) -> Vector:
        """One for each row of people. It may be infinite but for the `top` nearest, `others` and `asked`."""

    @abstractmethod
    def _face_distances(self, vector: Vector, faces: Sequence[Face]) -> Vector:
        """Exact, or any measure that orders the faces alike and that `_reported` understands."""

    @abstractmethod
    def _shortlist_length(self, vector: Vector, count: int, among: int) -> int:
        """How many candidates to keep for the `count` nearest; `among` itself for an exact search."""

    @abstractmethod
    def _shortlist_faces(self, vector: Vector, rows: Indices | slice, keep: int) -> Indices:
        """Positions in `rows` of the faces that seem nearest."""

    @abstractmethod
    def _reported(self, to_person: float, to_face: float) -> float:
        """A person's distance, given what was measured to them and to their nearest face."""


def smallest(values: Vector, count: int) -> Indices:
    """Positions of the `count` smallest values, in rising order."""
    if len(values) <= max(count, 128):
        return values.argsort()[:count]
    some = values.argpartition(count)[:count]
    return some[values[some].argsort()]
