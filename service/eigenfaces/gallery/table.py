"""Arrays that gain and lose a row in constant time."""

from collections.abc import Hashable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T", bound=Hashable)


class Table(Generic[T]):
    """Named columns with a row for each item and no gaps, so that BLAS can take a column whole."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self.rows: dict[T, int] = {}
        self._columns: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: len(self.items)]

    def append(self, item: T) -> None:
        self.rows[item] = len(self.items)
        self.items.append(item)

    def put(self, item: T, **values: ArrayLike) -> None:
        """Set an item's cells. A column takes its type and width from its first value."""
        row = self.rows[item]
        for name, value in values.items():
            column = self._columns.get(name)
            if column is None or row >= len(column):
                column = self._grow(name, np.asarray(value))
            column[row] = value

    def remove(self, item: T) -> None:
        """The last item moves into the row that this one leaves."""
        row, last = self.rows.pop(item), self.items.pop()
        if last is not item:
            self.items[row], self.rows[last] = last, row
            for column in self._columns.values():
                column[row] = column[len(self.items)]

    def _grow(self, name: str, like: NDArray[Any]) -> NDArray[Any]:
        # Spare rows take no memory until they are written, and growing seldom saves copying.
        grown = np.empty((4 * len(self.items), *like.shape), like.dtype)
        if (old := self._columns.get(name)) is not None:
            grown[: len(old)] = old
        self._columns[name] = grown
        return grown
