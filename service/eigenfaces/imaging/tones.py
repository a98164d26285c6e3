"""Pixel values: any depth to 8 bits, transparency onto white, colour to grey and back."""

from typing import Any, Literal, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.arrays import Pixels
from eigenfaces.errors import PictureError

Tone = Literal["luma", "mean", "color"]

WHITE = 255
DEEP_WHITE = 65_535
_THIRDS = np.full((1, 3), 1 / 3)
_ROUNDING_SLACK = 1e-3  # of the full scale: arithmetic leaves values such as 1.0000001 and -1e-9


def in_tone(pixels: Pixels, tone: Tone) -> Pixels:
    """Grey or RGB pixels as `tone` wants them. Luma has JPEG's own weights, those of ITU-R BT.601."""
    if pixels.ndim == 2:
        return cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)) if tone == "color" else pixels
    if tone == "luma":
        return cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    return cast(Pixels, cv2.transform(pixels, _THIRDS)) if tone == "mean" else pixels


def on_white(pixels: Pixels) -> Pixels:
    """Grey or RGB pixels whose last channel is alpha, as they look on a white page."""
    *channels, alpha = cv2.split(pixels)
    # 255 - (255 - value) × alpha / 255, in saturating 8-bit arithmetic that needs no wider copy
    ink = [cv2.multiply(cv2.bitwise_not(channel), alpha, scale=1 / WHITE) for channel in channels]
    return cast(Pixels, cv2.bitwise_not(cv2.merge(ink)))


def white_level(values: NDArray[Any]) -> int:
    """The value that stands for white: 1, 255 or 65,535, by the range.

    Only the type uint16 says 16 bits. Otherwise one stray value of 300 would turn a whole picture black.
    """
    if values.dtype.kind not in "buif":
        raise PictureError(f"Pixels must be real numbers, and these are of type {values.dtype}.")
    if values.dtype == np.uint8:
        return WHITE
    low, high = float(values.min()), float(values.max())
    if not np.isfinite([low, high]).all():
        raise PictureError("Some pixels are NaN or infinite. Replace them with numbers.")
    for white in (1, WHITE, DEEP_WHITE) if values.dtype.name == "uint16" else (1, WHITE):
        if -white * _ROUNDING_SLACK <= low and high <= white * (1 + _ROUNDING_SLACK):
            return white
    raise PictureError(f"The pixels run from {low:g} to {high:g}. Scale them to 0–255 or 0–1.")


def to_eight_bits(values: NDArray[Any], white: int) -> Pixels:
    if values.dtype == np.uint8 and white == WHITE:
        return np.ascontiguousarray(values)
    scaled = values.astype(np.float32, order="C")
    scaled *= WHITE / white
    return np.rint(scaled, out=scaled).clip(0, WHITE, out=scaled).astype(np.uint8)
