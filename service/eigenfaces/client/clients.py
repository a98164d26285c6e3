"""The two clients. They differ only in how they wait for a response."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, update_wrapper
from typing import Any, Generic, ParamSpec, Self, TypeVar, overload

import httpx

from eigenfaces.client import routes
from eigenfaces.client.exchange import Exchange, Request
from eigenfaces.client.replies import UnreachableError, refusal

P = ParamSpec("P")
T = TypeVar("T")

DEFAULT_URL = "http://127.0.0.1:8000"


class _route(Generic[P, T]):
    """A function of `routes` as a method: it answers on `Client`, and is awaited on `AsyncClient`."""

    def __init__(self, describe: Callable[P, Exchange[T]]) -> None:
        self.describe = describe

    @overload
    def __get__(self, client: None, owner: type) -> Callable[P, Exchange[T]]: ...
    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...

    def __get__(self, client: "Client | AsyncClient | None", owner: type) -> Callable[P, Any]:
        if client is None:
            return self.describe
        return update_wrapper(partial(client._run, self.describe), self.describe)


class _Routes:
    identify = _route(routes.identify)
    identify_batch = _route(routes.identify_batch)
    verify = _route(routes.verify)
    detect = _route(routes.detect)
    crop = _route(routes.crop)
    is_face = _route(routes.is_face)
    project = _route(routes.project)
    project_batch = _route(routes.project_batch)
    reconstruct = _route(routes.reconstruct)
    reconstruct_coefficients = _route(routes.reconstruct_coefficients)
    enroll = _route(routes.enroll)
    faces = _route(routes.faces)
    all_faces = _route(routes.all_faces)
    face_picture = _route(routes.face_picture)
    delete_face = _route(routes.delete_face)
    people = _route(routes.people)
    all_people = _route(routes.all_people)
    rename = _route(routes.rename)
    delete_person = _route(routes.delete_person)
    info = _route(routes.info)
    mean_picture = _route(routes.mean_picture)
    eigenface_picture = _route(routes.eigenface_picture)
    health = _route(routes.health)
    ready = _route(routes.ready)
    metrics = _route(routes.metrics)


class Client(_Routes):
    """Calls a service; threads may share it.

    `api_key` defaults to EIGENFACES_API_KEY. Further options, such as `verify`, go to httpx.
    """

    def __init__(
        self, url: str = DEFAULT_URL, api_key: str | None = None, timeout: float = 60.0, **options: Any
    ) -> None:
        self.http = httpx.Client(base_url=url, timeout=timeout, **options)
        self.http.headers.update(_credentials(api_key))

    def _run(self, describe: Callable[..., Exchange[T]], /, *args: Any, **kwargs: Any) -> T:
        exchange = describe(*args, **kwargs)
        step = _advance(exchange, None)
        while isinstance(step, Request):
            with _reaching(self.http.base_url):
                response = self.http.send(step.build(self.http))
            step = _advance(exchange, response)
        return step.answer

    def close(self) -> None:
        self.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Routes):
    """`Client` for asyncio. Reading and encoding pictures happens on a thread, off the event loop."""

    def __init__(
        self, url: str = DEFAULT_URL, api_key: str | None = None, timeout: float = 60.0, **options: Any
    ) -> None:
        self.http = httpx.AsyncClient(base_url=url, timeout=timeout, **options)
        self.http.headers.update(_credentials(api_key))

    async def _run(self, describe: Callable[..., Exchange[T]], /, *args: Any, **kwargs: Any) -> T:
        exchange = await asyncio.to_thread(describe, *args, **kwargs)
        step = await asyncio.to_thread(_advance, exchange, None)
        while isinstance(step, Request):
            with _reaching(self.http.base_url):
                response = await self.http.send(step.build(self.http))
            step = await asyncio.to_thread(_advance, exchange, response)
        return step.answer

    async def aclose(self) -> None:
        await self.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


@dataclass(frozen=True)
class _Done(Generic[T]):
    answer: T


def _advance(exchange: Exchange[T], response: httpx.Response | None) -> Request | _Done[T]:
    try:
        if response is None:
            return next(exchange)
        return exchange.send(response) if response.is_success else exchange.throw(refusal(response))
    except StopIteration as end:
        return _Done(end.value)


def _credentials(api_key: str | None) -> dict[bytes, bytes]:
    key = (os.environ.get("EIGENFACES_API_KEY", "") if api_key is None else api_key).strip()
    # Not X-API-Key, which httpx would send on to another host after a redirect.
    return {b"Authorization": b"Bearer " + key.encode()} if key else {}


@contextmanager
def _reaching(url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise UnreachableError(
            f"No answer from {url.copy_with(userinfo=b'')}: {cause}. "
            "Check the URL, and that the service is running."
        ) from error
