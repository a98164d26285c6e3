"""Points and directions of the face space, as pixels to look at."""

import numpy as np

from eigenfaces.core.arrays import Pixels, Vector


def as_pixels(values: Vector, shape: tuple[int, ...]) -> Pixels:
    return np.rint(values).clip(0, 255).astype(np.uint8).reshape(shape)


def direction_as_pixels(direction: Vector, shape: tuple[int, ...]) -> Pixels:
    """Zero is mid-grey, and the largest weight is black or white."""
    return as_pixels(127.5 + direction * (127.5 / np.abs(direction).max()), shape)
