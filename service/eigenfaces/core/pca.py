"""Principal component analysis. The solver is chosen from the data's shape.

| Shorter side, against the components wanted | Scatter matrix | Its eigenpairs |
|---|---|---|
| small | formed | exact |
| middling | formed | iterated |
| large | never formed | iterated, one pass over the data a step |
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from eigenfaces.core.arrays import Matrix, Rows, Vector
from eigenfaces.core.blocks import KEEP_BYTES, Blocks, Cuts, Precision, column_moments
from eigenfaces.core.eigen import exact_eigenpairs, expected_dimensions, iterated_eigenpairs, orthonormalized
from eigenfaces.core.workers import Workers, start_workers

Solver: TypeAlias = Literal["exact", "iterated", "streamed"]

# Rounding blurs every eigenvalue by about epsilon times the largest. These shares of the largest are
# the least that float32 resolves well, and the least that float64 tells from zero.
_FLOAT32_REACH = {"exact": 1e-5, "iterated": 1e-6, "streamed": 1e-6}
_FLOAT64_REACH = 1e-12
_FLOAT32 = np.finfo(np.float32)
_LARGEST_FORMED = 4096  # every thread holds a scatter matrix of its own


def choose_solver(side: int, count: int) -> Solver:
    dimensions = expected_dimensions(count)
    if side <= max(512, 1.6 * dimensions):
        return "exact"
    return "iterated" if side <= min(max(1000, 5 * dimensions), _LARGEST_FORMED) else "streamed"


def principal_components(
    matrix: Rows, components: int, share: float | None, center: bool, standardize: bool
) -> tuple[Vector, Matrix, Vector, float, Vector | None]:
    """The fields of a `FaceSpace`. A `share` of the variance, if given, decides in place of `components`."""
    faces, width = matrix.shape
    degrees = max(faces - 1, 1)
    with start_workers() as workers:
        cuts = _cut(matrix, components)
        mean, squares = column_moments(cuts, workers)
        weights, scale = None, None
        if standardize:
            scale = np.sqrt(np.where(squares > 0, squares / degrees, 1)).astype(np.float32)
            weights = (squares > 0) / scale
        trace = _total(squares, weights)
        uncentred = trace + faces * _total(mean**2, weights)
        # Rounding to float32, of the mean and perhaps of the data itself, is no part of the rank.
        rounded = 16 * trace + (uncentred / 4 if matrix.dtype == np.float32 else 0)
        noise = max(rounded * float(_FLOAT32.eps) ** 2, float(_FLOAT32.tiny) * degrees)
        # Left in the data, a large mean would use up the digits of float32.
        plain = 1e-20 < trace < 1e30 and (center or uncentred < 2 * trace)
        precision = np.float32 if plain else np.float64
        unused = squares == 0
        if not center:
            if not standardize:
                unused &= mean == 0
            trace, mean = uncentred, np.zeros(width)
        problem = _Problem(cuts, mean, weights, trace, noise, workers)
        values, basis = problem.solve(components, share, min(faces - center, width), precision)
    if not cuts.wide:
        basis[:, unused] = 0  # LAPACK leaves specks of rounding there
    _fix_signs(basis)
    eigenvalues = (values / degrees).astype(np.float32)
    return mean.astype(np.float32), basis, eigenvalues, trace / degrees, scale


def _cut(matrix: Rows, count: int) -> Cuts:
    faces, width = matrix.shape
    if faces >= width:
        return Cuts(matrix, wide=False)
    # Cutting by columns needs every row at hand. Rows on disk are fetched if streaming would save nothing.
    room = max(KEEP_BYTES, 8 * expected_dimensions(count) * width)
    if isinstance(matrix, np.ndarray) or faces * width * matrix.dtype.itemsize <= room:
        return Cuts(matrix[:], wide=True)
    return Cuts(matrix, wide=False)


def _total(squares: Vector, weights: Vector | None) -> float:
    return float(np.sum(squares if weights is None else squares * weights * weights))


def _fix_signs(basis: Matrix) -> None:
    """An eigenvector's sign is arbitrary. Make its largest entry positive, so that results repeat."""
    for row in basis:
        if row.max() < -row.min():
            row *= -1


@dataclass(frozen=True)
class _Problem:
    cuts: Cuts
    mean: Vector
    weights: Vector | None
    trace: float  # of the scatter matrix: the sum of all its eigenvalues
    noise: float  # eigenvalues up to this count as zero
    workers: Workers

    def solve(
        self, count: int, share: float | None, most: int, precision: Precision
    ) -> tuple[Vector, Matrix]:
        """The leading eigenvalues and the eigenfaces; in float64, if `precision` falls short."""
        if most == 0 or self.trace <= self.noise:
            return np.empty(0), np.empty((0, len(self.mean)), np.float32)
        count = most if share == 1 else min(count, most)
        while True:
            solver = choose_solver(self.cuts.side, count)
            if share is not None and solver == "exact":
                count = most  # they all come for the same price
            blocks, values, vectors = self._eigenpairs(solver, count, precision)
            keep = count if share is None or share == 1 else self._needed(values, share)
            if precision is np.float32 and values[:keep][-1] < _FLOAT32_REACH[solver] * values[0]:
                precision = np.float64
            elif keep > count and count < most:
                count = min(2 * count, most)
            else:
                break
            del blocks
        keep = min(keep, int(np.sum(values > max(self.noise, _FLOAT64_REACH * values[0]))))
        values, vectors = values[:keep], vectors[:keep]
        if not self.cuts.wide:
            return values, vectors.astype(np.float32)
        # Turk and Pentland: an eigenvector of the Gram matrix says how to mix the faces into an eigenface.
        basis = blocks.combine_faces((vectors / np.sqrt(values)[:, None]).astype(precision))
        if keep and values[-1] < 3e4 * np.finfo(precision).eps * values[0]:
            basis = orthonormalized(basis, basis @ basis.T)  # dividing by small values magnified rounding
        return values, basis

    def _needed(self, values: Vector, share: float) -> int:
        """How many of `values` hold `share`; one more than there are if they fall short."""
        held = np.cumsum(np.maximum(values, 0), dtype=np.float64) / self.trace
        return int(np.searchsorted(held, share - 2 * float(_FLOAT32.eps))) + 1

    def _eigenpairs(self, solver: Solver, count: int, precision: Precision) -> tuple[Blocks, Vector, Matrix]:
        side, streamed = self.cuts.side, solver == "streamed"
        # Each block yields a whole product to add up, so it must be long enough to be worth that.
        cuts = Cuts(self.cuts.matrix, self.cuts.wide, least_length=256 if streamed else 1024)
        blocks = Blocks(cuts, self.mean, self.weights, precision, self.workers)
        if solver == "exact":
            # The products lose little in float32, but LAPACK would mix up eigenvectors of close values.
            values, vectors = exact_eigenpairs(blocks.scatter().astype(np.float64, copy=False), count)
            return blocks, values, vectors.astype(precision, copy=False)
        product = blocks.times_scatter if streamed else partial(self._times, blocks.scatter())
        return blocks, *iterated_eigenpairs(product, side, self.trace, count, precision, costly=streamed)

    def _times(self, scatter: Matrix, vectors: Matrix) -> Matrix:
        tasks = (partial(np.matmul, vectors, panel.T) for panel in np.array_split(scatter, 4))
        return np.concatenate(list(self.workers.local(tasks)), axis=1)
