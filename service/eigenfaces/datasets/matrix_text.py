"""A matrix of pixels as text: a picture a line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eigenfaces.datasets.spool import Spool
from eigenfaces.datasets.text import SAMPLE_LINES, Row, label_column_of, read_rows, title_note
from eigenfaces.errors import DatasetError, PictureError
from eigenfaces.imaging.tones import white_level

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_SEPARATED = {  # tried in this order: beside any other separator, a comma is a decimal mark
    separator: re.compile(rf"""\d\.?"? *{re.escape(separator)} *"?[-+.]?\d""") for separator in "\t;| ,"
}
_FEWEST_PIXELS = 4


@dataclass
class TextMatrix:
    values: Spool
    white: int
    labels: list[str] | None
    notes: list[str]


def matrix_separator(lines: Sequence[str]) -> str | None:
    """What separates the numbers, or None if these first lines of a file are not those of a matrix."""
    line = max(
        lines, key=lambda line: len(_NUMBER.findall(line)) - sum(map(str.isalpha, line)) // 2, default=""
    )
    counts = {separator: len(pattern.findall(line)) for separator, pattern in _SEPARATED.items()}
    separator = next(each for each, count in counts.items() if 4 * count >= max(counts.values()))
    cells = [cell.strip('" \t\n') for cell in line.split(None if separator == " " else separator)]
    return separator if _count_numbers(cells) >= _FEWEST_PIXELS and _is_mostly_numbers(cells) else None


def read_text_matrix(path: Path, separator: str, label_column: str | None) -> TextMatrix:
    rows = read_rows(path, separator)
    sample = list(islice(rows, SAMPLE_LINES))
    start = _first_picture(sample)
    width = len(sample[start].cells)
    header = sample[start - 1] if start and 2 * len(sample[start - 1].cells) > width else None
    label = None if header is None else label_column_of(header, label_column, path)
    if header is None and label_column is not None:
        raise DatasetError(f"--label-column needs a header, and {path} has none. Add one, or give --labels.")
    # pandas and R number the rows in a first column that has no name.
    not_pixels = {label, 0 if header and not header.cells[0] else None} - {None}

    values = Spool((width - len(not_pixels),), np.float32)
    labels, white = [], 1
    for row in chain(sample[start:], rows):
        if row.cells[0].startswith("#") and 2 * len(row.cells) <= width:  # a comment, not a row with #N/A
            continue
        if len(row.cells) != width:
            raise DatasetError(
                f"{path}: line {row.line} has {len(row.cells):,} values and line {sample[start].line} has "
                f"{width:,}. Every line must hold one whole picture."
            )
        if label is not None:
            labels.append(row.cells[label])
        cells = [cell for i, cell in enumerate(row.cells) if i not in not_pixels] if not_pixels else row.cells
        try:
            pixels = _parse(cells)
            white = max(white, white_level(pixels))
        except PictureError as error:
            raise DatasetError(f"{path}, line {row.line}: {error}") from error
        values.append(pixels)
    return TextMatrix(values, white, None if label is None else labels, title_note(path, sample[:start]))


def _first_picture(rows: list[Row]) -> int:
    """How many rows are titles or a header. A damaged first picture is neither, and is refused later."""
    width = max(len(row.cells) for row in rows)
    for index, row in enumerate(rows[:-1]):
        filled = [cell for cell in row.cells if cell]
        is_title = 2 * len(row.cells) <= width and _count_numbers(filled) < len(filled)
        is_header = not _is_mostly_numbers(filled) and len(set(filled)) == len(filled)
        if not (is_title or is_header or _numbers_the_columns(filled)):
            return index
    return len(rows) - 1


def _numbers_the_columns(cells: list[str]) -> bool:
    """0, 1, 2, …: the header that pandas writes unasked."""
    numbers = [cell for cell in cells if cell.isdigit()]
    return len(numbers) >= max(len(cells) - 1, _FEWEST_PIXELS) and any(
        numbers == [str(first + i) for i in range(len(numbers))] for first in (0, 1)
    )


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _is_mostly_numbers(cells: list[str]) -> bool:
    return 2 * _count_numbers(cells) > sum(map(bool, cells))


def _parse(cells: list[str]) -> NDArray[np.float64]:
    cells = [cell.replace(",", ".") for cell in cells]
    try:
        return np.array(cells, np.float64)
    except ValueError:
        position, cell = next((i, cell) for i, cell in enumerate(cells, 1) if not _NUMBER.fullmatch(cell))
        found = f"{cell[:40]!r}, not a number" if cell else "empty"
        raise PictureError(f"Pixel {position} is {found}. Fill it in, or remove the line.") from None
