"""Errors as RFC 9457 problem documents."""

from dataclasses import dataclass

import orjson
from fastapi import Response

from eigenfaces.core.text import printable
from eigenfaces.errors import EigenfacesError

MEDIA_TYPE = "application/problem+json"
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},  # the rest of the body may never come
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


@dataclass
class Problem:
    """An RFC 9457 problem document. `type` is stable, and `detail` says what to do."""

    type: str
    title: str
    status: int
    detail: str


@dataclass
class PictureProblem(Problem):
    """Stands in a batch's results for a picture that could not be answered. `index` counts from 0."""

    index: int
    filename: str | None


def problem_of(error: EigenfacesError) -> Problem:
    return Problem(
        type=f"urn:eigenfaces:problem:{error.kind}",
        title=error.kind.replace("-", " ").capitalize(),
        status=error.status,
        detail=printable(str(error)),
    )


def problem_response(error: EigenfacesError) -> Response:
    return Response(orjson.dumps(problem_of(error)), error.status, HEADERS.get(error.status), MEDIA_TYPE)
