"""Learning which differences between faces matter."""

from dataclasses import dataclass

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix, Vector
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.products import dot_rows

_DIRECTIONS = 500
_RIDGE = 0.5  # in units of the mean variance of a feature


def albums(owners: Indices) -> list[Indices]:
    """The rows of each owner, in the order of their numbers."""
    order = np.argsort(owners, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)


def person_means(vectors: Matrix, owners: Indices) -> Matrix:
    """For each row, the mean of its owner's rows."""
    means = np.empty_like(vectors)
    for rows in albums(owners):
        means[rows] = vectors[rows].mean(axis=0)
    return means


def mean_lengths(vectors: Matrix, owners: Indices) -> Vector:
    return np.array([max(np.linalg.norm(vectors[rows].mean(axis=0)), 1e-6) for rows in albums(owners)])


def cohesion(vectors: Matrix, owners: Indices) -> float | None:
    """The mean cosine between two unit vectors of one owner, or None if nobody has two."""
    counts = np.array([len(rows) for rows in albums(owners)])
    pairs = np.sum(counts - 1)
    return float(np.sum(counts * mean_lengths(vectors, owners) ** 2 - 1) / pairs) if pairs else None


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """Shrinks the directions in which one person's faces differ, and leaves all others as they are.

    Dropping the others, as a plain PCA would, loses what tells apart the people who are enrolled later.
    """

    directions: Matrix  # orthonormal rows
    removed: Vector  # the share taken out of each

    @classmethod
    def fit(cls, differences: Matrix) -> "Shrinkage":
        """`differences` are between faces of the same person, one a row."""
        space = FaceSpace.fit(differences, _DIRECTIONS, center=False)
        floor = _RIDGE * space.total_variance / differences.shape[1]
        return cls(space.basis, 1 - np.sqrt(floor / (floor + space.eigenvalues)))

    def apply(self, vectors: Matrix) -> Matrix:
        return vectors - dot_rows(dot_rows(vectors, self.directions) * self.removed, self.directions.T)


def fisher_directions(vectors: Matrix, owners: Indices) -> Matrix:
    """Columns along which people differ most, for how much each varies (Belhumeur and others, 1997)."""
    means = person_means(vectors.astype(np.float64), owners)
    within, between = vectors - means, means - vectors.mean(axis=0)
    scatter = within.T @ within
    # The ridge keeps the scatter invertible when there are few faces a person.
    ridge = (0.1 * np.trace(scatter) + 1e-3 * np.sum(between**2)) / len(scatter)
    variances, axes = np.linalg.eigh(scatter)
    whitening = axes / np.sqrt(np.maximum(variances, 0) + ridge) * len(vectors) ** 0.5
    people = len(np.unique(owners))
    if people > 1:
        whitening = whitening @ FaceSpace.fit(between @ whitening, people - 1, center=False).basis.T
    return np.asarray(whitening, np.float32)
