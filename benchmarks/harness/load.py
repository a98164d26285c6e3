"""Load from wrk. It sends the very requests that httpx built, so what is checked is what is timed."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import httpx

from harness.data import Probe
from harness.processes import Server

Form = Literal["multipart", "raw"]


@dataclass(frozen=True)
class Load:
    requests: int
    seconds: float
    failures: int
    median_ms: float
    p99_ms: float

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


def posts(server: Server, path: str, probes: Sequence[Probe], form: Form) -> list[httpx.Request]:
    def post(jpeg: bytes) -> httpx.Request:
        if form == "raw":
            return server.http.build_request(
                "POST", path, content=jpeg, headers={"Content-Type": "image/jpeg"}
            )
        return server.http.build_request("POST", path, files={"image": ("face.jpg", jpeg, "image/jpeg")})

    return [post(probe.jpeg) for probe in probes]


def on_the_wire(request: httpx.Request) -> bytes:
    # Without httpx's own headers, such as User-Agent: the server's work is what is being measured.
    names = ("Host", "Content-Type", "Content-Length")
    lines = [f"{request.method} {request.url.raw_path.decode()} HTTP/1.1"]
    lines += [f"{name}: {request.headers[name]}" for name in names]
    return "\r\n".join([*lines, "", ""]).encode() + request.read()


def wrk(server: Server, requests: Sequence[httpx.Request], seconds: int, connections: int = 8) -> Load:
    """Sends `requests` in turn for `seconds`, and stops the benchmark if any fails."""
    if shutil.which("wrk") is None:
        raise SystemExit("wrk is not on PATH. Install it (Debian: apt install wrk).")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(len(requests))]
        for file, request in zip(files, requests, strict=True):
            file.write_bytes(on_the_wire(request))
        script = Path(__file__).with_name("wrk.lua")
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=60s", f"--script={script}"]
        output = subprocess.check_output(["wrk", *options, server.url, "--", *files], timeout=seconds + 120)
    load = Load(**json.loads(output.splitlines()[-1]))
    if load.failures or not load.requests:
        raise SystemExit(f"{requests[0].url}: {load.failures} failures in {load.requests} requests.")
    server.http.send(requests[0])  # waits behind what wrk left queued, which would slow the next measurement
    return load
