"""Products of a few vectors with a large matrix, whose time goes on reading that matrix from memory."""

from collections.abc import Iterator

import numpy as np

from eigenfaces.core.arrays import Matrix

FEW = 16
_BLOCK_VALUES = 150_000  # stays in a core's own cache


def row_blocks(matrix: Matrix) -> Iterator[slice]:
    step = max(_BLOCK_VALUES // matrix.shape[1] // 4 * 4, 4)  # BLAS takes four rows at a time
    return (slice(start, start + step) for start in range(0, max(len(matrix), 1), step))


def dot_rows(vectors: Matrix, matrix: Matrix) -> Matrix:
    """`vectors @ matrix.T`. Up to FEW vectors each get, to the bit, what they would get alone.

    A general product first copies the matrix into its own layout, which costs more than a few vectors do.
    """
    if vectors.ndim == 2 and len(vectors) > FEW:
        return vectors @ matrix.T
    columns = vectors[..., None]
    return np.concatenate([(matrix[rows] @ columns)[..., 0] for rows in row_blocks(matrix)], axis=-1)
