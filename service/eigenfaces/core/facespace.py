"""The textbook model: a mean face, and eigenfaces that span how faces differ from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenfaces.core.arrays import Matrix, Rows, Vector
from eigenfaces.core.products import dot_rows
from eigenfaces.errors import InvalidInputError

DEFAULT_COMPONENTS = 150
_LARGEST = 1e15  # sums of squares of larger values would overflow float32


@dataclass(frozen=True, eq=False)
class FaceSpace:
    """The mean face and the orthonormal directions in which faces differ from it."""

    mean: Vector  # zeros when fitted with center=False
    basis: Matrix  # one eigenface a row, largest variance first
    eigenvalues: Vector  # the variance along each eigenface
    total_variance: float  # along every direction, kept or not
    scale: Vector | None = None  # when standardised: each value's deviation, or 1 where it never varied

    @classmethod
    def fit(
        cls,
        matrix: Rows | ArrayLike,
        components: int | None = None,
        *,
        variance: float | None = None,
        center: bool = True,
        standardize: bool = False,
    ) -> "FaceSpace":
        """Learn from `matrix`, one face a row.

        Keeps `components` eigenfaces (150 by default), or the fewest that hold the share `variance`,
        and never more than the rank of the data: n faces give at most n - 1.
        """
        from eigenfaces.core.pca import principal_components  # loads SciPy, which serving does without

        if components is not None and variance is not None:
            raise InvalidInputError("Give components or variance, not both.")
        if components is not None:
            _check_count("components", components, least=1)
        if variance is not None and not 0 < variance <= 1:
            raise InvalidInputError(f"variance is a share above 0 and up to 1, got {variance}.")
        return cls(
            *principal_components(
                _as_rows(matrix), components or DEFAULT_COMPONENTS, variance, center, standardize
            )
        )

    @property
    def components(self) -> int:
        return len(self.basis)

    @property
    def explained_variance_ratio(self) -> Vector:
        return self.eigenvalues / (self.total_variance or 1.0)

    def project(self, faces: ArrayLike, k: int | None = None) -> Matrix:
        """The coefficients of one face, or of one face a row, on the first `k` eigenfaces."""
        return dot_rows(self._offsets(faces), self._leading(k))

    def reconstruct(self, coefficients: ArrayLike) -> Matrix:
        """The face, or faces, with these coefficients on the leading eigenfaces."""
        weights = _numbers(coefficients, "Coefficients")
        if weights.ndim not in (1, 2):
            raise InvalidInputError(
                f"Expected a list of coefficients or one a row, got shape {weights.shape}."
            )
        k = weights.shape[-1]
        if k > self.components:
            raise InvalidInputError(
                f"Got {k} coefficients, but this model has {self.components} components. "
                f"Send at most {self.components}, or train with --components {k}."
            )
        _check_finite(weights, "Coefficients")
        return self._in_pixel_units(weights.astype(np.float32) @ self.basis[:k]) + self.mean

    def residual(self, faces: ArrayLike, k: int | None = None) -> Vector:
        """How far each face lies from its reconstruction: a Euclidean norm, in the faces' own units."""
        offsets, basis = self._offsets(faces), self._leading(k)
        # Subtracting squared norms would be cheaper, but cancels to noise for a well-rebuilt face.
        offsets -= (offsets @ basis.T) @ basis
        missed = self._in_pixel_units(offsets)
        norms: Vector = np.sqrt(np.vecdot(missed, missed))
        return norms

    def measure(self, faces: NDArray[Any], k: int | None = None) -> list[tuple[Vector, float]]:
        """Each row's coefficients and residual, mostly in a single pass over the basis."""
        offsets = self._offsets(faces)
        coefficients = dot_rows(offsets, self._leading(k))
        wholes, kept = np.vecdot(offsets, offsets).tolist(), np.vecdot(coefficients, coefficients).tolist()
        return [
            (
                own,
                (whole - part) ** 0.5
                if self.scale is None and part < 0.98 * whole
                else float(self.residual(face, k)),
            )
            for face, own, whole, part in zip(faces, coefficients, wholes, kept, strict=True)
        ]

    def _leading(self, k: int | None) -> Matrix:
        if k is None:
            return self.basis
        _check_count("k", k, least=0)
        return self.basis[:k]

    def _offsets(self, faces: ArrayLike) -> Matrix:
        values = _numbers(faces, "Faces")
        if values.ndim not in (1, 2) or values.shape[-1] != len(self.mean):
            raise InvalidInputError(
                f"Expected a face of {len(self.mean)} values, or one such face a row, got shape "
                f"{values.shape}. Resize and flatten each picture as for training."
            )
        if values.dtype.kind == "f":
            _check_finite(values, "Faces")
        offsets = values.astype(np.float32)
        offsets -= self.mean
        if self.scale is not None:
            offsets /= self.scale
        return offsets

    def _in_pixel_units(self, offsets: Matrix) -> Matrix:
        return offsets if self.scale is None else offsets * self.scale


def _as_rows(matrix: Any) -> Rows:
    # Rows that live on disk stay there. Whatever NumPy can convert, such as a data frame, is converted.
    on_disk = hasattr(matrix, "dtype") and not hasattr(matrix, "__array__")
    rows: Rows = matrix if on_disk else _numbers(matrix, "Faces")
    if len(rows.shape) != 2 or 0 in rows.shape:
        raise InvalidInputError(
            f"Expected a matrix of at least one face, one face a row, got shape {rows.shape}. "
            "Flatten pictures with .reshape(len(pictures), -1)."
        )
    return rows


def _numbers(values: ArrayLike, what: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InvalidInputError(f"{what} must all have the same number of values.") from error
    if array.dtype.kind not in "buif":
        raise InvalidInputError(f"{what} must be an array of real numbers, got dtype {array.dtype}.")
    return array


def _check_finite(values: NDArray[Any], what: str) -> None:
    if not float(np.abs(values).max(initial=0)) <= _LARGEST:
        raise InvalidInputError(f"{what} must be finite and within ±{_LARGEST:g}, but some values are not.")


def _check_count(name: str, count: object, least: int) -> None:
    if not isinstance(count, int | np.integer) or count < least:
        raise InvalidInputError(f"{name} must be a whole number of at least {least}, got {count!r}.")
