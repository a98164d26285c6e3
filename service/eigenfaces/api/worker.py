"""One process that answers requests: the whole service, or one of a supervisor's workers."""

import asyncio
import contextlib
import gc
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from types import FrameType

import cv2
import orjson
import uvicorn
from threadpoolctl import threadpool_limits
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from eigenfaces.api.app import ROUTE_TITLES, create_app
from eigenfaces.api.counters import Counters
from eigenfaces.api.logs import configure_logging
from eigenfaces.api.problems import MEDIA_TYPE, problem_of
from eigenfaces.api.service import Service
from eigenfaces.api.settings import Settings
from eigenfaces.api.supervisor import READY, Assignment
from eigenfaces.errors import BadRequestError, EigenfacesError


class Protocol(HttpToolsProtocol):
    def send_400_response(self, msg: str) -> None:
        """What is not HTTP never reaches the app, but it too gets a problem document."""
        error = BadRequestError(
            "The request is not valid HTTP. Percent-encode spaces and accents in the URL."
        )
        body = orjson.dumps(problem_of(error))
        head = f"HTTP/1.1 400 Bad Request\r\ncontent-type: {MEDIA_TYPE}\r\ncontent-length: {len(body)}\r\n"
        self.transport.write(head.encode() + b"connection: close\r\n\r\n" + body)
        self.transport.close()


class Worker(uvicorn.Server):
    def __init__(self, settings: Settings, counters: Counters, on_started: Callable[[], None]) -> None:
        app = create_app(Service(settings, counters))
        # Requests are the unit of parallelism. Threads inside BLAS or OpenCV would only fight over cores.
        threadpool_limits(1)
        cv2.setNumThreads(1)
        sys.setswitchinterval(0.001)  # the longest that a busy thread may keep the event loop waiting
        gc.freeze()  # what is loaded by now stays, so no collection need look at it again
        gc.set_threshold(5000)
        super().__init__(
            uvicorn.Config(
                app,
                http=Protocol,
                ws="none",
                lifespan="on",
                log_config=None,
                log_level="error",
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=75,  # outlasts a gateway's, which so never reuses a closed connection
                timeout_graceful_shutdown=settings.shutdown_timeout,
            )
        )
        self._on_started = on_started

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_started()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        if self.force_exit:  # uvicorn would leave the lifespan to be cancelled, with a traceback
            await self.lifespan.shutdown()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Unlike uvicorn's, this does not raise the signal again afterwards: being told to stop is no failure.
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True


class SupervisedWorker(Worker):
    """Listens on nothing. Its connections come over `channel`, and it stops when that closes."""

    def __init__(self, assignment: Assignment, channel: socket.socket) -> None:
        counters = Counters(ROUTE_TITLES, assignment.table_fd, assignment.settings.workers, assignment.row)
        super().__init__(assignment.settings, counters, self._begin)
        self._channel = channel

    def _begin(self) -> None:
        asyncio.get_running_loop().add_reader(self._channel, self._take_connection)
        with contextlib.suppress(ConnectionError):  # the reader then finds that the supervisor is gone
            self._channel.sendall(READY)

    def _take_connection(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            message, descriptors, *_ = socket.recv_fds(self._channel, 1, 1)
        except ConnectionError:
            message, descriptors = b"", []
        if not message:  # the supervisor is stopping, or was killed
            loop.remove_reader(self._channel)
            self.should_exit = True
        for descriptor in descriptors:
            adoption = loop.create_task(self._adopt(socket.socket(fileno=descriptor)))
            self.server_state.tasks.add(adoption)
            adoption.add_done_callback(self.server_state.tasks.discard)

    async def _adopt(self, connection: socket.socket) -> None:
        await asyncio.get_running_loop().connect_accepted_socket(
            lambda: Protocol(self.config, self.server_state, self.lifespan.state), connection
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        with contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_WR)  # tells the supervisor to send no more
        await super().shutdown(sockets)


def run_alone(settings: Settings, listener: socket.socket, on_started: Callable[[], None]) -> None:
    Worker(settings, Counters(ROUTE_TITLES), on_started).run([listener])


def run_supervised() -> None:
    assignment: Assignment = pickle.load(sys.stdin.buffer)  # from the supervisor, over a private pipe
    configure_logging(assignment.settings)
    with socket.socket(fileno=assignment.channel_fd) as channel:
        try:
            worker = SupervisedWorker(assignment, channel)
        except EigenfacesError as error:
            channel.sendall(str(error).encode(errors="replace"))
        else:
            worker.run([])


if __name__ == "__main__":
    run_supervised()
