"""A CSV or TSV table with a picture a row. Its other columns become attributes. Every cell stays text."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from eigenfaces.datasets.dataset import Dataset, Item, Skipped
from eigenfaces.datasets.folders import has_picture_suffix
from eigenfaces.datasets.names import as_typed, shown, some_of
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.datasets.stores import ListedFiles
from eigenfaces.datasets.text import (
    LABEL_COLUMN,
    SAMPLE_LINES,
    Row,
    column_named,
    label_column_of,
    read_rows,
    require_column,
    title_note,
)
from eigenfaces.errors import DatasetError, InvalidInputError

_FIELD = re.compile(r"\{([^{}]+)\}")
_NUMBER_WITH_COMMA = re.compile(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_table(path: Path, separator: str, options: DatasetOptions) -> Dataset:
    """Items come in the table's own order. Paths are relative to the table's folder."""
    rows = list(read_rows(path, separator))
    if not rows:
        raise DatasetError(f"{path} is empty.")
    store = ListedFiles(path.parent)
    if options.image_pattern is None:
        start, column = _find_picture_column(path, rows, options, store.exists)
        template: list[str | int] = [column]
    else:
        start, template = _follow_pattern(path, rows, options.image_pattern)
    header = rows[start]
    names = _column_names(path, header)
    label = label_column_of(header, options.label_column, path)
    fields = [part for part in template if isinstance(part, int)]

    dataset = Dataset(shown(path.name), [], notes=title_note(path, rows[:start]))
    kept = []
    for row in rows[start + 1 :]:
        cells = row.cells + [""] * (len(names) - len(row.cells))
        if len(cells) > len(names):
            reason = (
                f"It has {len(cells)} cells and the header has {len(names)}. Quote any with {separator!r}."
            )
        elif empty := [names[column] for column in fields if not cells[column]]:
            reason = f"It names no picture: {some_of(empty)} is empty."
        elif row.cells == header.cells:
            reason = "It repeats the header."
        else:
            file = "".join(part if isinstance(part, str) else cells[part] for part in template)
            file = file.replace("\\", "/")
            dataset.items.append(Item(shown(file), None if label is None else cells[label], store, file))
            kept.append(cells)
            continue
        dataset.skipped.append(Skipped(f"line {row.line}", reason))

    attributes = {}
    for column, (name, values) in enumerate(zip(names, zip(*kept, strict=True), strict=False)):
        only_names_the_picture = column in fields and len(set(values)) == len(values)
        if column != label and any(values) and not only_names_the_picture:
            attributes[name] = _with_decimal_points(
                name, [as_typed(value) for value in values], dataset.notes
            )
    for index, item in enumerate(dataset.items):
        item.attributes = {name: values[index] for name, values in attributes.items()}
    if label is None and options.label_regex is None and attributes:
        dataset.notes.append(
            f"{path.name} has no labels. --label-column can name one of {some_of(attributes)}."
        )
    return dataset


def _follow_pattern(path: Path, rows: list[Row], pattern: str) -> tuple[int, list[str | int]]:
    """Where the header is, and the pattern as pieces of text and numbers of columns."""
    pieces = _FIELD.split(pattern)
    if len(pieces) == 1:
        raise InvalidInputError(
            f"--image-pattern {pattern!r} names no column. Put one in braces, as in 'photos/{{id}}.jpg'."
        )
    start = _header_among(rows[:SAMPLE_LINES], pieces[1::2])
    return start, [
        require_column(piece, rows[start], path) if i % 2 else piece for i, piece in enumerate(pieces)
    ]


def _find_picture_column(
    path: Path, rows: list[Row], options: DatasetOptions, exists: Callable[[str], bool]
) -> tuple[int, int]:
    """Where the header is, and the one column that holds paths."""
    sample = rows[:SAMPLE_LINES]
    for names_a_file in (exists, has_picture_suffix):
        hits = [
            (i, column)
            for i, row in enumerate(sample)
            for column, cell in enumerate(row.cells)
            if names_a_file(cell)
        ]
        if hits:
            break
    else:
        columns = some_of(sample[_header_among(sample, [])].cells)
        raise DatasetError(
            f"{path} is not a matrix of numbers, and no column of it holds paths of pictures. For a table, "
            f"give a pattern such as --image-pattern 'photos/{{id}}.jpg'. Its columns are {columns}."
        )
    (column, count), *others = Counter(column for _, column in hits).most_common()
    first = next(
        i
        for i, row in enumerate(sample)
        if (i, column) in hits or any(map(has_picture_suffix, row.cells[column : column + 1]))
    )
    start = _header_among(sample[:first], [options.label_column or LABEL_COLUMN]) if first else None
    if start is None or len(sample[start].cells) <= max(column, len(sample[first].cells) // 2):
        raise DatasetError(
            f"{path} has no header. Add a first row that names the columns, such as 'image,label'."
        )
    if others and 2 * others[0][1] > count:
        raise DatasetError(
            f"Several columns of {path} hold paths of pictures. "
            f"Choose one, as in --image-pattern '{{{shown(sample[start].cells[column])}}}'."
        )
    return start, column


def _header_among(rows: list[Row], names: list[str]) -> int:
    """The first row that has these column names, or else the first of the fullest. Titles are shorter."""

    def likelihood(index: int) -> tuple[bool, int]:
        cells = rows[index].cells
        named = bool(names) and all(column_named(name, cells) is not None for name in names)
        return (True, 0) if named else (False, sum(map(bool, cells)))

    return max(range(len(rows)), key=likelihood)


def _column_names(path: Path, header: Row) -> list[str]:
    names = [as_typed(cell) or f"column {number}" for number, cell in enumerate(header.cells, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DatasetError(
            f"{path}, line {header.line}: two columns are named {some_of(repeated)}. Rename one."
        )
    return names


def _with_decimal_points(name: str, values: list[str], notes: list[str]) -> list[str]:
    """A column of numbers with decimal commas gets points, as if it had been saved with them."""
    with_comma = [value for value in values if "," in value]
    if not with_comma or not all(_NUMBER_WITH_COMMA.fullmatch(value) for value in values if value):
        return values
    if all(map(_MAYBE_THOUSANDS.fullmatch, with_comma)):
        notes.append(
            f"The column {name!r} stays text: {with_comma[0]} may have a decimal comma or a thousands "
            "separator. Write its numbers without commas."
        )
        return values
    return [value.replace(",", ".") for value in values]
