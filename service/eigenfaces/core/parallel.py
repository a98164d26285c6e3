"""Many small jobs on every core, with results in order."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import TypeVar

from eigenfaces.core.products import FEW
from eigenfaces.errors import EigenfacesError

S = TypeVar("S")
T = TypeVar("T")

_CHUNK_SECONDS = 0.02  # long enough to hide the hand-over between threads, short enough to share out evenly
_LARGEST_CHUNK = FEW  # so that a picture in a batch gets the very answer that it would get alone


def in_parallel(work: Callable[[Sequence[S]], list[T]], items: Sequence[S]) -> Generator[list[T], None, None]:
    """What `work` makes of each chunk of the items. Chunks grow while they are quick.

    The threads stay only a few chunks ahead of the caller, which bounds memory. joblib's Parallel would run
    on however slowly its results were taken.
    """
    if len(items) < 2:
        yield work(items)
        return
    from joblib import cpu_count  # unlike os.cpu_count, it knows a container's quota

    from eigenfaces.core.workers import ONE_BLAS_THREAD

    stopping = Event()

    def run(chunk: Sequence[S]) -> tuple[list[T], float]:
        started = time.perf_counter()
        return [] if stopping.is_set() else work(chunk), time.perf_counter() - started

    threads = cpu_count()
    running: deque[Future[tuple[list[T], float]]] = deque()
    position, size = 0, 1
    with ONE_BLAS_THREAD, ThreadPoolExecutor(threads, thread_name_prefix="batch") as pool:
        try:
            while running or position < len(items):
                while position < len(items) and len(running) < 3 * threads:
                    running.append(pool.submit(run, items[position : position + size]))
                    position += size
                results, seconds = running.popleft().result()
                size = min(2 * size, _LARGEST_CHUNK) if seconds < _CHUNK_SECONDS else max(size // 2, 1)
                yield results
        finally:
            stopping.set()  # after Ctrl-C or an error, each thread only finishes the chunk in hand


def attempt_each(answer: Callable[[S], T], items: Sequence[S]) -> list[T | EigenfacesError]:
    """An answer for each item, or the error in its place."""
    results: list[T | EigenfacesError] = []
    for item in items:
        try:
            results.append(answer(item))
        except EigenfacesError as error:
            results.append(error.with_traceback(None))  # which would keep the picture in memory
    return results


def answer_each(answer: Callable[[S], T], items: Sequence[S]) -> list[T | EigenfacesError]:
    """`attempt_each`, on every core."""
    return [
        result for some in in_parallel(lambda chunk: attempt_each(answer, chunk), items) for result in some
    ]


def only(results: Sequence[T | EigenfacesError]) -> T:
    """The answer for a single item. Its error is raised."""
    [result] = results
    if isinstance(result, EigenfacesError):
        raise result
    return result


def all_at_once(
    answer: Callable[[list[S]], Iterable[T]], items: Sequence[S | EigenfacesError]
) -> list[T | EigenfacesError]:
    """One call answers every item that is not already an error. The errors keep their places."""
    sound = [item for item in items if not isinstance(item, EigenfacesError)]
    answers = iter(answer(sound) if sound else ())
    return [item if isinstance(item, EigenfacesError) else next(answers) for item in items]
