"""The data sets that stand beside the training set, read with its options where those apply."""

from pathlib import Path
from typing import TYPE_CHECKING

from eigenfaces.cli.output import reasons, warn
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.errors import InvalidInputError

if TYPE_CHECKING:
    from eigenfaces.datasets.dataset import Dataset
    from eigenfaces.training.faces import Faces


def find_test(path: Path | None, labels: Path | None, reading: DatasetOptions) -> "Dataset | None":
    """--test: the same people, some of whom may be missing."""
    if path is None and labels is not None:
        raise InvalidInputError("--test-labels names the labels of --test. Give --test too.")
    return _find(path, reading.for_test(labels))


def find_others(path: Path | None, reading: DatasetOptions) -> "Dataset | None":
    """Strangers or non-faces, whose labels do not matter."""
    return _find(path, reading.for_others())


def warn_of_skipped(*sets: "tuple[Path | None, Faces | None]") -> None:
    """Each set comes as its path and what was read from it, or as None twice if it was not given."""
    for path, faces in sets:
        if faces is not None:
            warn(*reasons(f"Skipped in {path}", faces.skipped))


def _find(path: Path | None, options: DatasetOptions) -> "Dataset | None":
    from eigenfaces.datasets.find import find_pictures

    return None if path is None else find_pictures(path, options)
