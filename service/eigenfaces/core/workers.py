"""Where blocks of work run: on this machine's cores, unless `running_on` says otherwise.

BLAS cuts a product up by its number of threads, which changes the rounding and so the model's id.
Here BLAS gets one thread, the cuts depend on the data's shape alone, and results come back in order.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from threadpoolctl import ThreadpoolController

Task: TypeAlias = Callable[[], Any]
Runner: TypeAlias = Callable[[Iterable[Task]], Iterator[Any]]  # draws tasks lazily, answers in order

_MAX_THREADS = 8  # each holds a block in memory
_cluster: ContextVar[Runner | None] = ContextVar("cluster", default=None)


@dataclass(frozen=True)
class Workers:
    local: Runner
    cluster: Runner | None


@contextmanager
def running_on(cluster: Runner) -> Iterator[None]:
    """Hand the blocks of every fit in this context to `cluster`."""
    token = _cluster.set(cluster)
    try:
        yield
    finally:
        _cluster.reset(token)


@contextmanager
def start_workers() -> Iterator[Workers]:
    with ONE_BLAS_THREAD as threads, ThreadPoolExecutor(threads, "fit") as pool:

        def local(tasks: Iterable[Task]) -> Iterator[Any]:
            pending: deque[Future[Any]] = deque()
            for task in tasks:
                pending.append(pool.submit(task))
                if len(pending) > threads + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

        yield Workers(local, _cluster.get())


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


class _OneBlasThread:
    """The limit is process-wide, so of several fits at once the first sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._limit = ExitStack()
        self._fits = 0
        self._threads = 1

    def __enter__(self) -> int:
        """Returns the number of threads that BLAS was allowed, for us to use in its place."""
        with self._lock:
            if not self._fits:
                allowed = [library["num_threads"] for library in _blas().info()]
                self._threads = min(_MAX_THREADS, max(allowed, default=os.cpu_count() or 1))
                self._limit.enter_context(_blas().limit(limits=1))
            self._fits += 1
            return self._threads

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._fits -= 1
            if not self._fits:
                self._limit.close()


ONE_BLAS_THREAD = _OneBlasThread()
