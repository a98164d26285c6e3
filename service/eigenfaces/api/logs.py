"""The service's log, on standard error: one line an event, as text or as JSON."""

import asyncio
import contextlib
import logging
import sys
import time
from functools import lru_cache

import orjson

from eigenfaces.api.settings import Settings
from eigenfaces.core.text import printable

FLUSH_SECONDS = 0.1


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(settings.json_logs))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("eigenfaces").setLevel(logging.INFO)
    logging.captureWarnings(True)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        # Escaped, so that no label or file name can start a line of its own or steer a terminal.
        message = printable(super().format(record))
        event = {
            "time": _timestamp(int(record.created)),
            "level": record.levelname.lower(),
            "message": message,
        }
        if request_id := getattr(record, "request_id", None):
            event["request_id"] = request_id
        return orjson.dumps(event).decode() if self._as_json else " ".join(event.values())


class AccessLog:
    """A line for each request, written ten times a second: `logging` would cost as much as a projection.

    A line names the route and not the URL, so it holds no label and nothing that a caller made up.
    """

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._lines: list[str] = []

    def add(self, route: str, status: int, seconds: float, request_id: str) -> None:
        if not self._lines:
            asyncio.get_running_loop().call_later(FLUSH_SECONDS, self.flush)
        now = _timestamp(int(time.time()))
        if self._as_json:
            event = {"time": now, "level": "info", "message": route, "status": status}
            line = orjson.dumps({**event, "ms": round(seconds * 1000, 1), "request_id": request_id}).decode()
        else:
            line = f"{now} info {route} {status} {seconds * 1000:.1f}ms {request_id}"
        self._lines.append(line + "\n")

    def flush(self) -> None:
        lines, self._lines = self._lines, []
        # Workers share the stream, and a pipe keeps a write whole only up to 4 KiB.
        with contextlib.suppress(OSError):  # a log that cannot be written must not stop the answers
            for start in range(0, len(lines), 16):
                sys.stderr.write("".join(lines[start : start + 16]))


@lru_cache(maxsize=1)
def _timestamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
