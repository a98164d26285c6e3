"""The product's command and the servers under test, each in a process of its own on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import httpx
import psutil

PRODUCT = [sys.executable, "-m", "eigenfaces"]
START_TIMEOUT = 120  # seconds
MEGABYTE = 10**6


def environment(**extra: str) -> dict[str, str]:
    """Without the user's own settings, which might point the product at a gallery that matters."""
    return {name: value for name, value in os.environ.items() if not name.startswith("EIGENFACES_")} | extra


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


def run_product(*arguments: object, timeout: float = 600) -> Run:
    """Runs `eigenfaces ARGUMENTS` to its end, and stops the benchmark if it fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        command = [*PRODUCT, *map(str, arguments)]
        start = time.perf_counter()
        process = subprocess.Popen(command, env=environment(), stdout=output, stderr=errors)
        watchdog = threading.Timer(timeout, process.kill)
        watchdog.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)  # unlike `wait`, this gives the child's own usage
        finally:
            watchdog.cancel()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"eigenfaces {arguments[0]} failed after {seconds:.0f} s:\n{errors.read()}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, usage.ru_utime + usage.ru_stime, peak / MEGABYTE, output.read())


class Server:
    """Runs `command --port PORT` while it is entered. It can be killed and started again on that port."""

    def __init__(self, command: list[str], **env: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.http = self.client()
        self._command = [*command, "--port", str(port), "--no-access-log"]
        self._env = environment(**env)

    def client(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def start(self) -> None:
        with tempfile.TemporaryFile("a+") as log:
            started = time.perf_counter()
            self.process = subprocess.Popen(
                self._command, env=self._env, stdout=log, stderr=log, start_new_session=True
            )
            while not self.is_ready():
                if self.process.poll() is not None or time.perf_counter() - started > START_TIMEOUT:
                    log.seek(0)
                    raise SystemExit(f"{' '.join(self._command)} did not start:\n{log.read()}")
                time.sleep(0.02)
            self.seconds_to_ready = time.perf_counter() - started

    def is_ready(self) -> bool:
        with suppress(httpx.TransportError):
            return self.http.get("/ready").status_code == 200
        return False

    def kill(self) -> None:
        """kill -9, of the server and its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def workers(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children()

    def resident_megabytes(self) -> float:
        processes = [psutil.Process(self.process.pid), *self.workers()]
        return sum(process.memory_info().rss for process in processes) / MEGABYTE

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        self.kill()


def product_server(model: Path, workers: int = 1) -> Server:
    return Server([*PRODUCT, "serve", "--model", str(model), "--workers", str(workers)])


def peer_server(factory: str, training: Path) -> Server:
    """Serves the app that `peers/MODULE:FUNCTION` makes from a folder of folders."""
    here = str(Path(__file__).parents[1])
    command = [sys.executable, "-m", "uvicorn", "--app-dir", here, "--factory", f"peers.{factory}"]
    # BLAS threads only get in each other's way on one face at a time.
    return Server(command, PEER_TRAINING=str(training), OPENBLAS_NUM_THREADS="1")
