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
        chunks: list[bytes] = []
        arrived = 0
        # Room for an announced length is taken at once, so that an upload is not refused half way.
        size = self._grow(0, announced)
        try:
            async with asyncio.timeout(self._timeout):
                while True:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    chunks.append(message["body"])
                    arrived += len(message["body"])
                    if arrived > size:
                        size = self._grow(size, arrived)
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

    def _grow(self, size: int, new_size: int) -> int:
        if new_size > self._max_bytes:
            raise TooLargeError(
                f"The body is over the limit of {self._max_bytes:,} bytes. Send less, or raise --max-bytes."
            )
        held = self._held + new_size - size
        if held > (self._room_for_small if new_size <= SMALL_BODY else self._room_for_large):
            raise BusyError("The service holds as many uploads as it can. Try again in a second.")
        self._held = held
        return new_size
