"""Names for the arrays that pass between modules."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.floating[Any]]
Matrix: TypeAlias = NDArray[np.floating[Any]]  # one item a row
Pixels: TypeAlias = NDArray[np.uint8]  # height × width, with a last axis of 3 for RGB
Indices: TypeAlias = NDArray[np.integer[Any]]


class Rows(Protocol):
    """An array, or something too large for memory that hands out its rows a slice at a time."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Any, /) -> NDArray[Any]: ...
