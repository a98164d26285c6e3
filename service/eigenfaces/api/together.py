"""Asking the engine about a picture, in company with the other requests that arrived at the same moment.

The engine answers several small pictures in much less time than one after another. No request waits for
company: a group is whatever the event loop had already read.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from eigenfaces.core.products import FEW
from eigenfaces.errors import EigenfacesError
from eigenfaces.imaging.decode import Picture

T = TypeVar("T")
Question: TypeAlias = Callable[..., Sequence[T | EigenfacesError]]  # takes pictures, and then options
_Topic: TypeAlias = tuple[Question[Any], tuple[Any, ...]]


class Together:
    def __init__(self) -> None:
        self._waiting: dict[_Topic, list[tuple[Picture, asyncio.Future[Any]]]] = {}

    def ask(self, question: Question[T], picture: Picture, options: tuple[Any, ...]) -> asyncio.Future[T]:
        loop, topic = asyncio.get_running_loop(), (question, options)
        group = self._waiting.get(topic)
        if group is None or len(group) == FEW:
            group = self._waiting[topic] = []
            # Two turns on, so that requests which the loop reads in this turn are parsed by then.
            loop.call_soon(loop.call_soon, self._answer, topic, group)
        future: asyncio.Future[T] = loop.create_future()
        group.append((picture, future))
        return future

    def _answer(self, topic: _Topic, group: list[tuple[Picture, asyncio.Future[Any]]]) -> None:
        if self._waiting.get(topic) is group:
            del self._waiting[topic]
        question, options = topic
        try:
            results = question([picture for picture, _ in group], *options)
        except Exception as error:  # such as a locked gallery, which each of them would have met alone
            results = [error] * len(group)
        for (_, future), result in zip(group, results, strict=True):
            if not future.cancelled():
                settle = future.set_exception if isinstance(result, Exception) else future.set_result
                settle(result)
