"""Search by cosine: a person is as far as the sum of their faces.

A large gallery is first narrowed by the signs of the vectors' values. The share of signs on which two
vectors differ estimates the angle between them, at one bit a value. Exact cosines decide among the rest.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.arrays import Indices, Matrix, Vector
from eigenfaces.core.neighbours import cosine_distance
from eigenfaces.gallery.index import Face, Index, Member

# A shortlist holds about this many values, so short vectors, whose signs say less, get a longer one.
SHORTLIST_VALUES = 2**19
TINY = np.finfo(np.float32).tiny


class CosineIndex(Index):
    dtype = np.dtype("<f2")

    def _join(self, face: Face, member: Member) -> None:
        vector, table = widen(face.vector[None])[0], self._people_table
        self._face_table.put(face, signs=signs(vector))
        if len(member.faces) == 1:
            table.put(member, sum=vector)
        else:
            table["sum"][table.rows[member]] += vector

    def _leave(self, face: Face, member: Member) -> None:
        table = self._people_table
        table["sum"][table.rows[member]] -= widen(face.vector[None])[0]

    def _settle(self, member: Member) -> None:
        total = self._people_table["sum"][self._people_table.rows[member]]
        length = max(np.sqrt(total @ total), TINY)
        self._people_table.put(
            member, length=length, mean_length=length / len(member.faces), signs=signs(total)
        )

    def _person_distances(self, vector: Vector, top: int, others: Indices, asked: list[int]) -> Vector:
        table = self._people_table
        keep = self._shortlist_length(vector, top, len(table))
        if keep == len(table):
            return cosine_distance(table["sum"] @ vector / table["length"])
        rows = np.concatenate([nearest_signs(vector, table["signs"], keep), others, np.array(asked, int)])
        sums = table["sum"]
        # Row by row, since gathering long rows costs more than multiplying them.
        products = np.array([sums[row].dot(vector) for row in rows.tolist()])
        distances = np.full(len(table), np.inf, np.float32)
        distances[rows] = cosine_distance(products / table["length"][rows])
        return distances

    def _face_distances(self, vector: Vector, faces: Sequence[Face]) -> Vector:
        return -(widen(np.array([face.vector for face in faces])) @ vector)

    def _shortlist_length(self, vector: Vector, count: int, among: int) -> int:
        keep = 4 * count + SHORTLIST_VALUES // max(len(vector), 1)
        return keep if among > 4 * keep else among

    def _shortlist_faces(self, vector: Vector, rows: Indices | slice, keep: int) -> Indices:
        return nearest_signs(vector, self._face_table["signs"][rows], keep)

    def _reported(self, to_person: float, to_face: float) -> float:
        return to_person


def widen(halves: Matrix) -> Matrix:
    """Float16 to float32. OpenCV uses the processor's own instruction, which NumPy does not."""
    return np.asarray(cv2.convertFp16(halves.view(np.int16)), np.float32)


def signs(vector: Vector) -> NDArray[np.uint8]:
    return np.packbits(vector > 0)


def nearest_signs(vector: Vector, known: NDArray[np.uint8], keep: int) -> Indices:
    _, rows = cv2.batchDistance(signs(vector)[None], known, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=keep)
    return np.asarray(rows[0], np.intp)
