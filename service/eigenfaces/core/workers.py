"""Where blocks of work run: on this machine's cores, unless `running_on` says otherwise.

BLAS cuts a product up by its number of threads, which changes the rounding and so the model's id.
Here BLAS gets one thread, the cuts depend on the data's shape alone, and results come back in order.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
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


@lru_cache(maxsize=1)
def _blas(modules_loaded: int) -> Any:
    """NumPy and SciPy each bring a BLAS. The search is slow, so it is repeated only after an import."""
    return ThreadpoolController().select(user_api="blas")


def _let_go(blas: Any) -> None:
    """threadpoolctl heeds only the thread that set a limit, until that thread leaves a `with` of its own.

    The last user to finish, who lifts our limit, may be on any thread.
    """
    with blas.limit(limits=None):
        pass


class _OneBlasThread:
    """The limit is process-wide, so of several users at once the first sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._limit = ExitStack()
        self._users = 0
        self._threads = 1

    def __enter__(self) -> int:
        """Returns the number of threads that BLAS was allowed, for us to use in its place."""
        with self._lock:
            blas = _blas(len(sys.modules))
            allowed = [library["num_threads"] for library in blas.info()]
            if not self._users:
                self._threads = min(_MAX_THREADS, max(allowed, default=os.cpu_count() or 1))
            if any(threads > 1 for threads in allowed):  # also one that was loaded after the limit was set
                self._limit.callback(_let_go, blas)
                self._limit.callback(blas.limit(limits=1).restore_original_limits)
                _let_go(blas)
            self._users += 1
            return self._threads

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


ONE_BLAS_THREAD = _OneBlasThread()
