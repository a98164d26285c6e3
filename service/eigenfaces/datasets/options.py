"""How to read a data set."""

from dataclasses import dataclass, replace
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
    strict: bool = True  # refuse an option that has nothing to act on

    def for_test(self, labels: Path | None) -> "DatasetOptions":
        """For a test set, which shares the options but may be of another form and lack some people."""
        return replace(self, labels=labels, strict=False)

    def for_others(self) -> "DatasetOptions":
        """For strangers and non-faces, whose labels do not matter."""
        return replace(self.for_test(None), label_column=None, label_regex=None, only=(), exclude=())


DEFAULT_OPTIONS = DatasetOptions()
