"""Several workers behind one port: start them, deal connections to them in turn, and replace the dead.

Workers that all accept from one socket share badly, as the first awake takes every waiting connection.
So the supervisor accepts, and passes each connection on. It reads and writes none of the traffic.
"""

import asyncio
import contextlib
import logging
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from eigenfaces.api.counters import ROW_BYTES
from eigenfaces.api.settings import Settings
from eigenfaces.errors import ServeError

log = logging.getLogger(__name__)

READY = b"\0"  # what a worker says once it can answer. Anything else is why it cannot.
RETRY_SECONDS = 2.0
PAUSE_SECONDS = 0.01


@dataclass
class Assignment:
    """What a worker is told, on its standard input: a command line would show the key to other users."""

    settings: Settings
    row: int
    table_fd: int
    channel_fd: int


def supervise(settings: Settings, listener: socket.socket, on_started: Callable[[], None]) -> None:
    with tempfile.TemporaryFile() as table:
        table.write(bytes(settings.workers * ROW_BYTES))
        table.flush()
        asyncio.run(Supervisor(settings, listener, table.fileno()).run(on_started))


class Supervisor:
    def __init__(self, settings: Settings, listener: socket.socket, table_fd: int) -> None:
        self._settings = settings
        self._listener = listener
        self._table_fd = table_fd
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._ready: deque[socket.socket] = deque()  # the channels of the workers that can answer
        self._serving = False
        self._stopping = asyncio.Event()

    async def run(self, on_started: Callable[[], None]) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._on_signal, number)
        jobs = [self._keep_worker(row) for row in range(self._settings.workers)]
        tasks = [asyncio.create_task(job) for job in (*jobs, self._deal(on_started), self._stopping.wait())]
        try:
            finished, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()  # closes the channels, at which workers finish what is in flight and stop
            await asyncio.gather(*tasks, return_exceptions=True)
            self._listener.close()
            await self._until_workers_end(self._settings.shutdown_timeout + 2 if self._serving else 0)
        for task in finished:
            task.result()

    def _on_signal(self, number: int) -> None:
        if self._stopping.is_set() and number == signal.SIGINT:
            for process in self._processes.values():
                process.kill()
        self._stopping.set()

    async def _until_workers_end(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while any(process.poll() is None for process in self._processes.values()):
                    await asyncio.sleep(PAUSE_SECONDS)
        for process in self._processes.values():
            process.kill()
            process.wait()

    async def _keep_worker(self, row: int) -> None:
        loop = asyncio.get_running_loop()
        while True:
            with self._start_worker(row) as channel:
                said = await loop.sock_recv(channel, 2**16)
                if said == READY:
                    self._ready.append(channel)
                    with contextlib.suppress(ConnectionError):
                        await loop.sock_recv(channel, 1)  # returns when the worker is gone or going
                    self._ready.remove(channel)
            process = self._processes[row]
            while process.poll() is None:  # its replacement takes over its row of counters
                await asyncio.sleep(PAUSE_SECONDS)

            # A worker killed while it starts is merely dead. One that gives up would give up again.
            if said == READY or (self._serving and process.returncode == -signal.SIGKILL):
                log.warning(
                    "Worker %d ended with status %d. Starting another.", process.pid, process.returncode
                )
                continue
            reason = (
                said.decode(errors="replace")
                or f"A worker ended with status {process.returncode} as it started."
            )
            if not (self._serving and self._ready):
                raise ServeError(reason)
            log.error("Cannot replace a worker, and will try again: %s", reason)
            await asyncio.sleep(RETRY_SECONDS)

    def _start_worker(self, row: int) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, so that Ctrl-C reaches the supervisor alone.
            process = self._processes[row] = subprocess.Popen(
                [sys.executable, "-P", "-m", "eigenfaces.api.worker"],
                stdin=subprocess.PIPE,
                pass_fds=(self._table_fd, theirs.fileno()),
                start_new_session=True,
            )
            assert process.stdin
            with contextlib.suppress(BrokenPipeError), process.stdin:
                pickle.dump(Assignment(self._settings, row, self._table_fd, theirs.fileno()), process.stdin)
        ours.setblocking(False)
        return ours

    async def _deal(self, on_started: Callable[[], None]) -> None:
        while len(self._ready) < self._settings.workers:
            await asyncio.sleep(PAUSE_SECONDS)
        self._serving = True
        self._listener.setblocking(False)
        on_started()
        while True:
            await _until_readable(self._listener)
            try:
                connection, _ = self._listener.accept()
            except BlockingIOError:
                continue
            except OSError as error:  # a client that gave up, or no descriptors for the moment
                log.warning("Cannot accept a connection: %s", error)
                await asyncio.sleep(10 * PAUSE_SECONDS)
                continue
            with connection:
                connection.setblocking(False)
                while not self._hand_over(connection):
                    await asyncio.sleep(PAUSE_SECONDS)

    def _hand_over(self, connection: socket.socket) -> bool:
        for _ in range(len(self._ready)):
            self._ready.rotate()
            with contextlib.suppress(OSError):  # that worker has just died, or has a full channel
                socket.send_fds(self._ready[0], [b"."], [connection.fileno()])
                return True
        return False


async def _until_readable(listener: socket.socket) -> None:
    """Unlike `loop.sock_accept`, this can be cancelled just as a connection arrives."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor := listener.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(descriptor)
