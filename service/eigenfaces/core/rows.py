"""Working through rows that may not fit in memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.arrays import Indices, Rows


@dataclass(frozen=True, eq=False)
class Selection:
    """Some of the rows of `source`, each in the shape `row_shape`. Nothing is read until asked for."""

    source: Rows
    chosen: Indices
    row_shape: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.chosen), *self.row_shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.source.dtype

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, rows: Any, /) -> NDArray[Any]:
        wanted = self.chosen[rows]
        return self.source[wanted].reshape(*wanted.shape, *self.row_shape)


def select(source: Rows, chosen: Indices) -> Rows:
    """Those rows: as an array if that is small, or else left where they are."""
    selection = Selection(source, np.asarray(chosen, np.intp), source.shape[1:])
    return selection[:] if math.prod(selection.shape) * source.dtype.itemsize <= 2**28 else selection


def flattened(source: Rows) -> Rows:
    values = math.prod(source.shape[1:])
    if isinstance(source, np.ndarray):
        return source.reshape(len(source), values)
    return Selection(source, np.arange(len(source)), (values,))


def in_blocks(source: Rows) -> Iterator[NDArray[Any]]:
    step = min(1 + 2**23 // (1 + math.prod(source.shape[1:])), 256)
    return (source[start : start + step] for start in range(0, len(source), step))


def evenly_spaced(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
