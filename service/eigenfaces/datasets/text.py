"""Text files as spreadsheets save them: lines, and the cells on them."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from eigenfaces.datasets.names import as_typed, some_of
from eigenfaces.errors import DatasetError

SEPARATORS = "\t;|,"  # the comma last, since it is also a decimal mark
LABEL_COLUMN = "label"  # used when --label-column is not given
SAMPLE_LINES = 50  # enough to get past any title


@dataclass(slots=True)
class Row:
    line: int  # counted from 1, as an editor does
    cells: list[str]  # trimmed, with no empty ones at the end


def read_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in file:
                if "\0" in line:
                    raise UnicodeError
                yield line
    except UnicodeError as error:
        raise DatasetError(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8')."
        ) from error


def read_rows(path: Path, separator: str) -> Iterator[Row]:
    """The rows that hold anything. A space as the separator stands for any run of white space."""
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in read_lines(path):
            record.append(line)
            yield line

    lines = remembered()
    quoted = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in map(str.split, lines) if separator == " " else quoted:
            if len(record) > 1:  # either a cell with line breaks, or a stray quote that swallows rows
                list(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
            cells = list(map(str.strip, cells))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, cells)
            number += len(record)
            record.clear()
    except csv.Error as error:
        raise DatasetError(
            f"{path}, line {number}: cannot be split into cells ({error}). Look for an unclosed quote."
        ) from error


def best_separator(lines: Sequence[str]) -> str:
    """The separator that splits the most lines into equally many cells, and then into the most cells."""

    def fit(separator: str) -> tuple[int, int]:
        # Quoted text is every second piece between quotes.
        counts = ["".join(line.split('"')[::2]).count(separator) for line in lines]
        return max(((counts.count(count), count) for count in counts if count), default=(0, 0))

    return max(SEPARATORS, key=fit)


def column_named(name: str, header: Sequence[str]) -> int | None:
    """Where a column is. Case counts only where it tells two columns apart."""
    name, names = as_typed(name), [as_typed(cell) for cell in header]
    if name not in names:
        name, names = name.casefold(), [each.casefold() for each in names]
    return names.index(name) if name in names else None


def require_column(name: str, header: Row, path: Path) -> int:
    column = column_named(name, header.cells)
    if column is None:
        raise DatasetError(
            f"{path} has no column {name!r}. Its header, on line {header.line}, has {some_of(header.cells)}."
        )
    return column


def label_column_of(header: Row, asked: str | None, path: Path) -> int | None:
    return column_named(LABEL_COLUMN, header.cells) if asked is None else require_column(asked, header, path)


def title_note(path: Path, rows: Sequence[Row]) -> list[str]:
    """Says which rows above the data were passed over, so that none goes in silence."""
    if not rows:
        return []
    lines = f"line {rows[0].line}" if len(rows) == 1 else f"lines {rows[0].line}–{rows[-1].line}"
    return [f"Took {lines} of {path.name} for a title or header: {some_of(rows[0].cells, 3)}."]
