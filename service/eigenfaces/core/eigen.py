"""The leading eigenpairs of a scatter matrix. Values come largest first, and vectors one a row."""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from eigenfaces.core.arrays import Matrix, Vector
from eigenfaces.core.blocks import Precision

TOLERANCE = 6e-5  # of the variance that the exact eigenvectors would hold, the share that may be missed


def exact_eigenpairs(scatter: Matrix, count: int) -> tuple[Vector, Matrix]:
    """By LAPACK, from the lower triangle."""
    values, vectors = scipy.linalg.eigh(scatter, driver="evd", check_finite=False)
    return values[::-1][:count], np.ascontiguousarray(vectors.T[::-1][:count])


def expected_dimensions(count: int) -> int:
    """About how large a subspace `iterated_eigenpairs` builds for faces."""
    return 2 * count + 100


def iterated_eigenpairs(
    times_scatter: Callable[[Matrix], Matrix],
    side: int,
    trace: float,
    count: int,
    precision: Precision,
    costly: bool,
    step: int | None = None,
) -> tuple[Vector, Matrix]:
    """By block Lanczos, which needs only products with the matrix S, `step` vectors at a time.

    Starting from random vectors V, it grows an orthonormal basis of V, VS, VS², … and solves the small
    problem that S poses within it. Power iteration keeps only the last of those, and needs far more passes.
    """
    step = step or 16 * max(2, count // 64)
    random = np.random.default_rng(0)
    space: Matrix = np.empty((0, side), precision)
    small: Matrix = np.empty((0, 0), precision)  # space @ S @ space.T / trace, lower triangle
    beyond: Matrix = random.standard_normal((step, side), np.float32).astype(precision)
    next_check = 1.8 * count + step
    while True:
        block = _orthonormal(beyond[: side - len(space)], space, random)
        space = np.concatenate([space, block])
        image = times_scatter(block) / trace
        small = np.pad(small, (0, len(block)))
        small[-len(block) :] = image @ space.T
        beyond = image - small[-len(block) :] @ space
        if len(space) < min(next_check, side):
            continue
        values, vectors = exact_eigenpairs(small, count)
        # Only the last block's image leaves the space, so these are the eigenpairs' residuals.
        residuals = vectors[:, -len(block) :] @ beyond
        lenient = costly and len(space) > 1.25 * expected_dimensions(count)
        if len(space) == side or _unfound(values, residuals, len(space) // step) <= _allowed(values, lenient):
            break
        next_check = 1.09 * len(space)
    if len(space) < side and _may_hide_repeats(values, step):
        return iterated_eigenpairs(times_scatter, side, trace, count, precision, costly, step=count)
    return values * trace, vectors @ space


def _unfound(values: Vector, residuals: Matrix, steps: int) -> float:
    """An estimate of the share of the trace that iterating for ever would add to `values`.

    An eigenvalue falls short by its squared residual over its gap to the unfound ones. Narrow gaps take more
    steps, and on faces and on noise alike the gap is seldom below 2 / steps of the eigenvalue.
    """
    gaps = np.maximum(values, np.finfo(values.dtype).eps * values[0]) * 2 / steps
    return float(np.sum(np.vecdot(residuals, residuals) / gaps))


def _allowed(values: Vector, lenient: bool) -> float:
    """The share of the trace that may stay unfound."""
    held = float(values.sum())
    if lenient and held < 0.75:
        # Slow progress with little variance held means noise, where one direction is as good as the next.
        return held * min(TOLERANCE / held**2, 5e-3)
    # Without centring the largest value is the mean face. It must not dwarf the errors of the rest.
    return TOLERANCE * min(held, max(3 * (1 - float(values[0])), 1e-6))


def _may_hide_repeats(values: Vector, step: int) -> bool:
    """Lanczos finds at most `step` copies of a repeated eigenvalue, so that many may mean more."""
    if step >= len(values):
        return False
    first, last = values[: len(values) - step + 1], values[step - 1 :]
    return bool(np.any((last > 0.99 * first) & (0.99 * last > values[-1]) & (last > TOLERANCE * values[0])))


def _orthonormal(block: Matrix, space: Matrix, random: np.random.Generator) -> Matrix:
    """Orthonormal rows that span `block`, at right angles to `space`."""
    rounds = 0
    while True:
        rounds += 1
        precise = block.astype(np.float64, copy=False)
        values, vectors = np.linalg.eigh(precise @ precise.T)
        least = max(1e-14 * values[-1], 1e-30)
        block = (vectors / np.sqrt(np.maximum(values, least))).T.astype(block.dtype) @ block
        if rounds > 2:  # where the data has no direction left to give, any new one will do
            spent = values < 0.01
            block[spent] = random.standard_normal((np.count_nonzero(spent), block.shape[1]))
        block -= (block @ space.T) @ space
        overlaps = block @ block.T
        if np.abs(overlaps - np.eye(len(block))).sum(axis=1).max() < 0.5:
            return orthonormalized(block, overlaps)


def orthonormalized(rows: Matrix, overlaps: Matrix) -> Matrix:
    """Gram–Schmidt in one product, for nearly orthonormal rows. `overlaps` is `rows @ rows.T`."""
    mended: Matrix = np.linalg.inv(np.linalg.cholesky(overlaps)) @ rows
    return mended
