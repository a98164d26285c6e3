"""Exact distances between faces, and from faces to people. Smaller is closer."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix

# euclidean: a person is as far as their nearest face.
# cosine: vectors have unit length; a face is 1 - cos away, and a person is as far as the sum of their faces.
Geometry: TypeAlias = Literal["euclidean", "cosine"]
Rule: TypeAlias = Literal["nearest", "class-mean"]

Label = TypeVar("Label", str, int)


def distances(probes: Matrix, known: Matrix, geometry: Geometry) -> Matrix:
    """The distance of every probe (rows) to every known face (columns), in float32."""
    if geometry == "cosine":
        return cosine_distance(np.asarray(probes, np.float32) @ np.asarray(known, np.float32).T)
    # |a|² - 2ab + |b|² cancels for near faces: in float32, a face would be several units from itself.
    probes, known = np.asarray(probes, np.float64), np.asarray(known, np.float64)
    squares = probes @ known.T
    squares *= -2
    squares += np.vecdot(probes, probes)[:, None]
    squares += np.vecdot(known, known)
    result: Matrix = np.sqrt(np.maximum(squares, 0, out=squares), out=squares).astype(np.float32)
    return result


def cosine_distance(cosines: Matrix) -> Matrix:
    """Rounding can push a cosine past 1, but a distance is never negative."""
    return np.maximum(1 - cosines, 0)


def person_distances(
    probes: Matrix, known: Matrix, owners: Indices, geometry: Geometry, rule: Rule = "nearest"
) -> Matrix:
    """Probes × people. `owners` numbers each known face's person from 0, and leaves no number out.

    In cosine geometry a person is always the mean of their faces, so both rules agree.
    """
    order = np.argsort(owners, kind="stable")
    counts = np.bincount(owners)
    starts = np.cumsum(counts) - counts
    if geometry == "euclidean" and rule == "nearest":
        return np.minimum.reduceat(distances(probes, known[order], geometry), starts, axis=1)
    sums = np.array([known[rows].sum(axis=0, dtype=np.float32) for rows in np.split(order, starts[1:])])
    centres = unit_length(sums) if geometry == "cosine" else sums / counts[:, None]
    return distances(probes, centres, geometry)


def unit_length(vectors: Matrix) -> Matrix:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    result: Matrix = vectors / np.maximum(lengths, np.finfo(np.float32).tiny)
    return result


def vote(labels: Sequence[Label]) -> Label:
    """The most frequent label. A tie goes to the one that sorts first, as in scikit-learn."""
    return Counter(sorted(labels)).most_common(1)[0][0]
