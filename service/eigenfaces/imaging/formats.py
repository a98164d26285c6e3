"""The formats that are read, told apart by their first bytes. Names and content types are never trusted."""

import re
from typing import Literal, cast

from eigenfaces.errors import PictureError

Format = Literal["JPEG", "PNG", "PGM", "GIF", "BMP", "TIFF", "WebP", "AVIF", "HEIC"]

SUPPORTED = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF or PGM"
SIGNATURE_BYTES = 64

_SIGNATURES = re.compile(
    rb"(?P<JPEG>\xff\xd8\xff)"
    rb"|(?P<PNG>\x89PNG\r\n\x1a\n)"
    rb"|(?P<PGM>P[1-6]\s+[#\d])"  # with its siblings PBM and PPM
    rb"|(?P<GIF>GIF8[79]a)"
    rb"|(?P<BMP>BM.{12}[\x0c-\x7c]\0\0\0)"
    rb"|(?P<TIFF>II[*+]\0|MM\0[*+])"
    rb"|(?P<WebP>RIFF.{4}WEBP)"
    rb"|(?P<AVIF>.{4}ftyp(?:avi[fs]|m[is]f1(?:.{4}){1,8}avi[fs]))"
    rb"|(?P<HEIC>.{4}ftyp(?:he[iv][cxms]|m[is]f1))",
    re.DOTALL,
)


def format_of(data: bytes) -> Format | None:
    """The format of a file that starts with `data`; `SIGNATURE_BYTES` of it are enough."""
    match = _SIGNATURES.match(data)
    return cast(Format, match.lastgroup) if match else None


def damaged(kind: str, cause: object) -> PictureError:
    reason = str(cause).strip().partition("\n")[0].rstrip(".")[:120] or "it cannot be decoded"
    return PictureError(f"The {kind} picture is damaged or cut short ({reason}). Copy or export it again.")
