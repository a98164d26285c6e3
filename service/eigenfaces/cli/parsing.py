"""Option values that are more than one word or number."""

import csv
import re
from collections.abc import Iterable
from dataclasses import replace

from eigenfaces.errors import InvalidInputError
from eigenfaces.training.options import TrainingOptions


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX×]\s*([1-9]\d{0,5})\s*", text)
    if not found:
        raise InvalidInputError(f"--size is a width and a height, such as 92x112, got {text!r}.")
    return int(found[1]), int(found[2])


def parse_counts(text: str | None, option: str) -> list[int]:
    """`1,5,50` in the order given, without repeats. An option that was left out gives none."""
    if text is None:
        return []
    words = [word.strip() for word in text.split(",")]
    if not all(re.fullmatch(r"[1-9]\d{0,8}", word) for word in words):
        raise InvalidInputError(f"{option} takes whole numbers from 1 up, such as 1,5,50, got {text!r}.")
    return list(dict.fromkeys(map(int, words)))


def parse_components(text: str | None, training: TrainingOptions) -> list[int]:
    counts = parse_counts(text, "--components")
    if counts:
        replace(training, components=max(counts))  # refuses --components beside --variance
    return counts


def parse_labels(values: Iterable[str] | None, option: str) -> tuple[str, ...]:
    """Each value is a row of CSV, so a label that holds a comma is written in double quotes."""
    labels = []
    for value in values or ():
        rows = csv.reader(value.splitlines(), skipinitialspace=True)
        named = [label.strip() for row in rows for label in row if label.strip()]
        if not named:  # as from an unset shell variable: carrying on would train on everybody
            raise InvalidInputError(f"{option} names no label. Give some, such as s1,s2, or leave it out.")
        labels += named
    return tuple(labels)
