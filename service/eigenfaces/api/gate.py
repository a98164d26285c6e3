"""The one middleware: request ids, access, errors as problems, metrics and the log."""

import asyncio
import contextlib
import itertools
import logging
import re
import secrets
from collections.abc import Awaitable, Sequence
from time import perf_counter

from fastapi import Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eigenfaces.api.access import Access
from eigenfaces.api.problems import problem_response
from eigenfaces.api.routing import DirectRoute
from eigenfaces.api.service import Service
from eigenfaces.errors import EigenfacesError, StoppingError

log = logging.getLogger(__name__)

OTHER = "other other"  # the method and route of whatever is not a route of ours
HUNG_UP = 499  # as nginx logs it
LINGER_SECONDS = 5
PROBES = ("GET /health", "GET /ready")
_REQUEST_ID = re.compile(rb"[\w.:=+/-]{1,128}")


class Gate:
    def __init__(self, app: ASGIApp, service: Service, routes: Sequence[DirectRoute]) -> None:
        self._app = app
        self._service = service
        self._access = Access(service.settings)
        self._access_log = service.access_log if service.settings.access_log else None
        # One look-up finds a route with a fixed path. FastAPI's router tries each in turn, for the rest.
        self._fixed = {(route.method, route.path): route for route in routes if not route.param_convertors}
        prefix = secrets.token_hex(6).encode()
        self._fresh_ids = (b"%s-%x" % (prefix, number) for number in itertools.count(1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = perf_counter()
        headers = scope["header_map"] = dict(scope["headers"])
        scope["service"] = self._service
        given_id = headers.get(b"x-request-id")
        request_id = given_id if given_id and _REQUEST_ID.fullmatch(given_id) else next(self._fresh_ids)
        status = HUNG_UP

        def send_with_id(message: Message) -> Awaitable[None]:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            return send(message)

        route = self._fixed.get((scope["method"], scope["path"]))
        try:
            self._access.check(scope["path"], headers)
            await (route.serve if route else self._app)(scope, receive, send_with_id)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:  # the time allowed for stopping is up
            stopping = StoppingError("The service stopped before it could answer. Send the request again.")
            await problem_response(stopping)(scope, receive, send_with_id)
        except Exception as error:
            response = problem_response(_reported(error, request_id.decode()))
            # An error from a thread is in a cycle with its future, which would keep the body in memory.
            error.__traceback__ = None
            await _refuse(response, scope, receive, send_with_id)

        route = route or scope.get("route")
        name = route.title if isinstance(route, DirectRoute) and status != 405 else OTHER
        seconds = perf_counter() - started
        self._service.counters.count_request(name, status, seconds)
        if self._access_log and not (name in PROBES and status == 200):
            self._access_log.add(name, status, seconds, request_id.decode())


async def _refuse(response: Response, scope: Scope, receive: Receive, send: Send) -> None:
    """Closing under a client that is still sending would reset the connection, and lose it the answer."""
    headers = scope["header_map"]
    closes = scope["http_version"] == "1.0" or headers.get(b"connection", b"").lower() == b"close"
    unread = (b"content-length" in headers or b"transfer-encoding" in headers) and "body_read" not in scope
    await send(
        {"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers}
    )
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    if closes and unread:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while (await receive()).get("more_body"):
                    pass
    await send({"type": "http.response.body"})


def _reported(error: Exception, request_id: str) -> EigenfacesError:
    """What to tell the caller. Faults on our side also go to the log."""
    if not isinstance(error, EigenfacesError):
        log.error("Unexpected error", exc_info=error, extra={"request_id": request_id})
        return EigenfacesError(f"The service failed unexpectedly. Its log has the cause, under {request_id}.")
    if error.status >= 500:
        log.error(
            "%s",
            error.__cause__ if isinstance(error.__cause__, EigenfacesError) else error,
            extra={"request_id": request_id},
        )
    return error
