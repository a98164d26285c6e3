"""Products of a few vectors with a large matrix."""

from eigenfaces.core.arrays import Matrix

FEW = 16


def dot_rows(vectors: Matrix, matrix: Matrix) -> Matrix:
    """`vectors @ matrix.T`. Up to FEW vectors each get, to the bit, what they would get alone.

    A general product first copies the matrix into its own layout, which costs more than a few vectors do.
    """
    if vectors.ndim == 2 and len(vectors) > FEW:
        return vectors @ matrix.T
    return (matrix @ vectors[..., None])[..., 0]
