"""A data set once it is listed: where each picture is and whose it is. No picture has been read yet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Protocol, TypeAlias

from eigenfaces.core.limits import DEFAULT_LIMITS, Limits
from eigenfaces.imaging.decode import Picture

Progress: TypeAlias = Callable[[str, int, int], None]  # stage, done, total

_NO_ATTRIBUTES: Mapping[str, str] = MappingProxyType({})


class Store(Protocol):
    """A folder, a zip or a matrix. Any thread may open its pictures."""

    def open(self, key: Any, limits: Limits, /) -> Picture: ...


@dataclass(slots=True)
class Item:
    name: str  # within the data set, for messages
    label: str | None
    store: Store = field(repr=False, compare=False)
    key: str | int = field(repr=False, compare=False)  # what the store knows the picture by
    attributes: Mapping[str, str] = field(default_factory=lambda: _NO_ATTRIBUTES)

    def open(self, limits: Limits = DEFAULT_LIMITS) -> Picture:
        return self.store.open(self.key, limits)


@dataclass(slots=True)
class Skipped:
    name: str
    reason: str


@dataclass
class Dataset:
    """Either every item has a label, or none has."""

    name: str
    items: list[Item]
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    limits: Limits = DEFAULT_LIMITS
