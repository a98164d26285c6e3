"""The product's command, run in processes of its own as a user would run it."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

COMMAND = [sys.executable, "-m", "eigenfaces"]


def environment(extra=None):
    """This process's environment without the developer's own settings for the product."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("EIGENFACES_")}
    return inherited | {name: str(value) for name, value in (extra or {}).items()}


def run_cli(*args, cwd=None, env=None):
    command = [*COMMAND, *map(str, args)]
    return subprocess.run(command, cwd=cwd, env=environment(env), capture_output=True, encoding="utf-8")


def wait_until(condition, timeout=60):
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up after {timeout} s"
        time.sleep(0.05)
    return value


@dataclass
class Service:
    url: str
    http: httpx.Client
    process: subprocess.Popen
    log: Path  # standard output and standard error

    @classmethod
    def start(cls, model_path, *serve_args, folder, env=None):
        """Serve on a free port, with the log and a fresh gallery in `folder` unless told otherwise."""
        env = environment({"EIGENFACES_PORT": 0, "EIGENFACES_GALLERY": folder / "gallery.db"} | (env or {}))
        log = folder / "service.log"
        with log.open("wb") as output:
            command = [*COMMAND, "serve", "--model", str(model_path), *map(str, serve_args)]
            process = subprocess.Popen(command, env=env, stdout=output, stderr=output)

        def announcement():
            assert process.poll() is None, f"The service stopped:\n{log.read_text()}"
            return re.search(r"Serving .* at (http://[\w.:\[\]]+)", log.read_text())

        try:
            url = wait_until(announcement)[1]
        except BaseException:
            process.kill()
            process.wait()
            raise
        return cls(url, httpx.Client(base_url=url, timeout=60, trust_env=False), process, log)

    def workers(self):
        """The live worker processes of a service started with several."""
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if is_alive(child)]

    def stop(self):
        self.http.close()
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
