"""One array as a plain .npy file: written a block at a time, checked before it is mapped."""

import hashlib
import io
import math
import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from eigenfaces.core.arrays import Rows

_BLOCK_BYTES = 8 * 2**20


def npy_pieces(rows: Rows) -> Iterator[bytes]:
    """The content of a .npy file. It depends on the values alone, not on how they lie in memory."""
    if rows.dtype.hasobject:
        raise TypeError("A model holds no Python objects: they would need pickle.")
    shape = tuple(int(length) for length in rows.shape)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": np.lib.format.dtype_to_descr(rows.dtype), "fortran_order": False, "shape": shape}
    )
    yield header.getvalue()
    if not shape:
        yield rows[...].tobytes()
        return
    step = max(1, _BLOCK_BYTES // max(1, math.prod(shape[1:]) * rows.dtype.itemsize))
    for start in range(0, len(rows), step):
        yield rows[start : start + step].tobytes()


def new_checksum() -> Any:
    return xxhash.xxh3_128()


def checksum_of(file: Path) -> str:
    # Read through a small buffer: going through the map would make the whole file resident.
    with file.open("rb") as stream:
        return str(hashlib.file_digest(stream, new_checksum).hexdigest())


def mapped(file: Path) -> NDArray[Any]:
    # A plain view: the memmap subclass slows every operation on it.
    return np.asarray(np.load(file, mmap_mode="r", allow_pickle=False))


def page_out(array: Any) -> None:
    """Drop a mapped array from resident memory. It comes back, a page at a time, as it is used."""
    while isinstance(array, np.ndarray):
        array = array.base
    if isinstance(array, mmap.mmap):
        array.madvise(mmap.MADV_DONTNEED)
