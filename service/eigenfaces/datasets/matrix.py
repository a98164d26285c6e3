"""A matrix of pixels, a picture a row, as a data set."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from eigenfaces.core.arrays import Rows
from eigenfaces.core.limits import Limits
from eigenfaces.datasets.dataset import Dataset, Item
from eigenfaces.datasets.label_file import read_labels
from eigenfaces.datasets.matrix_text import read_text_matrix
from eigenfaces.datasets.names import shown
from eigenfaces.datasets.npy import NpyRows
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.errors import DatasetError, PictureError
from eigenfaces.imaging.picture import ArrayPicture, Picture
from eigenfaces.imaging.tones import WHITE, white_level

_VALUES_PER_BLOCK = 2**22


@dataclass
class _Matrix:
    rows: Rows
    shape: tuple[int, ...]  # of one picture
    order: Literal["C", "F"]
    white: int  # one scale for all: a nearly black picture in 0–255 is not a picture in 0–1

    def open(self, row: int, limits: Limits) -> Picture:
        return ArrayPicture(self.rows[row].reshape(self.shape, order=self.order), limits, self.white)


def text_matrix(path: Path, separator: str, options: DatasetOptions) -> Dataset:
    text = read_text_matrix(path, separator, None if options.labels else options.label_column)
    return _dataset(path, text.values, text.white, text.labels, text.notes, options)


def npy_matrix(path: Path, options: DatasetOptions) -> Dataset:
    rows = NpyRows(path)
    shape = rows.shape
    is_stack = (len(shape) == 3 and shape[2] > 3) or (len(shape) == 4 and shape[3] in (1, 3, 4))
    if 0 in shape or not (len(shape) == 2 or is_stack):
        raise DatasetError(
            f"{path} has the shape {shape}. Give pictures × pixels, pictures × height × width, "
            "or pictures × height × width × 3."
        )
    return _dataset(path, rows, _white_level_of_all(path, rows), None, [], options)


def _dataset(
    path: Path, rows: Rows, white: int, labels: list[str] | None, notes: list[str], options: DatasetOptions
) -> Dataset:
    shape = rows.shape[1:] if len(rows.shape) > 2 else _picture_shape(path, rows.shape[1], options.size)
    if options.labels is not None:
        labels = read_labels(Path(options.labels), len(rows), options.label_column, notes)
    if white == 1:
        notes.append(f"The values of {path.name} lie in 0–1, and were scaled to 0–255.")
    store = _Matrix(rows, shape, "F" if options.column_major else "C", white)
    items = [Item(f"row {i + 1}", None if labels is None else labels[i], store, i) for i in range(len(rows))]
    return Dataset(shown(path.name), items, notes=notes)


def _picture_shape(path: Path, values: int, size: tuple[int, int] | None) -> tuple[int, ...]:
    """--size gives the shape where it fits the rows. Otherwise training only resizes to it."""
    if size is not None and values in (math.prod(size), 3 * math.prod(size)):
        return (size[1], size[0], values // math.prod(size))
    side = math.isqrt(values)
    if side * side == values:
        return (side, side)
    if side * side == values - 1:
        advice = "If one column holds the labels, name it in a header and give --label-column."
    elif size is None:
        advice = "Give the pictures' width and height, as in --size 92x112."
    else:
        advice = f"--size {size[0]}x{size[1]} needs {math.prod(size):,}, or three times that for colour."
    raise DatasetError(f"The rows of {path} have {values:,} values, which is not a square. {advice}")


def _white_level_of_all(path: Path, rows: Rows) -> int:
    if rows.dtype == np.uint8:
        return WHITE
    step = max(_VALUES_PER_BLOCK // math.prod(rows.shape[1:]), 1)
    white = 1
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        try:
            white = max(white, white_level(block))
        except PictureError:
            for number, row in enumerate(block, start + 1):
                try:
                    white_level(row)
                except PictureError as error:
                    raise DatasetError(f"{path}, row {number}: {error}") from error
    return white
