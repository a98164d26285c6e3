"""The three ways to send a picture (raw, multipart, JSON), read into one shape.

The first bytes tell which it is. No picture format starts as JSON or multipart does, and the content
type cannot be trusted: curl calls everything a URL-encoded form, and `fetch` calls JSON plain text.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import pybase64
from multipart import MultipartError, MultipartSegment, ParserLimitReached, PushMultipartParser

from eigenfaces.errors import BadRequestError, PictureError, TooLargeError

THREE_WAYS = (
    "Send the picture as the raw body (curl --data-binary @FILE), as the multipart field 'image' "
    '(curl -F image=@FILE), or as JSON {"image": "BASE64"}.'
)
MAX_JSON_VALUES = 100_000  # each becomes an object many times the size of its text
SPARE_PARTS = 16  # for options sent beside a full batch

_FORM = re.compile(
    rb"(?:\r\n)?--(?P<boundary>[ -~]{1,200})\r\n"
    rb"|(?P<json>(?:\xef\xbb\xbf|\xff\xfe)?\s{0,200}[{\[])"
    rb"|(?P<urlencoded>\w{1,30}=)"
)
_BOUNDARY = re.compile(rb'multipart/.*boundary="?([^";]+)', re.IGNORECASE)
_BASE64 = re.compile(rb"\s{0,200}(?:data:|[\w+/-]{40})")
_DATA_URL = re.compile(rb"\s{0,200}data:[^,]{0,200},")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")


@dataclass(slots=True)
class Form:
    """A body's fields, each with all its values. A raw body is the field `image`.

    Values are bytes, or whatever the JSON held. `filenames` is by field and position.
    """

    fields: dict[str, list[Any]]
    filenames: dict[tuple[str, int], str] = field(default_factory=dict)


def read_form(body: bytes, content_type: bytes, max_batch: int) -> Form:
    if not body:
        return Form({})
    start = _FORM.match(body)
    if start is None:
        declared = _BOUNDARY.match(content_type)
        if declared and b"--" + declared[1] in body[:4096]:  # after a preamble
            return _read_multipart(body, declared[1], max_batch)
        return Form({"image": [body]})
    if start.lastgroup == "boundary":
        return _read_multipart(body, start["boundary"], max_batch)
    if start.lastgroup == "json":
        return _read_json(body)
    raise BadRequestError(f"The body is a URL-encoded form, which no route takes. {THREE_WAYS}")


def picture_bytes(value: Any) -> bytes:
    """The picture file in a field's value, which is the file itself, its base64 or a data URL."""
    if isinstance(value, str):
        return _decode_base64(value.encode(errors="replace"))
    if not isinstance(value, bytes):
        raise PictureError("In JSON a picture is a string: the file's base64, or a data URL.")
    return _decode_base64(value) if _BASE64.match(value) else value


def _decode_base64(text: bytes) -> bytes:
    """Takes both alphabets, with or without padding and line breaks."""
    if prefix := _DATA_URL.match(text):
        text = text[prefix.end() :]
    digits = text.translate(_FROM_URL_SAFE, b"= \t\r\n")
    try:
        return pybase64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
    except ValueError:
        raise PictureError(
            "The picture is text, but not base64. Send the file's content, as base64 or a data URL; "
            "paths and links are not fetched."
        ) from None


def _read_json(body: bytes) -> Form:
    if body.count(b",") + body.count(b"[") + body.count(b"{") > MAX_JSON_VALUES:
        raise TooLargeError(f"The JSON holds over {MAX_JSON_VALUES:,} values. Send pictures as base64.")
    try:
        # Not strict: `base64` breaks its lines, and shells paste them as they are.
        document = json.loads(body, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadRequestError(f"The body starts as JSON but is not valid: {error}.") from None
    if not isinstance(document, dict):
        raise BadRequestError('The JSON must be an object, such as {"image": "BASE64"}, not a list.')
    return Form({name: v if isinstance(v, list) else [v] for name, v in document.items() if v is not None})


def _read_multipart(body: bytes, boundary: bytes, max_batch: int) -> Form:
    form = Form({})
    values: list[bytes] = []
    try:
        # Latin-1 reads any bytes, so a file name in an old encoding cannot fail the request.
        parser = PushMultipartParser(
            boundary, max_segment_count=max_batch + SPARE_PARTS, header_charset="latin1"
        )
        with parser:
            for event in parser.parse(body):
                if isinstance(event, MultipartSegment):
                    name = event.name or ""
                    values = form.fields.setdefault(name, [])
                    if event.filename:
                        form.filenames[name, len(values)] = event.filename.encode("latin1", "replace").decode(
                            errors="replace"
                        )
                    values.append(b"")
                elif event:
                    values[-1] += event
    except ParserLimitReached as error:
        raise TooLargeError(
            f"The multipart body is over a limit: {error}. "
            f"Send at most {max_batch} pictures, or raise --max-batch."
        ) from None
    except MultipartError as error:
        raise BadRequestError(
            f"The multipart body is cut short or malformed: {error}. {THREE_WAYS}"
        ) from None
    return form
