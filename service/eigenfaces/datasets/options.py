"""How to read a data set."""

from dataclasses import dataclass
from pathlib import Path

from eigenfaces.core.limits import DEFAULT_LIMITS, Limits


@dataclass(frozen=True)
class DatasetOptions:
    labels: Path | None = None  # a matrix's label file
    column_major: bool = False
    size: tuple[int, int] | None = None  # width and height of a matrix's pictures
    image_pattern: str | None = None
    label_column: str | None = None
    label_regex: str | None = None
    only: tuple[str, ...] = ()  # labels
    exclude: tuple[str, ...] = ()  # labels, or patterns of file names such as *Ambient*
    limits: Limits = DEFAULT_LIMITS


DEFAULT_OPTIONS = DatasetOptions()
