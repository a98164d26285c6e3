"""From a path to a listed data set, whatever its form."""

from itertools import islice
from pathlib import Path

from eigenfaces.datasets.dataset import Dataset, Item
from eigenfaces.datasets.folders import has_picture_suffix, label_by_folder, list_pictures, unwrap
from eigenfaces.datasets.labelling import clean_labels, label_by_regex, select
from eigenfaces.datasets.matrix import npy_matrix, text_matrix
from eigenfaces.datasets.matrix_text import matrix_separator
from eigenfaces.datasets.names import shown
from eigenfaces.datasets.npy import NPY_SIGNATURE
from eigenfaces.datasets.options import DEFAULT_OPTIONS, DatasetOptions
from eigenfaces.datasets.stores import Archive, Folder, read_head
from eigenfaces.datasets.table import read_table
from eigenfaces.datasets.text import SAMPLE_LINES, best_separator, read_lines
from eigenfaces.errors import DatasetError
from eigenfaces.imaging.formats import format_of

_ZIP_SIGNATURES = (b"PK\3\4", b"PK\5\6")
_PREPARE_FIRST = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers", ".parquet"), "Export it as CSV in UTF-8."),
    **dict.fromkeys((".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"), "Unpack it first."),
    **dict.fromkeys((".npz", ".mat", ".pkl", ".h5"), "Save the pixels and the labels each with numpy.save."),
}


def find_pictures(path: str | Path, options: DatasetOptions = DEFAULT_OPTIONS) -> Dataset:
    """List a folder, a zip, a table, a matrix or a single picture. `read_each` then decodes it."""
    path = Path(path)
    try:
        dataset = _list(path, options)
    except OSError as error:
        raise DatasetError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from error
    dataset.limits = options.limits
    if options.label_regex is not None:
        label_by_regex(dataset, options.label_regex)
    clean_labels(dataset)
    if not dataset.items:
        cause = "".join(f" Skipped {entry.name}: {entry.reason}" for entry in dataset.skipped[:3])
        raise DatasetError(f"Found no usable picture in {path}.{cause or ' It is empty.'}")
    select(dataset, options)
    return dataset


def _list(path: Path, options: DatasetOptions) -> Dataset:
    name = shown(path.absolute().name)
    if path.is_dir():
        return _list_files(Folder(path), name, None, options)
    head = read_head(path)
    if format_of(head) or has_picture_suffix(name):
        _refuse_unused(
            options, name, "one picture", "labels", "image_pattern", "label_column", "column_major"
        )
        return Dataset(name, [Item(name, None, Folder(path.parent), path.name)])
    if advice := _PREPARE_FIRST.get(path.suffix.lower()):
        raise DatasetError(f"{path} cannot be read as it is. {advice}")
    if head.startswith(_ZIP_SIGNATURES) or path.suffix.lower() == ".zip":
        return _list_files(Archive(path, options.limits), name, shown(path.stem), options)
    if head.startswith(NPY_SIGNATURE):
        _refuse_unused(options, name, "a matrix", "image_pattern")
        return npy_matrix(path, options)
    return _list_text(path, name, options)


def _list_files(store: Folder | Archive, name: str, own_name: str | None, options: DatasetOptions) -> Dataset:
    _refuse_unused(
        options, name, "a folder or zip", "labels", "image_pattern", "label_column", "column_major"
    )
    dataset = list_pictures(store, name)
    depth = unwrap(dataset, own_name)
    if options.label_regex is None:
        label_by_folder(dataset, depth)
    return dataset


def _list_text(path: Path, name: str, options: DatasetOptions) -> Dataset:
    lines = list(islice(filter(str.strip, read_lines(path)), SAMPLE_LINES))
    if not lines:
        raise DatasetError(f"{path} is empty.")
    separator = best_separator(lines)
    names_pictures = any(has_picture_suffix(cell.strip('" \n')) for cell in lines[-1].split(separator))
    if options.image_pattern is None and not names_pictures and (between_numbers := matrix_separator(lines)):
        return text_matrix(path, between_numbers, options)
    _refuse_unused(options, name, "not a matrix of numbers", "labels", "column_major")
    return read_table(path, separator, options)


def _refuse_unused(options: DatasetOptions, name: str, form: str, *fields: str) -> None:
    for field in fields:
        if getattr(options, field) and (options.strict or field == "labels"):
            owner = "a matrix of pixels" if field in ("labels", "column_major") else "a CSV or TSV table"
            raise DatasetError(f"--{field.replace('_', '-')} is for {owner}, and {name} is {form}.")
