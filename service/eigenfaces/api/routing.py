"""FastAPI routes with a short path from request to answer.

FastAPI reads each endpoint's signature and writes the schema, as usual. But its general way to call
one (solve a tree of dependencies, validate, encode and validate the answer) costs more than identifying
a face, so these routes do the calling. Two rules follow: a dependency takes the `Call` and nothing else,
and an endpoint returns a `Response` or a dataclass, which is sent unchecked.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import orjson
import pybase64
from fastapi import Response
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from eigenfaces.api.forms import read_form
from eigenfaces.api.intake import SMALL_BODY
from eigenfaces.api.lanes import SMALL_PIXELS, Lane
from eigenfaces.api.parameters import Parameters
from eigenfaces.api.service import Call, Service
from eigenfaces.core.answers import Identification
from eigenfaces.imaging.decode import Picture

Arguments = dict[str, Any]


class DirectRoute(APIRoute):
    """As in FastAPI, an `async def` endpoint runs on the event loop and a plain one on a thread."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        self.method = next(iter(self.methods or ["GET"]))
        self.title = f"{self.method} {self.path_format}"
        self.app = self.serve
        self._takes_body = self.method in ("POST", "PATCH")
        self._is_async = inspect.iscoroutinefunction(endpoint)
        self._dependencies = [
            (each.name, each.call) for each in self.dependant.dependencies if each.name and each.call
        ]
        if self.dependant.request_param_name:
            self._dependencies.append((self.dependant.request_param_name, lambda call: call))
        names = [each.name for each in (*self.dependant.path_params, *self.dependant.query_params)]
        self._parameters = Parameters(endpoint, names)

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        service: Service = scope["service"]
        chunks: list[bytes] = []
        size = 0
        if self._takes_body:
            chunks, size = await service.intake.read(
                receive, int(scope["header_map"].get(b"content-length", 0))
            )
            scope["body_read"] = True
        lease = service.live.current
        lease.users += 1
        try:
            call = Call(scope, receive)
            call.service, call.engine = service, lease.engine
            if size <= SMALL_BODY:
                arguments = self._arguments(call, chunks)
            else:
                arguments = await service.lanes.parsing.run(partial(self._arguments, call, chunks), receive)

            if self._is_async:
                answer = await self.endpoint(**arguments)
            elif lane := self.lane_for(call, arguments):
                answer = await lane.run(partial(self.endpoint, **arguments), receive)
            else:
                answer = self.endpoint(**arguments)
        finally:
            lease.users -= 1
            service.intake.release(size)

        if isinstance(answer, Response):
            await answer(scope, receive, send)
            return
        for result in getattr(answer, "results", (answer,)):
            if isinstance(result, Identification):
                service.counters.count_outcomes(result)
        body = orjson.dumps(answer, default=pybase64.b64encode_as_string, option=orjson.OPT_SERIALIZE_NUMPY)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": self.status_code or 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    def lane_for(self, call: Call, arguments: Arguments) -> Lane | None:
        """Where the endpoint runs. None is at once, on the event loop."""
        lanes = call.service.lanes
        pixels = sum(each.width * each.height for each in arguments.values() if isinstance(each, Picture))
        if pixels > SMALL_PIXELS:
            return lanes.for_pixels(pixels)
        return lanes.reads if self.method == "GET" else lanes.writes

    def _arguments(self, call: Call, chunks: list[bytes]) -> Arguments:
        scope = call.scope
        body = b"".join(chunks)
        chunks.clear()  # so that a queued request holds its picture once
        call.content = read_form(
            body, scope["header_map"].get(b"content-type", b""), call.service.settings.max_batch
        )
        arguments = self._parameters.read(scope["query_string"], scope.get("path_params"), call.content)
        for name, dependency in self._dependencies:
            arguments[name] = dependency(call)
        call.content.fields.clear()
        return arguments


class PictureRoute(DirectRoute):
    """Changes nothing, so a quick picture may be answered on the event loop."""

    def lane_for(self, call: Call, arguments: Arguments) -> Lane | None:
        pictures = [each for each in arguments.values() if isinstance(each, Picture)]
        if pictures and all(map(call.engine.is_quick, pictures)):
            return None
        return call.service.lanes.for_pixels(sum(each.width * each.height for each in pictures))


class BatchRoute(DirectRoute):
    def lane_for(self, call: Call, arguments: Arguments) -> Lane:
        return call.service.lanes.batches
