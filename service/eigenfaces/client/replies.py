"""A response as a typed answer, or as the exception that the service raised."""

from functools import cache
from typing import Any, TypeVar

import httpx
import orjson
from pydantic import TypeAdapter, ValidationError

from eigenfaces import errors
from eigenfaces.errors import EigenfacesError

T = TypeVar("T")

_KINDS = {
    error.kind: error
    for error in vars(errors).values()
    if isinstance(error, type) and issubclass(error, EigenfacesError)
}


class UnreachableError(EigenfacesError):
    """No answer came, or one from something other than the service, such as a proxy."""

    kind = "unreachable"
    status = 503


def error_of(problem: dict[str, Any]) -> EigenfacesError:
    kind = problem["type"].rpartition(":")[2]
    error = _KINDS.get(kind, EigenfacesError)(problem["detail"])
    error.kind, error.status = kind, problem["status"]  # a newer service may have kinds of its own
    return error


def refusal(response: httpx.Response) -> EigenfacesError:
    """The error for a response that is no success."""
    try:
        return error_of(fields_of(response))
    except (KeyError, AttributeError):
        return _foreign(response)


def fields_of(response: httpx.Response) -> dict[str, Any]:
    try:
        fields = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        raise _foreign(response) from None
    if not isinstance(fields, dict):
        raise _foreign(response)
    return fields


def answer_of(shape: type[T], fields: dict[str, Any]) -> T:
    """Fields that a newer service has added are passed over."""
    try:
        answer: T = _adapter(shape).validate_python(fields)  # type: ignore[arg-type]
    except ValidationError as error:
        raise UnreachableError(f"The answer is no {shape.__name__}. Check the service's URL.") from error
    return answer


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _foreign(response: httpx.Response) -> UnreachableError:
    return UnreachableError(
        f"{response.url.netloc.decode()} answered {response.status_code} {response.reason_phrase}, "
        "but not as an Eigenfaces service does. Check the URL, and any proxy between."
    )
