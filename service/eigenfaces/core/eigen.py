"""The leading eigenpairs of a scatter matrix. Values come largest first, and vectors one a row."""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from eigenfaces.core.arrays import Matrix, Vector
from eigenfaces.core.blocks import Precision

TOLERANCE = 3e-5  # the share of the variance that iterating may leave unfound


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
    step: int,
    precision: Precision,
) -> tuple[Vector, Matrix]:
    """By block Lanczos, which needs only products with the matrix, `step` vectors at a time.

    Starting from random vectors V, it grows an orthonormal basis of V, VS, VS², … and solves the small
    problem that S poses within it. Power iteration keeps only the last of those, and needs far more passes.
    """
    random = np.random.default_rng(0)
    space: Matrix = np.empty((0, side), precision)
    small: Matrix = np.empty((0, 0), precision)  # space @ S @ space.T / trace, lower triangle
    block: Matrix = random.standard_normal((step, side), np.float32).astype(precision)
    found: list[float] = []
    while True:
        block = _orthonormal(block[: side - len(space)], space, random)
        space = np.concatenate([space, block])
        image = times_scatter(block) / trace
        small = np.pad(small, (0, len(block)))
        small[-len(block) :] = image @ space.T
        block = image - small[-len(block) :] @ space
        if len(space) == side:
            break
        if len(space) >= 1.5 * count:
            values = scipy.linalg.eigvalsh(small, driver="evd", check_finite=False)[::-1][:count]
            found.append(float(values.sum(dtype=np.float64)))
            if _has_settled(found, float(values[0]), precision):
                break
    values, vectors = exact_eigenpairs(small, count)
    if _may_hide_repeats(values, step):
        return iterated_eigenpairs(times_scatter, side, trace, count, count, precision)
    return values * trace, vectors @ space


def _has_settled(found: list[float], largest: float, precision: Precision) -> bool:
    """Whether the gains still to come, taken as a geometric series, are within the tolerance."""
    if len(found) < 3:
        return False
    earlier, gain = found[-2] - found[-3], found[-1] - found[-2]
    if gain <= 8 * np.finfo(precision).eps * found[-1]:
        return True
    # The largest value is left out: without centring it is the mean face, and dwarfs the rest.
    return gain < earlier and gain**2 / (earlier - gain) <= TOLERANCE * (found[-1] - largest)


def _may_hide_repeats(values: Vector, step: int) -> bool:
    """Lanczos finds at most `step` copies of a repeated eigenvalue, so that many may mean more."""
    if step >= len(values):
        return False
    first, last = values[: len(values) - step + 1], values[step - 1 :]
    return bool(np.any((last > 0.99 * first) & (0.99 * last > values[-1]) & (last > TOLERANCE * values[0])))


def _orthonormal(block: Matrix, space: Matrix, random: np.random.Generator) -> Matrix:
    """Orthonormal rows that span `block`, at right angles to `space`."""
    while True:
        values, vectors = np.linalg.eigh(block @ block.T)
        sound = values > max(values[-1] * 10 * np.finfo(block.dtype).eps, 1e-30)
        block = (vectors / np.sqrt(np.where(sound, values, 1))).T @ block
        # Where the data has no direction left to give, any new one will do.
        block[~sound] = random.standard_normal((np.count_nonzero(~sound), block.shape[1]))
        block -= (block @ space.T) @ space
        overlaps = block @ block.T
        if np.abs(overlaps - np.eye(len(block))).sum(axis=1).max() < 0.5:
            return orthonormalizer(overlaps) @ block


def orthonormalizer(overlaps: Matrix) -> Matrix:
    """The triangular matrix that does Gram–Schmidt on nearly orthonormal rows with these dot products."""
    inverse: Matrix = np.linalg.inv(np.linalg.cholesky(overlaps))
    return inverse
