"""NumPy's .npy files: mapped, and never unpickled."""

from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenfaces.errors import DatasetError

NPY_SIGNATURE = b"\x93NUMPY"
_BYTES_PER_MAP = 64 * 2**20


def map_npy(path: Path) -> NDArray[Any]:
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (ValueError, EOFError, OverflowError, SyntaxError, TypeError, TokenError) as error:
        raise DatasetError(
            f"{path} is cut short, damaged, or holds Python objects, which are never loaded ({error}). "
            "Save a plain array of numbers or strings with numpy.save."
        ) from error


class NpyRows:
    """The rows of a .npy file of any size.

    Pages that were read count as resident for as long as their map lives, so it is renewed now and then.
    """

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._map = map_npy(path)
        self._bytes_read = 0
        self.shape, self.dtype = self._map.shape, self._map.dtype

    def __len__(self) -> int:
        return len(self._map)

    def __getitem__(self, rows: Any, /) -> NDArray[Any]:
        if self._bytes_read > _BYTES_PER_MAP:
            self._bytes_read, self._map = 0, map_npy(self._path)
        values = np.array(self._map[rows])
        self._bytes_read += values.nbytes
        return values
