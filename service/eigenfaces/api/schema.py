"""The OpenAPI document: what FastAPI reads from the signatures, plus the bodies, errors and key.

To refresh the committed copy: python -m eigenfaces.api.schema > openapi.json
"""

import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from eigenfaces.api import inputs
from eigenfaces.api.access import is_public
from eigenfaces.api.problems import MEDIA_TYPE, Problem
from eigenfaces.api.routes.every import ROUTES
from eigenfaces.api.routing import DirectRoute

Json = dict[str, Any]

DESCRIPTION = """\
Face analysis trained on your own pictures.

Send a picture as the multipart field `image`, as the raw body, or as base64 in JSON.
Errors are RFC 9457 problem documents. Where the service has a key, enter it under **Authorize**.
"""
ERRORS = {
    400: "The body is malformed, or the picture is empty, damaged or of an unknown format",
    401: "The key is missing or wrong",
    403: "The request came from another origin's page, or for a host name that is not allowed",
    404: "No such person, face or eigenface",
    408: "The body took too long to arrive",
    409: "The model or the gallery is in no state to meet the request",
    413: "The body, the picture or the batch is past a limit",
    422: "A parameter or label cannot be used, or the picture has no one clear face where one is needed",
    429: "The queue is full",
    503: "The gallery does not answer, or the service is stopping",
}
KEYS = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "The value of EIGENFACES_API_KEY"},
    "apiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key", "description": "The same key"},
}

FILE = {"type": "string", "format": "binary", "description": "A picture file."}
BASE64 = {"type": "string", "description": "A picture file as base64, or a data URL."}
NUMBERS = {
    "type": "array",
    "items": {"type": "number"},
    "description": "In place of `image`, as from `/project`.",
}


def _object(*required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


BODY_SCHEMAS = {
    "PictureForm": _object("image", image=FILE),
    "PictureJson": _object("image", image=BASE64),
    "PairForm": _object("image", image=FILE, other=FILE),
    "PairJson": _object("image", image=BASE64, other=BASE64),
    "ReconstructJson": _object(image=BASE64, coefficients=NUMBERS),
    "BatchForm": _object("image", image={"type": "array", "items": FILE}),
    "BatchJson": _object("images", images={"type": "array", "items": BASE64}),
    "Rename": _object("label", label={"type": "string", "minLength": 1, "description": "The new name."}),
}
# The multipart and the JSON schema that each dependency reads. Where a route has two, the later counts.
BODIES: dict[Callable[..., Any] | None, tuple[str | None, str]] = {
    inputs.one_picture: ("PictureForm", "PictureJson"),
    inputs.other_picture: ("PairForm", "PairJson"),
    inputs.picture_or_coefficients: ("PictureForm", "ReconstructJson"),
    inputs.many_pictures: ("BatchForm", "BatchJson"),
    inputs.new_label: (None, "Rename"),
}


def describe() -> Json:
    document = get_openapi(
        title="Eigenfaces", version=version("eigenfaces"), description=DESCRIPTION, routes=ROUTES
    )
    for route in ROUTES:
        if route.include_in_schema:
            _complete(document["paths"][route.path_format][route.method.lower()], route)

    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    schemas |= BODY_SCHEMAS | {"Problem": TypeAdapter(Problem).json_schema()}
    schemas["Reconstruction"]["properties"]["image"] = {"type": "string", "description": "A PNG as base64."}
    document["components"] = {"schemas": dict(sorted(schemas.items())), "securitySchemes": KEYS}
    return document


def _complete(operation: Json, route: DirectRoute) -> None:
    operation["operationId"] = route.name
    operation["summary"] = route.name.replace("_", " ").capitalize()
    for parameter in operation.get("parameters", ()):
        # A query can leave a value out, but it has no way to say null.
        schema = parameter["schema"]
        schema |= schema.pop("anyOf", [{}])[0]
    for dependency in route.dependant.dependencies:
        if dependency.call in BODIES:
            operation["requestBody"] = _body(*BODIES[dependency.call])
    if not is_public(route.path):
        operation["security"] = [{"bearer": []}, {"apiKey": []}, {}]  # the last: a service with no key
    operation["responses"] |= {str(status): _error(status) for status in _statuses(operation, route)}
    operation["responses"] = dict(sorted(operation["responses"].items()))


def _body(multipart: str | None, as_json: str) -> Json:
    # Multipart is first because "Try it out" offers the first, and shows a file chooser for it.
    forms = {"multipart/form-data": _ref(multipart), "application/octet-stream": FILE} if multipart else {}
    forms["application/json"] = _ref(as_json)
    return {"required": True, "content": {media_type: {"schema": each} for media_type, each in forms.items()}}


def _statuses(operation: Json, route: DirectRoute) -> list[int]:
    takes = {parameter["name"] for parameter in operation.get("parameters", ())}
    can_fail = {
        400: "requestBody" in operation,
        401: "security" in operation,
        403: True,
        404: bool(takes & {"label", "id", "n"}),
        408: "requestBody" in operation,
        409: "requestBody" in operation,
        413: "requestBody" in operation,
        422: bool(takes),
        429: route.path != "/health",
        503: route.path != "/health",
    }
    return [status for status, possible in can_fail.items() if possible]


def _error(status: int) -> Json:
    response: Json = {"description": ERRORS[status], "content": {MEDIA_TYPE: {"schema": _ref("Problem")}}}
    if status in (429, 503):
        response["headers"] = {
            "Retry-After": {"description": "Seconds to wait", "schema": {"type": "integer"}}
        }
    return response


def _ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


if __name__ == "__main__":
    print(json.dumps(describe(), indent=2))
