"""Splitting faces so that every label is on both sides. The splits are the same on every run."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from eigenfaces.core.arrays import Indices
from eigenfaces.errors import InvalidInputError

Split = tuple[Indices, Indices]  # train, test


def fold_numbers(labels: Sequence[Hashable], folds: int) -> Indices:
    """Each label's faces are shuffled and dealt out in turn. An only face gets -1: it is never tested."""
    members = defaultdict(list)
    for index, label in enumerate(labels):
        members[label].append(index)
    numbers, dealt = np.full(len(labels), -1), 0
    random = np.random.default_rng(0)
    for rows in members.values():
        if len(rows) > 1:
            numbers[random.permutation(rows)] = np.arange(dealt, dealt + len(rows)) % folds
            dealt += len(rows)
    return numbers


def stratified_folds(labels: Sequence[Hashable], folds: int = 5) -> list[Split]:
    """Up to `folds` splits: fewer when there are too few faces to test."""
    if folds < 2:
        raise InvalidInputError(f"--folds must be at least 2, got {folds}.")
    numbers = fold_numbers(labels, folds)
    return [_split(numbers == fold) for fold in np.unique(numbers[numbers >= 0])]


def stratified_split(labels: Sequence[Hashable] | None, count: int) -> Split:
    """A fifth of the `count` faces for testing."""
    return _split(fold_numbers(labels or [None] * count, 5) == 0)


def _split(tested: Indices) -> Split:
    return np.flatnonzero(~tested), np.flatnonzero(tested)
