"""A picture at many scales, decoded no larger than each use needs."""

import math

import cv2
import numpy as np

from eigenfaces.core.arrays import Pixels
from eigenfaces.imaging.decode import Picture, Tone

# Decoding a JPEG smaller than this saves little, and a second, larger decoding costs as much again.
_WORKING_SIDE = 900
_LONGEST_WARPED = 32_766  # OpenCV warps no picture with a longer side


def detailed(picture: Picture, tone: Tone, factor: float) -> tuple[Pixels, float]:
    """Pixels at `factor` times the picture's size or more, as far as it has them, and their true factor."""
    factor = max(factor, _WORKING_SIDE / max(picture.width, picture.height))
    pixels = picture.pixels(tone, (math.ceil(picture.width * factor), math.ceil(picture.height * factor)))
    if max(pixels.shape[:2]) > _LONGEST_WARPED:
        pixels = _scaled(pixels, 1 / 3, cv2.INTER_AREA)
    return pixels, max(pixels.shape[:2]) / max(picture.width, picture.height)


class Pyramid:
    """The grey picture, halved again and again."""

    def __init__(self, picture: Picture) -> None:
        self._levels = [detailed(picture, "luma", 0)]
        while min(self._levels[-1][0].shape) >= 64:
            grey, factor = self._levels[-1]
            self._levels.append((_scaled(grey, 0.5, cv2.INTER_AREA), factor / 2))

    def with_detail(self, factor: float) -> tuple[Pixels, float]:
        """The smallest level at `factor` or more, or else the largest, and its own factor."""
        return next((level for level in reversed(self._levels) if level[1] >= factor), self._levels[0])

    def reduced(self, factor: float) -> Pixels:
        grey, own = self.with_detail(factor)
        return _scaled(grey, factor / own, cv2.INTER_LINEAR)


def _scaled(pixels: Pixels, factor: float, method: int) -> Pixels:
    return np.asarray(cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=method), np.uint8)
