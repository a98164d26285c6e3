"""The engine in service, replaced when a new model appears in its folder."""

import asyncio
import logging
import time
from dataclasses import dataclass

from eigenfaces.api.settings import Settings
from eigenfaces.engine import Engine
from eigenfaces.errors import EigenfacesError
from eigenfaces.model.storage import stamp

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
RETRY_SECONDS = 3.0


@dataclass(slots=True)
class Lease:
    """An engine, and how many requests are using it. Counted on the event loop only."""

    engine: Engine
    users: int = 0


class LiveEngine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stamp = stamp(settings.model)  # first, so that a model saved during the load is noticed
        self.current = self._load()

    async def watch(self) -> None:
        complaint = ""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                await self._reload_if_changed()
                complaint = ""
            except Exception as error:
                if str(error) != complaint:
                    complaint = str(error)
                    log.error(
                        "Ignoring the new model, and keeping %s: %s",
                        self.current.engine.id,
                        complaint,
                        exc_info=not isinstance(error, EigenfacesError),
                    )
                # Tried again even if unchanged: it may be half copied, or the gallery may be away.
                await self._until_changed(RETRY_SECONDS)

    async def _reload_if_changed(self) -> None:
        latest = stamp(self._settings.model)
        if latest == self._stamp:
            return
        fresh = await asyncio.to_thread(self._load)
        retired, self.current, self._stamp = self.current, fresh, latest
        log.info("Now serving the model %s", fresh.engine.id)
        while retired.users:
            await asyncio.sleep(POLL_SECONDS)
        await asyncio.to_thread(retired.engine.close)

    async def _until_changed(self, seconds: float) -> None:
        seen, deadline = stamp(self._settings.model), time.monotonic() + seconds
        while time.monotonic() < deadline and stamp(self._settings.model) == seen:
            await asyncio.sleep(POLL_SECONDS)

    def _load(self) -> Lease:
        return Lease(Engine.load(self._settings.model, self._settings.gallery, self._settings.limits))
