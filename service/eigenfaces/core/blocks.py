"""The centred data, cut into blocks, and the few products that PCA needs from it.

The cuts run across the longer side, and each block is turned so that its columns are the shorter side.
Then the sum of `block.T @ block` is the scatter matrix: the covariance matrix (times n - 1) of tall data,
and the Gram matrix of wide data. Only a few blocks need be in memory at once, on any machine.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.arrays import Matrix, Rows, Vector
from eigenfaces.core.workers import Workers
from eigenfaces.errors import InvalidInputError

Precision: TypeAlias = type[np.float32] | type[np.float64]

BLOCK_VALUES = 2**21
KEEP_BYTES = 384 * 2**20  # centred blocks are kept between passes up to this; beyond, they are made anew


@dataclass(frozen=True)
class Cuts:
    """The blocks of a matrix: runs of its columns when `wide`, otherwise of its rows."""

    matrix: Rows
    wide: bool
    least_length: int = 1

    @property
    def side(self) -> int:
        return self.matrix.shape[0 if self.wide else 1]

    @property
    def length(self) -> int:
        return self.matrix.shape[1 if self.wide else 0]

    def __iter__(self) -> Iterator[tuple[NDArray[Any], slice]]:
        """Each block's raw values, and which of the matrix's columns they are."""
        longest = max(BLOCK_VALUES // self.side, self.least_length)
        count = min(self.length, 4 * -(-self.length // (4 * longest)))  # fours share out evenly among cores
        for start, stop in pairwise(self.length * i // count for i in range(count + 1)):
            run = slice(start, stop)
            yield (self.matrix[:, run], run) if self.wide else (self.matrix[run], slice(None))


def column_moments(cuts: Cuts, workers: Workers) -> tuple[Vector, Vector]:
    """Each column's mean, and the sum of its squared differences from that mean."""
    count, width = cuts.matrix.shape
    # Measuring from the first face makes a value that never varies give exactly zero.
    origin = cuts.matrix[:1][0]
    sums, squares = np.zeros(width), np.zeros(width)
    tasks = (partial(_moments, raw, origin[columns], columns) for raw, columns in cuts)
    with np.errstate(over="ignore", invalid="ignore"):
        for columns, block_sums, block_squares in (workers.cluster or workers.local)(tasks):
            sums[columns] += block_sums
            squares[columns] += block_squares
        mean = origin + sums / count
        usable = squares + mean**2 < np.finfo(np.float32).max / width
    if not usable.all():
        raise InvalidInputError(
            f"Faces must be finite, but column {np.argmin(usable)} holds a value that is NaN, "
            "infinite or far too large. Mend or remove the faces that have one."
        )
    return mean, np.maximum(squares - sums**2 / count, 0)


def _moments(raw: NDArray[Any], origin: NDArray[Any], columns: slice) -> tuple[slice, Vector, Vector]:
    with np.errstate(over="ignore", invalid="ignore"):
        block = _difference(raw, origin, np.float32)
        shift = np.ones(len(block), np.float32) @ block / len(block)
        block -= shift  # squares about the block's own mean suffer no cancellation
        squares = np.einsum("ij,ij->j", block, block)
        sums = len(block) * shift.astype(np.float64)
        return columns, sums, squares + sums * shift


class Blocks:
    """The matrix less `mean`, times `weights`, in `precision`."""

    def __init__(
        self, cuts: Cuts, mean: Vector, weights: Vector | None, precision: Precision, workers: Workers
    ) -> None:
        self._cuts = cuts
        self._mean = mean.astype(np.result_type(cuts.matrix.dtype, precision), copy=False)
        self._weights: Vector | None = None if weights is None else weights.astype(precision)
        self._precision = precision
        self._run = workers.cluster or workers.local
        size = cuts.side * cuts.length * np.dtype(precision).itemsize
        self._kept = list(self._run(self._makers())) if size <= KEEP_BYTES and not workers.cluster else None

    def scatter(self) -> Matrix:
        total: Matrix = reduce(operator.iadd, self._each(_scatter))
        return total

    def times_scatter(self, vectors: Matrix) -> Matrix:
        """`vectors @ scatter`, in one pass and without forming the scatter matrix."""
        total: Matrix = reduce(operator.iadd, self._each(partial(_times_scatter, vectors)))
        return total

    def combine_faces(self, mixtures: Matrix) -> Matrix:
        """`mixtures @ matrix` in float32, for wide data."""
        combined = np.empty((len(mixtures), self._cuts.length), np.float32)
        start = 0
        for part in self._each(partial(_combine, mixtures)):
            combined[:, start : start + part.shape[1]] = part
            start += part.shape[1]
        return combined

    def _each(self, work: Callable[[Matrix], Matrix]) -> Iterator[Matrix]:
        if self._kept is not None:
            return self._run(partial(work, block) for block in self._kept)
        return self._run(partial(_make_and_work, make, work) for make in self._makers())

    def _makers(self) -> Iterator[Callable[[], Matrix]]:
        for raw, columns in self._cuts:
            weights = None if self._weights is None else self._weights[columns]
            yield partial(_make, raw, self._mean[columns], weights, self._precision, self._cuts.wide)


def _make(
    raw: NDArray[Any], mean: Vector, weights: Vector | None, precision: Precision, wide: bool
) -> Matrix:
    block = _difference(raw, mean, precision)
    if weights is not None:
        block *= weights
    return block.T if wide else block


def _difference(raw: NDArray[Any], origin: NDArray[Any], precision: Precision) -> Matrix:
    # Subtract first and round afterwards, so that small differences on a large offset survive.
    block = np.empty(raw.shape, precision)
    np.subtract(raw, origin, out=block, dtype=np.result_type(raw, precision))
    return block


def _make_and_work(make: Callable[[], Matrix], work: Callable[[Matrix], Matrix]) -> Matrix:
    return work(make())


def _scatter(block: Matrix) -> Matrix:
    return block.T @ block  # NumPy sees the symmetry and does half the work


def _times_scatter(vectors: Matrix, block: Matrix) -> Matrix:
    return (vectors @ block.T) @ block


def _combine(mixtures: Matrix, block: Matrix) -> Matrix:
    return mixtures @ block.T
