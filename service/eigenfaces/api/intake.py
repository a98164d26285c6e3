"""Receive request bodies within the limits on their size, their time and the memory that all of them hold."""

import asyncio

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from eigenfaces.api.settings import Settings
from eigenfaces.errors import BodyTimeoutError, BusyError, TooLargeError

SMALL_BODY = 256 * 2**10  # parsing this much takes well under a millisecond


class Intake:
    """One worker's bodies. It is used on the event loop only, so it needs no lock."""

    def __init__(self, settings: Settings) -> None:
        self._max_bytes = settings.max_bytes
        self._timeout = settings.body_timeout
        # Small bodies have an eighth more, so that a flood of large ones does not shut them out.
        self._room_for_large = max(settings.max_queue_bytes, settings.max_bytes)
        self._room_for_small = self._room_for_large * 9 // 8
        self._held = 0

    async def read(self, receive: Receive, announced: int) -> tuple[list[bytes], int]:
        """The body's chunks and its size, which stays counted until `release`."""
        if announced > self._max_bytes:
            raise self._too_large()
        chunks: list[bytes] = []
        size = 0
        try:
            async with asyncio.timeout(self._timeout):
                while True:
                    # Before the first chunk too, so that a client waiting for "100 Continue" sends nothing.
                    room = (
                        self._room_for_small if max(size, announced) <= SMALL_BODY else self._room_for_large
                    )
                    if self._held + max(announced - size, 0) > room:
                        raise BusyError("The service holds as many uploads as it can. Try again in a second.")
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    chunk = message["body"]
                    chunks.append(chunk)
                    size += len(chunk)
                    self._held += len(chunk)
                    if size > self._max_bytes:
                        raise self._too_large()
                    if not message["more_body"]:
                        return chunks, size
        except BaseException as error:
            self.release(size)
            if isinstance(error, TimeoutError):
                raise BodyTimeoutError(
                    f"The body did not arrive within {self._timeout:g} s. "
                    "Send a smaller picture, or raise --body-timeout."
                ) from None
            raise

    def release(self, size: int) -> None:
        self._held -= size

    def _too_large(self) -> TooLargeError:
        return TooLargeError(
            f"The body is over the limit of {self._max_bytes:,} bytes. Send less, or raise --max-bytes."
        )
