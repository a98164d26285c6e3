"""Threads for work that would hold up the event loop, with a bounded queue for each kind of work."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from eigenfaces.api.settings import Settings
from eigenfaces.errors import BusyError

T = TypeVar("T")

SMALL_PIXELS = 150_000
MEDIUM_PIXELS = 2_100_000
WAITING_THREADS = 4
MOST_LARGE_AT_ONCE = 4  # each may hold hundreds of megabytes


class Lane:
    def __init__(self, name: str, threads: int, max_queue: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._free = threads + max_queue

    async def run(self, work: Callable[[], T], receive: Receive) -> T:
        """Work that is still queued when its caller hangs up is dropped."""
        if not self._free:
            raise BusyError("The service's queue is full. Try again in a second, or add --workers.")
        self._free -= 1
        job = self._pool.submit(work)
        hang_up = asyncio.ensure_future(_until_hang_up(receive))
        hang_up.add_done_callback(lambda _: job.cancel())  # has no effect once the job has begun
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if hang_up.done():
                raise ClientDisconnect from None
            raise
        finally:
            self._free += 1
            hang_up.cancel()


async def _until_hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class Lanes:
    """Pictures queue only behind others of about their size, so a thumbnail never waits for a panorama."""

    def __init__(self, settings: Settings) -> None:
        self._small, self._medium, self.batches = (
            Lane(name, settings.threads, settings.max_queue) for name in ("small", "medium", "batch")
        )
        # Large pictures are mostly decoding, which needs no interpreter, so they can use the worker's
        # whole share of the cores without slowing its event loop.
        share = min((os.cpu_count() or 1) // settings.workers, MOST_LARGE_AT_ONCE)
        self._large = Lane("large", max(settings.threads, share), settings.max_queue)
        self.parsing = Lane("parsing", settings.threads, settings.max_queue)
        # These wait on the gallery more than they compute. Apart, writes that wait for a lock stop no read.
        self.reads = Lane("reads", WAITING_THREADS, settings.max_queue)
        self.writes = Lane("writes", WAITING_THREADS, settings.max_queue)

    def for_pixels(self, pixels: int) -> Lane:
        if pixels <= SMALL_PIXELS:
            return self._small
        return self._medium if pixels <= MEDIUM_PIXELS else self._large
