"""Turning a picture upright by its EXIF orientation."""

import struct
from typing import cast

import cv2

from eigenfaces.core.arrays import Pixels

UPRIGHT = 1
EXIF_PREFIX = b"Exif\0\0"
_ORIENTATION_TAG = 0x0112
_LONG = 4
_FLIP_CODES = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # for cv2.flip, after any transposition


def exif_orientation(exif: bytes) -> int:
    """The orientation, 1 to 8, in an EXIF block. A damaged block does not spoil the picture: it gives 1.

    Pillow's reader takes longer than decoding a small picture, and warns about tags that do not matter here.
    """
    block = exif.removeprefix(EXIF_PREFIX)
    order = "<" if block.startswith(b"II") else ">"
    try:
        (directory,) = struct.unpack_from(order + "I", block, 4)
        (entries,) = struct.unpack_from(order + "H", block, directory)
        for entry in range(directory + 2, directory + 2 + 12 * entries, 12):
            tag, kind = struct.unpack_from(order + "HH", block, entry)
            if tag == _ORIENTATION_TAG:
                (value,) = struct.unpack_from(order + ("I" if kind == _LONG else "H"), block, entry + 8)
                return int(value) if 1 <= value <= 8 else UPRIGHT
    except struct.error:
        pass
    return UPRIGHT


def is_sideways(orientation: int) -> bool:
    return orientation >= 5


def turn_upright(pixels: Pixels, orientation: int) -> Pixels:
    if is_sideways(orientation):
        pixels = cast(Pixels, cv2.transpose(pixels))
    if orientation in _FLIP_CODES:
        pixels = cast(Pixels, cv2.flip(pixels, _FLIP_CODES[orientation]))
    return pixels
