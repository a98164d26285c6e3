"""What endpoints ask for in their signatures: the engine, pictures from the body, and parameters."""

import math
import reprlib
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query

from eigenfaces.api.forms import THREE_WAYS, picture_bytes
from eigenfaces.api.service import Call, Service
from eigenfaces.engine import Engine
from eigenfaces.errors import BadRequestError, InvalidInputError, PictureError, TooLargeError
from eigenfaces.imaging.decode import Picture, open_picture

CURL_ADVICE = "With curl, use --data-binary @FILE or -F image=@FILE: mind the @, and -d garbles a file."


@dataclass
class Upload:
    """One picture of a batch: its file, or why its text holds none."""

    content: bytes | PictureError
    filename: str | None


def current_engine(call: Call) -> Engine:
    return call.engine


def current_service(call: Call) -> Service:
    return call.service


def one_picture(call: Call) -> Picture:
    if "other" in call.content.fields:
        return _named_picture(call, "image")
    return _picture(call, "image")


def other_picture(call: Call) -> Picture | None:
    return _named_picture(call, "other") if "other" in call.content.fields else None


def picture_or_coefficients(call: Call) -> Picture | list[float]:
    fields = call.content.fields
    if "coefficients" not in fields:
        return _picture(call, "image")
    if "image" in fields:
        raise InvalidInputError("Got both 'image' and 'coefficients'. Send one of them.")
    return [_coefficient(number, value) for number, value in enumerate(fields["coefficients"], 1)]


def many_pictures(call: Call) -> list[Upload]:
    form, limit = call.content, call.service.settings.max_batch
    if ("image" in form.fields) == ("images" in form.fields):
        raise BadRequestError(
            "Send a batch as the multipart field 'image', once for each picture, "
            'or as JSON {"images": ["BASE64", …]}.'
        )
    name = "image" if "image" in form.fields else "images"
    values = form.fields[name]
    if len(values) > limit:
        raise TooLargeError(
            f"Got {len(values):,} pictures, but a batch holds at most {limit:,}. "
            "Split it, or raise --max-batch."
        )
    return [Upload(_file_or_error(value), form.filenames.get((name, n))) for n, value in enumerate(values)]


def new_label(call: Call) -> str:
    match call.content.fields.get("label"):
        case [str(label)]:
            return label
    raise InvalidInputError('Send the new name as JSON, in quotes: {"label": "NAME"}.')


def prefers_png(call: Call) -> bool:
    accept: bytes = call.scope["header_map"].get(b"accept", b"").lower()
    return b"image/" in accept and _weight(accept, b"image/png", b"image/*") > _weight(
        accept, b"application/json"
    )


def _weight(accept: bytes, *media_types: bytes) -> bytes:
    """The q-value of the first of these that is listed. Without trailing zeros, such values sort as text."""
    entries = (entry.partition(b";q=") for entry in accept.replace(b" ", b"").split(b","))
    weights = {media_type: weight or b"1" for media_type, _, weight in entries}
    return next((weights[each] for each in media_types if each in weights), b"").rstrip(b"0.")


def _picture(call: Call, name: str) -> Picture:
    values = call.content.fields.get(name)
    if not values:
        if call.content.fields:
            raise BadRequestError(
                f"Found no '{name}' among the fields {reprlib.repr(list(call.content.fields))}. {THREE_WAYS}"
            )
        if b"upgrade" in call.scope["header_map"]:  # the HTTP parser drops such a request's body
            raise BadRequestError("The request asks to upgrade its protocol. Set the client to HTTP/1.1.")
        raise PictureError(f"The body holds no picture. {THREE_WAYS}")
    if len(values) > 1:
        raise BadRequestError(
            f"Got {len(values)} values for '{name}', but this route takes one picture. "
            "Send several to /identify/batch or /project/batch."
        )
    try:
        return open_picture(picture_bytes(values[0]), call.engine.limits)
    except PictureError as error:
        if call.scope["header_map"].get(b"user-agent", b"").startswith(b"curl"):
            raise PictureError(f"{error} {CURL_ADVICE}") from None
        raise


def _named_picture(call: Call, name: str) -> Picture:
    try:
        return _picture(call, name)
    except (PictureError, TooLargeError) as error:
        raise type(error)(f"In '{name}': {error}") from None


def _file_or_error(value: Any) -> bytes | PictureError:
    try:
        return picture_bytes(value)
    except PictureError as error:
        return error


def _coefficient(number: int, value: Any) -> float:
    if type(value) not in (int, float):
        raise InvalidInputError(
            f"Coefficient {number} is {reprlib.repr(value)}. "
            'Send a list of numbers as JSON: {"coefficients": [1.5, …]}.'
        )
    try:
        return float(value)
    except OverflowError:  # JSON's integers have no bound. The engine refuses this as it does 1e999.
        return math.inf


CurrentEngine = Annotated[Engine, Depends(current_engine)]
CurrentService = Annotated[Service, Depends(current_service)]
OnePicture = Annotated[Picture, Depends(one_picture)]
OtherPicture = Annotated[Picture | None, Depends(other_picture)]
PictureOrCoefficients = Annotated[Picture | list[float], Depends(picture_or_coefficients)]
ManyPictures = Annotated[list[Upload], Depends(many_pictures)]
NewLabel = Annotated[str, Depends(new_label)]
PrefersPng = Annotated[bool, Depends(prefers_png)]

Components = Annotated[
    int | None, Query(ge=1, description="How many eigenfaces. More than the model has are cut down to those.")
]
Detect = Annotated[
    bool, Query(description="`false`: this is a ready crop. Use it whole and take it for a face.")
]
Top = Annotated[int, Query(ge=1, description="How many of the nearest people to list as candidates.")]
Neighbors = Annotated[int, Query(ge=1, description="How many of the nearest faces vote on the name.")]
FalseAcceptRate = Annotated[
    float | None,
    Query(
        ge=1e-9, lt=1, description="The share of strangers' faces that may get a name. Default: the model's."
    ),
]
