"""The labels of a matrix's pictures: one a line, all on one line, a column of a table, or a .npy array."""

from pathlib import Path

import numpy as np

from eigenfaces.datasets.folders import has_picture_suffix
from eigenfaces.datasets.names import some_of
from eigenfaces.datasets.npy import NPY_SIGNATURE, map_npy
from eigenfaces.datasets.stores import read_head
from eigenfaces.datasets.text import (
    LABEL_COLUMN,
    SAMPLE_LINES,
    SEPARATORS,
    Row,
    best_separator,
    column_named,
    read_lines,
    read_rows,
    require_column,
    title_note,
)
from eigenfaces.errors import DatasetError


def read_labels(path: Path, count: int, column: str | None, notes: list[str]) -> list[str]:
    """Exactly `count` labels. With any other number nobody knows which are out of step, so it is refused."""
    labels = (
        _from_npy(path)
        if read_head(path).startswith(NPY_SIGNATURE)
        else _from_text(path, count, column, notes)
    )
    if len(labels) != count:
        raise DatasetError(
            f"{path} has {len(labels):,} labels for {count:,} pictures: {some_of(labels, 3) or 'none'}. "
            f"Give one for each row of the matrix. Name any header {LABEL_COLUMN!r}, or give --label-column."
        )
    return labels


def _from_npy(path: Path) -> list[str]:
    labels = np.atleast_1d(map_npy(path).squeeze())
    if labels.ndim != 1 or labels.dtype.kind not in "biufSU":
        raise DatasetError(f"{path} holds {labels.dtype} of shape {labels.shape}. Give a list of labels.")
    if labels.dtype.kind == "f":  # whole numbers that MATLAB or loadtxt made floats of
        return ["" if np.isnan(label) else str(label).removesuffix(".0") for label in labels]
    if labels.dtype.kind == "S":
        return [label.decode(errors="surrogateescape") for label in labels]
    return [str(label) for label in labels]


def _from_text(path: Path, count: int, column: str | None, notes: list[str]) -> list[str]:
    lines = [line for line in read_lines(path) if line.strip()]
    separator = best_separator(lines[:SAMPLE_LINES])
    rows = list(read_rows(path, separator))
    if not rows:
        return []
    for start, row in enumerate(rows[:SAMPLE_LINES]):
        position = column_named(column or LABEL_COLUMN, row.cells)
        if position is not None and len(rows) > 1:
            notes += title_note(path, rows[:start])
            return _column(path, rows[start + 1 :], position, len(row.cells))
    if column is not None:
        require_column(column, rows[0], path)
    last_line = rows[-1].cells if len(rows[-1].cells) > 1 else rows[-1].cells[0].split()
    if count > 1 and (len(rows) == 1 or (len(last_line) == count and _are_titles(rows[:-1], last_line))):
        notes += title_note(path, rows[:-1])
        return last_line
    surplus = len(rows) - count
    if surplus > 0 and _are_titles(rows[:surplus], [row.cells[0] for row in rows[surplus:]]):
        notes += title_note(path, rows[:surplus])
        rows, lines = rows[surplus:], lines[-count:]
    if all(len(row.cells) == 1 for row in rows):
        return [row.cells[0] for row in rows]
    if separator == "," and not any(map(_has_columns, rows)):  # names with the surname first
        return [line.strip().rstrip(SEPARATORS).strip('"') for line in lines]
    raise DatasetError(
        f"{path} has several columns. Add a header that names one {LABEL_COLUMN!r}, or give --label-column."
    )


def _are_titles(rows: list[Row], labels: list[str]) -> bool:
    """Whether rows above the labels plainly are none: comments, or words above nothing but numbers."""
    numbered = all(map(str.isdigit, labels))
    return all(
        row.cells[0].startswith(("# ", "sep=")) or (numbered and not row.cells[0].isdigit()) for row in rows
    )


def _column(path: Path, rows: list[Row], position: int, width: int) -> list[str]:
    for row in rows:
        if len(row.cells) > width:
            raise DatasetError(
                f"{path}, line {row.line}: more cells than the header has. Put the label in quotes."
            )
    return [row.cells[position] if position < len(row.cells) else "" for row in rows]


def _has_columns(row: Row) -> bool:
    return len(row.cells) > 1 and any(
        not cell or cell.isdigit() or has_picture_suffix(cell) for cell in row.cells
    )
