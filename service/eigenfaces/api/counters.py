"""Counts that all workers share: one mapped table, in which each worker adds to a row of its own.

No lock is needed, and a worker's replacement carries on in its row, so that no count ever falls.
"""

import mmap
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eigenfaces.core.answers import Identification

BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, float("inf"))
OUTCOMES = ("named", "unknown", "no_face")
STATUSES = range(200, 600)
ROW_BYTES = 2**18

# A row is the outcomes, then for each route its seconds, its buckets and its statuses.
_NAMED, _UNKNOWN, _NO_FACE = range(len(OUTCOMES))
_BUCKETS_AT = 1
_STATUSES_AT = _BUCKETS_AT + len(BUCKETS)
_ROUTE_CELLS = _STATUSES_AT + len(STATUSES)


@dataclass
class RouteTotals:
    route: str
    seconds: float
    buckets: list[float]  # not cumulative
    statuses: dict[int, float]


class Counters:
    def __init__(self, routes: Sequence[str], table_fd: int = -1, rows: int = 1, row: int = 0) -> None:
        """`table_fd` is an open file of `rows * ROW_BYTES` bytes; -1 keeps the table to this process."""
        table = memoryview(mmap.mmap(table_fd, rows * ROW_BYTES))
        self._rows = [table[n * ROW_BYTES : (n + 1) * ROW_BYTES].cast("d") for n in range(rows)]
        self._own = self._rows[row]
        self._starts = {route: len(OUTCOMES) + n * _ROUTE_CELLS for n, route in enumerate(routes)}

    def count_request(self, route: str, status: int, seconds: float) -> None:
        own, start = self._own, self._starts[route]
        own[start] += seconds
        own[start + _BUCKETS_AT + bisect_left(BUCKETS, seconds)] += 1
        own[start + _STATUSES_AT + status - STATUSES.start] += 1

    def count_outcomes(self, answer: Identification) -> None:
        if not answer.faces:
            self._own[_NO_FACE] += 1
        for face in answer.faces:
            self._own[_UNKNOWN if face.label is None else _NAMED] += 1

    def outcomes(self) -> dict[str, float]:
        return dict(zip(OUTCOMES, self._totals(0, len(OUTCOMES)), strict=True))

    def routes(self) -> Iterator[RouteTotals]:
        """The routes that have been asked for."""
        for route, start in self._starts.items():
            cells = self._totals(start, _ROUTE_CELLS)
            statuses = {status: n for status, n in zip(STATUSES, cells[_STATUSES_AT:], strict=True) if n}
            if statuses:
                yield RouteTotals(route, cells[0], cells[_BUCKETS_AT:_STATUSES_AT], statuses)

    def _totals(self, start: int, count: int) -> list[float]:
        return [sum(cells) for cells in zip(*(row[start : start + count] for row in self._rows), strict=True)]
