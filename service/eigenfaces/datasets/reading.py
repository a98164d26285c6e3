"""Working through a data set's pictures on every core."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from eigenfaces.datasets.dataset import Dataset, Item, Progress, Skipped
from eigenfaces.errors import DatasetError, NoFaceError, PictureError, SeveralFacesError, TooLargeError
from eigenfaces.imaging.decode import Picture

T = TypeVar("T")

_CHUNK_SECONDS = 0.02  # long enough to hide the hand-over between threads, short enough to share out evenly
_LARGEST_CHUNK = 64


def read_each(
    dataset: Dataset,
    work: Callable[[Item, Picture], T],
    skipped: list[Skipped],
    progress: Progress | None = None,
    stage: str = "Reading",
) -> Iterator[tuple[Item, T]]:
    """Yield each item with what `work` makes of its picture, in order.

    A picture that is broken, too large or without a clear face is added to `skipped`. Once more than half
    of the data set has proved broken, that is an error.
    """

    def attempt(item: Item) -> T | _Refusal:
        try:
            return work(item, item.open(dataset.limits))
        except (PictureError, TooLargeError, NoFaceError, SeveralFacesError) as error:
            return _Refusal(str(error), broken=isinstance(error, PictureError | TooLargeError))

    total, done = len(dataset.items), 0
    broken: list[Skipped] = []
    with closing(_in_parallel(attempt, dataset.items)) as chunks:
        for outcomes in chunks:
            for item, outcome in zip(dataset.items[done : done + len(outcomes)], outcomes, strict=True):
                if not isinstance(outcome, _Refusal):
                    yield item, outcome
                    continue
                skipped.append(Skipped(item.name, outcome.reason))
                if outcome.broken:
                    broken.append(skipped[-1])
            if 2 * len(broken) > total:
                raise DatasetError(
                    f"Most of {dataset.name} cannot be read: at least {len(broken):,} of {total:,} pictures. "
                    f"The first is {broken[0].name}: {broken[0].reason}"
                )
            done += len(outcomes)
            if progress:
                progress(stage, done, total)


@dataclass
class _Refusal:
    """Stands in for the error, whose traceback would keep the picture in memory."""

    reason: str
    broken: bool


def _in_parallel(function: Callable[[Item], T], items: Sequence[Item]) -> Generator[list[T], None, None]:
    """Results in order, a chunk at a time.

    The threads stay only a few chunks ahead of the caller, which bounds memory. joblib's Parallel would run
    on however slowly its results were taken.
    """
    from joblib import cpu_count  # unlike os.cpu_count, it knows a container's quota

    stopping = Event()

    def run(chunk: Sequence[Item]) -> tuple[list[T], float]:
        started = time.perf_counter()
        results = [function(item) for item in chunk if not stopping.is_set()]
        return results, time.perf_counter() - started

    threads = cpu_count()
    running: deque[Future[tuple[list[T], float]]] = deque()
    position, size = 0, 1
    with ThreadPoolExecutor(threads, thread_name_prefix="read") as pool:
        try:
            while running or position < len(items):
                while position < len(items) and len(running) < 3 * threads:
                    running.append(pool.submit(run, items[position : position + size]))
                    position += size
                results, seconds = running.popleft().result()
                size = min(2 * size, _LARGEST_CHUNK) if seconds < _CHUNK_SECONDS else max(size // 2, 1)
                yield results
        finally:
            stopping.set()  # after Ctrl-C or an error, each thread only finishes the picture in hand
