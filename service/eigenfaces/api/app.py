"""The FastAPI application: every route, behind one middleware."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import FastAPI, Request, Response

from eigenfaces.api.gate import OTHER, Gate
from eigenfaces.api.problems import problem_response
from eigenfaces.api.routes.every import ROUTES
from eigenfaces.api.schema import describe
from eigenfaces.api.service import Service
from eigenfaces.errors import MethodNotAllowedError, NotFoundError

ROUTE_TITLES = [*(route.title for route in ROUTES), OTHER]


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        watching = asyncio.create_task(service.live.watch())
        yield
        watching.cancel()
        service.close()

    app = FastAPI(
        routes=list(ROUTES),
        lifespan=lifespan,
        exception_handlers={404: _no_such_route, 405: _wrong_method},
        redirect_slashes=False,
        docs_url=None,  # routes/pages.py serves it, without a CDN
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(Gate, service=service, routes=ROUTES)
    app.openapi = cache(describe)  # type: ignore[method-assign]
    return app


async def _no_such_route(request: Request, _: Exception) -> Response:
    return problem_response(NotFoundError("There is no such route. They are listed at /docs."))


async def _wrong_method(request: Request, _: Exception) -> Response:
    methods = {route.method for route in ROUTES if route.path_regex.match(request.scope["path"])} or {"GET"}
    allowed = ", ".join(sorted(methods | {"HEAD"} if "GET" in methods else methods))
    response = problem_response(MethodNotAllowedError(f"This route takes {allowed}, not {request.method}."))
    response.headers["Allow"] = allowed
    return response
