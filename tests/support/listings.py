"""Data sets written to disk, and what the readers make of them."""

import zipfile

from eigenfaces.datasets.find import find_pictures
from eigenfaces.datasets.options import DatasetOptions


def write_folder(root, files):
    """`files` maps paths to content. A path that ends in a slash is a folder."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (root / name).mkdir(exist_ok=True)
        else:
            (root / name).write_bytes(content)
    return root


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def find(path, **options):
    return find_pictures(path, DatasetOptions(**options))


def labels_of(dataset):
    return [item.label for item in dataset.items]


def reasons_of(dataset):
    return {entry.name: entry.reason for entry in dataset.skipped}
