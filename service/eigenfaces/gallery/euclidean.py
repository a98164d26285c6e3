"""Search in Euclidean space: a person is as far as their nearest face. It is exact at every size."""

import math
from collections.abc import Sequence

import numpy as np

from eigenfaces.core.arrays import Indices, Vector
from eigenfaces.gallery.index import Face, Index, Member, smallest


class EuclideanIndex(Index):
    dtype = np.dtype("<f4")

    def _join(self, face: Face, member: Member) -> None:
        owner = self._people_table.rows[member]
        self._face_table.put(face, vector=face.vector, square=face.vector @ face.vector, owner=owner)

    def _leave(self, face: Face, member: Member) -> None:
        """Nothing is kept of a face but its own row."""

    def _settle(self, member: Member) -> None:
        self._people_table.put(member, mean_length=np.float32(1))

    def _drop(self, member: Member) -> None:
        moved, row = self._people_table.items[-1], self._people_table.rows[member]
        super()._drop(member)
        for face in moved.faces.values():
            self._face_table.put(face, owner=row)

    def _person_distances(self, vector: Vector, top: int, others: Indices, asked: list[int]) -> Vector:
        squares = np.full(len(self.people), np.inf, np.float32)
        np.minimum.at(squares, self._face_table["owner"], self._rough_squares(vector, slice(None)))
        distances: Vector = np.sqrt(np.maximum(squares + vector @ vector, 0))
        return distances

    def _rough_squares(self, vector: Vector, rows: Indices | slice) -> Vector:
        """Squared distances less |vector|². Good enough to rank by; they cancel too much to report."""
        squares: Vector = self._face_table["vector"][rows] @ (-2 * vector)
        squares += self._face_table["square"][rows]
        return squares

    def _face_distances(self, vector: Vector, faces: Sequence[Face]) -> Vector:
        rows = self._face_table.rows
        differences = self._face_table["vector"].take([rows[face] for face in faces], axis=0) - vector
        squares: Vector = np.vecdot(differences, differences)
        return squares

    def _shortlist_length(self, vector: Vector, count: int, among: int) -> int:
        return min(among, count + 32)

    def _shortlist_faces(self, vector: Vector, rows: Indices | slice, keep: int) -> Indices:
        return smallest(self._rough_squares(vector, rows), keep)

    def _reported(self, to_person: float, to_face: float) -> float:
        return math.sqrt(to_face)
