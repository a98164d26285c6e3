"""From a path to a listed data set, whatever its form."""

from pathlib import Path

from eigenfaces.datasets.dataset import Dataset, Item
from eigenfaces.datasets.folders import PICTURE_SUFFIXES, label_by_folder, list_pictures, unwrap
from eigenfaces.datasets.labelling import clean_labels, label_by_regex, select
from eigenfaces.datasets.names import printable
from eigenfaces.datasets.options import DEFAULT_OPTIONS, DatasetOptions
from eigenfaces.datasets.stores import Archive, Folder
from eigenfaces.errors import DatasetError
from eigenfaces.imaging.formats import SIGNATURE_BYTES, SUPPORTED, format_of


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
        raise DatasetError(f"Found no usable picture in {path}.{cause or f' Add {SUPPORTED} files.'}")
    select(dataset, options.only, options.exclude)
    return dataset


def _list(path: Path, options: DatasetOptions) -> Dataset:
    name = printable(path.resolve().name)
    if path.is_dir():
        return _list_files(Folder(path), name, None, options)
    with path.open("rb") as file:
        head = file.read(SIGNATURE_BYTES)
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _list_files(Archive(path, options.limits), name, printable(path.stem), options)
    if format_of(head) or path.name.lower().endswith(PICTURE_SUFFIXES):
        return Dataset(name, [Item(name, None, Folder(path.parent), path.name)])
    raise DatasetError(f"{path} is not a folder, a zip or a picture.")


def _list_files(store: Folder | Archive, name: str, own_name: str | None, options: DatasetOptions) -> Dataset:
    dataset = list_pictures(store, name)
    depth = unwrap(dataset, own_name)
    if options.label_regex is None:
        label_by_folder(dataset, depth)
    return dataset
