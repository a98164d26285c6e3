"""Answers that are not JSON."""

from typing import Any

from fastapi import Response

PNG: dict[int | str, dict[str, Any]] = {
    200: {"content": {"image/png": {"schema": {"type": "string", "format": "binary"}}}}
}

# A deleted face must not linger in a cache, nor show in another site's <img>.
_PRIVATE = {"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin"}


def png(picture: bytes) -> Response:
    return Response(picture, headers=_PRIVATE, media_type="image/png")
