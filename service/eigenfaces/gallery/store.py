"""What the gallery needs of a database. All else is plain SQL that both databases speak."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol, TypeAlias

Row: TypeAlias = tuple[Any, ...]

PATIENCE = 5.0  # seconds that a write waits for its turn


class Revision(NamedTuple):
    """Numbers rise in the order of commits. The random token tells apart two histories of equal length."""

    number: int
    token: str


class Session(Protocol):
    """One transaction. Parameters are written `?`."""

    def run(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]: ...

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    def stream(self, sql: str) -> Iterator[Row]:
        """Rows that may not fit in memory together."""


class Store(Protocol):
    """Thread-safe. Every failure is a GalleryError."""

    name: str  # fit for messages
    remote: bool

    def head(self) -> Revision | None:
        """The latest revision, or None if nothing was ever written. Cheap, and waits for no writer."""

    def reading(self) -> AbstractContextManager[Session]:
        """A snapshot of a store that has a head."""

    def writing(self, erases: bool = False, patience: float = PATIENCE) -> AbstractContextManager[Session]:
        """The only writer, on tables that are up to date. All is durable on leaving, or nothing is."""

    def close(self) -> None: ...
