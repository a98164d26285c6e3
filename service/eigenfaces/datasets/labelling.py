"""Labels from file names, their one spelling, and keeping or leaving out people."""

import fnmatch
import re
import unicodedata
from functools import cache

from eigenfaces.core.labels import clean_label
from eigenfaces.datasets.dataset import Dataset, Item, Skipped
from eigenfaces.datasets.names import as_typed, some_of
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.errors import DatasetError, InvalidInputError


def label_by_regex(dataset: Dataset, regex: str) -> None:
    """The label is the first group, or else the whole match, in each file's name."""
    try:
        pattern = re.compile(unicodedata.normalize("NFC", regex))
    except re.error as error:
        raise InvalidInputError(f"--label-regex {regex!r} is not a regular expression: {error}.") from error
    matched = []
    for item in dataset.items:
        if match := pattern.search(_file_name(item)):
            item.label = match[min(pattern.groups, 1)] or ""
            matched.append(item)
        else:
            dataset.skipped.append(Skipped(item.name, "Its name does not match --label-regex."))
    if dataset.items and not matched:
        names = some_of(map(_file_name, dataset.items), 3)
        raise DatasetError(f"--label-regex {regex!r} matches no file name in {dataset.name}: it has {names}.")
    dataset.items = matched


def clean_labels(dataset: Dataset) -> None:
    clean = cache(clean_label)  # which also makes a person's items share one string
    kept = []
    for item in dataset.items:
        try:
            if item.label is not None:
                item.label = clean(item.label, dataset.limits.max_label_length)
            kept.append(item)
        except InvalidInputError as error:
            dataset.skipped.append(Skipped(item.name, str(error)))
    dataset.items = kept


def select(dataset: Dataset, options: DatasetOptions) -> None:
    """Apply --only and --exclude. A name that matches nothing is refused: it is most likely mistyped."""
    labels = {item.label: None for item in dataset.items if item.label is not None}
    known = f"Its labels are {some_of(labels)}." if labels else "It has no labels."
    if any("," in label for label in labels):
        known += """ Write one that has a comma in two pairs of quotes: '"a, b"'."""
    items = dataset.items
    for unwanted in map(as_typed, options.exclude):
        if unwanted in labels:
            items = [item for item in items if item.label != unwanted]
            continue
        matches = re.compile(fnmatch.translate(unwanted)).match
        names = {item.name for item in dataset.items if matches(item.name) or matches(_file_name(item))}
        if not names and options.strict:
            raise DatasetError(f"--exclude {unwanted!r} matches no label or file in {dataset.name}. {known}")
        items = [item for item in items if item.name not in names]
    if wanted := set(map(as_typed, options.only)):
        if (missing := wanted - labels.keys()) and options.strict:
            raise DatasetError(
                f"--only names {some_of(sorted(missing))}, not found in {dataset.name}. {known}"
            )
        items = [item for item in items if item.label in wanted]
    if not items:
        raise DatasetError(f"--only and --exclude leave no picture of {dataset.name}.")
    dataset.items = items


def _file_name(item: Item) -> str:
    return item.name.rpartition("/")[2]
