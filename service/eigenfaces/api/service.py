"""What one worker's requests share, and what each request knows."""

from collections.abc import Awaitable
from typing import Any, TypeVar

from fastapi import Request

from eigenfaces.api.counters import Counters
from eigenfaces.api.forms import Form
from eigenfaces.api.intake import Intake
from eigenfaces.api.lanes import Lanes
from eigenfaces.api.logs import AccessLog
from eigenfaces.api.reloading import LiveEngine
from eigenfaces.api.settings import Settings
from eigenfaces.api.together import Question, Together
from eigenfaces.core.parallel import only
from eigenfaces.engine import Engine
from eigenfaces.imaging.decode import Picture

T = TypeVar("T")


class Service:
    def __init__(self, settings: Settings, counters: Counters) -> None:
        self.settings = settings
        self.counters = counters
        self.intake = Intake(settings)
        self.lanes = Lanes(settings)
        self.together = Together()
        self.access_log = AccessLog(settings.json_logs)
        self.live = LiveEngine(settings)

    def close(self) -> None:
        self.access_log.flush()
        self.live.current.engine.close()


class Call(Request):
    """A request as dependencies see it: its body is read, and its engine stays the same to the end."""

    service: Service
    engine: Engine
    content: Form

    def ask(self, question: Question[T], picture: Picture, *options: Any) -> Awaitable[T]:
        """A quick picture is answered on the event loop, in less time than a thread would take to wake."""
        if self.engine.is_quick(picture):
            return self.service.together.ask(question, picture, options)
        lane = self.service.lanes.for_pixels(picture.width * picture.height)
        return lane.run(lambda: only(question([picture], *options)), self.receive)
