"""Where a face is in a picture, and cutting it out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.core.answers import Box
from eigenfaces.core.arrays import Pixels

Size = tuple[int, int]  # width, height


class Frame(NamedTuple):
    """A rectangle that moves with a face: measured from its centre, in units of its size."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def square(cls, side: float) -> "Frame":
        return cls(-side / 2, -side / 2, side, side)


# Brow to chin and cheek to cheek. Hair and background change between photos, and only mislead.
FACE_FRAME = Frame(-0.38, -0.48, 0.76, 0.96)
FACE_SIZE = (76, 96)


class Pose(NamedTuple):
    """The centre and side of the square that a detector draws round a face, and its clockwise tilt."""

    x: float
    y: float
    size: float
    tilt: float = 0.0  # radians

    def moved(self, step: Sequence[float]) -> "Pose":
        """After a step in the face's own terms: right, down, the logarithm of a zoom, and a turn."""
        right, down, zoom, turn = step
        return Pose(*self.point(right, down), self.size * math.exp(zoom), self.tilt + turn)

    def step_to(self, other: "Pose") -> tuple[float, float, float, float]:
        cos, sin = math.cos(self.tilt) / self.size, math.sin(self.tilt) / self.size
        dx, dy = other.x - self.x, other.y - self.y
        zoom = math.log(other.size / self.size)
        return cos * dx + sin * dy, cos * dy - sin * dx, zoom, other.tilt - self.tilt

    def point(self, right: float, down: float) -> tuple[float, float]:
        cos, sin = math.cos(self.tilt) * self.size, math.sin(self.tilt) * self.size
        return self.x + cos * right - sin * down, self.y + sin * right + cos * down

    def scaled(self, factor: float) -> "Pose":
        return Pose(self.x * factor, self.y * factor, self.size * factor, self.tilt)

    def overlaps(self, other: "Pose") -> bool:
        """Whether the two are too close to be different faces."""
        return math.hypot(self.x - other.x, self.y - other.y) < 0.42 * max(self.size, other.size)

    def repeats(self, other: "Pose") -> bool:
        """Whether the two are all but the same."""
        return self.tilt == other.tilt and math.hypot(self.x - other.x, self.y - other.y) < 0.15 * self.size

    def box(self, frame: Frame, width: int, height: int) -> Box:
        """The frame without its tilt, kept inside a picture of that size."""
        x, y = self.point(frame.left + frame.width / 2, frame.top + frame.height / 2)
        left, across = _span(x, frame.width * self.size, width)
        top, down = _span(y, frame.height * self.size, height)
        return Box(left, top, across, down)


def _span(centre: float, length: float, limit: int) -> tuple[int, int]:
    start = min(max(round(centre - length / 2), 0), limit - 1)
    return start, max(min(round(centre + length / 2), limit) - start, 1)


def cut(pixels: Pixels, pose: Pose, frame: Frame, size: Size, border: int = cv2.BORDER_REPLICATE) -> Pixels:
    """The frame's content, upright. Past the picture's edge, by default the edge is repeated."""
    # warpAffine does not average, so a large face is sampled finely and then reduced.
    fineness = max(1, int(pose.size * frame.width / size[0] + 0.7))
    width, height = size[0] * fineness, size[1] * fineness
    across, down = frame.width / width, frame.height / height
    cos, sin = math.cos(pose.tilt) * pose.size, math.sin(pose.tilt) * pose.size
    x, y = pose.point(frame.left + across / 2, frame.top + down / 2)
    to_source = np.array([[cos * across, -sin * down, x - 0.5], [sin * across, cos * down, y - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(
        pixels, to_source, (width, height), flags=flags, borderMode=border, borderValue=(128,)
    )
    return resized(np.asarray(fine, np.uint8), size)


def resized(pixels: Pixels, size: Size) -> Pixels:
    height, width = pixels.shape[:2]
    if (width, height) == size:
        return pixels
    if (
        2 * size[0] <= width < 3 * size[0]
        and 2 * size[1] <= height < 3 * size[1]
        and not (width | height) & 1
    ):
        # Averaging by halves is several times quicker than by any other factor, and leaves little to alias.
        half = cv2.resize(pixels, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.resize(half, size, interpolation=cv2.INTER_LINEAR), np.uint8)
    method = cv2.INTER_AREA if size[0] * size[1] < width * height else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)
