"""Binary PGM and PPM: a header, then the array itself. Pillow reads unusual depths a pixel at a time."""

import re

import numpy as np

from eigenfaces.core.limits import Limits
from eigenfaces.imaging.formats import damaged
from eigenfaces.imaging.picture import ArrayPicture, Picture, check_pixel_count
from eigenfaces.imaging.tones import DEEP_WHITE, WHITE

BINARY_SIGNATURES = (b"P5", b"P6")
_HEADER = re.compile(rb"P[56]" + rb"(?:\s|#[^\r\n]*+)++(\d{1,10}+)" * 3 + rb"\s")
_MAX_HEADER_BYTES = 65_536


def open_netpbm(data: bytes, limits: Limits) -> Picture:
    header = _HEADER.match(data, 0, _MAX_HEADER_BYTES)
    if header is None or not 1 <= int(header[3]) <= DEEP_WHITE:
        raise damaged("PGM", "its header cannot be read")
    width, height, white = map(int, header.groups())
    check_pixel_count(width, height, limits)
    shape = (height, width, 1 if data.startswith(b"P5") else 3)
    try:
        values = np.ndarray(shape, "u1" if white <= WHITE else ">u2", data, header.end())
    except TypeError as error:
        raise damaged("PGM", "it has fewer pixels than its header states") from error
    return ArrayPicture(values, limits, white, data)
