"""Rows collected one by one: in memory while they are few, then in a temporary file."""

import math
import tempfile
import threading
import weakref
from collections.abc import Iterable
from io import FileIO
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from eigenfaces.errors import DatasetError, InvalidInputError

MEMORY_BYTES = 256 * 2**20


class Spool:
    """A growing array of equal rows. Index it with a number, a slice, or an array of numbers or booleans.

    The file is read, not mapped, so it adds nothing to resident memory. It has no name, so it
    vanishes with the process, however that ends.
    """

    def __init__(self, row_shape: Iterable[int], dtype: DTypeLike, memory_bytes: int = MEMORY_BYTES) -> None:
        self._row_shape = tuple(row_shape)
        self._dtype = np.dtype(dtype)
        self._row_bytes = math.prod(self._row_shape) * self._dtype.itemsize
        self._memory_bytes = memory_bytes
        self._memory = bytearray()
        self._file: FileIO | None = None
        self._count = 0
        self._lock = threading.Lock()

    @property
    def shape(self) -> tuple[int, ...]:
        return (self._count, *self._row_shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    def __len__(self) -> int:
        return self._count

    def append(self, row: ArrayLike) -> None:
        self.extend(np.asarray(row)[None])

    def extend(self, rows: ArrayLike) -> None:
        block = np.ascontiguousarray(rows, self._dtype)
        if not len(block):
            return
        if block.shape[1:] != self._row_shape:
            raise InvalidInputError(f"Expected rows of shape {self._row_shape}, got {block.shape[1:]}.")
        with self._lock:
            if self._file is None and len(self._memory) + block.nbytes <= self._memory_bytes:
                self._memory += _bytes_of(block)
            else:
                self._write(_bytes_of(block))
            self._count += len(block)

    def __getitem__(self, rows: Any, /) -> NDArray[Any]:
        """A copy of those rows."""
        if isinstance(rows, int | np.integer):
            row: NDArray[Any] = self[[rows]][0]
            return row
        wanted = self._positions(rows)
        result = np.empty((len(wanted), *self._row_shape), self._dtype)
        # Neighbouring rows are fetched in one read.
        starts = np.flatnonzero(np.diff(wanted, prepend=-2) != 1).tolist()
        with self._lock:
            for start, stop in zip(starts, [*starts[1:], len(wanted)], strict=False):
                self._read(int(wanted[start]) * self._row_bytes, _bytes_of(result[start:stop]))
        return result

    def _positions(self, rows: Any) -> NDArray[np.intp]:
        if isinstance(rows, slice):
            return np.arange(*rows.indices(self._count))
        index = np.asarray(rows)
        if index.dtype == bool and index.shape == (self._count,):
            return np.flatnonzero(index)
        if isinstance(rows, tuple) or index.ndim != 1 or (index.size and index.dtype.kind not in "iu"):
            raise IndexError("A spool is indexed by whole rows: a number, a slice, a list or a mask.")
        index = index.astype(np.intp)
        if np.any((index < -self._count) | (index >= self._count)):
            raise IndexError(f"Row out of range: there are {self._count}.")
        return np.where(index < 0, index + self._count, index)

    def _read(self, offset: int, into: memoryview) -> None:
        if self._file is None:
            into[:] = memoryview(self._memory)[offset : offset + len(into)]
            return
        self._file.seek(offset)
        while into:  # one read moves at most 2 GB
            into = into[self._file.readinto(into) :]

    def _write(self, data: memoryview) -> None:
        try:
            if self._file is None:
                file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  # lives as long as the spool
                weakref.finalize(self, file.close)
                _write_all(file, memoryview(self._memory))
                self._file, self._memory = file, bytearray()
            self._file.seek(self._count * self._row_bytes)
            _write_all(self._file, data)
        except OSError as error:
            raise DatasetError(
                f"The pictures are too many for memory, and the temporary folder cannot take them: "
                f"{error.strerror}. Free some space, or set TMPDIR to a folder on a larger disk."
            ) from error


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _write_all(file: FileIO, data: memoryview) -> None:
    while data:
        data = data[file.write(data) :]
