"""The same face as another camera might have taken it."""

import cv2
import numpy as np

from eigenfaces.core.arrays import Indices, Pixels
from eigenfaces.imaging.pose import Frame, Pose, cut, resized
from eigenfaces.imaging.tones import in_tone

_SLIP = np.array([0.025, 0.025, 0.04, 0.06])  # deviations of a step: right, down, zoom, turn
_LARGEST = 128  # pixels a side: the features look at fewer still


def retaken(crops: Pixels, rows: Indices, slip: float = 1) -> list[Pixels]:
    """A grey copy of the face in each of those rows: a little out of place, side-lit, blurred and noisy."""
    height, width = (min(side, _LARGEST) for side in crops.shape[1:3])
    small = {row: in_tone(resized(crops[row], (width, height)), "luma") for row in set(rows.tolist())}
    random = np.random.default_rng(0)
    return [_retake(small[row], random, slip) for row in rows.tolist()]


def _retake(crop: Pixels, random: np.random.Generator, slip: float) -> Pixels:
    height, width = crop.shape
    pose = Pose(width / 2, height / 2, width).moved((random.normal(size=4) * _SLIP * slip).tolist())
    frame = Frame(-0.5, -height / width / 2, 1, height / width)
    grey = cut(crop, pose, frame, (width, height)).astype(np.float32)
    if (blur := random.uniform(-1.0, 1.0) * width / 64) > 0.3:
        cv2.GaussianBlur(grey, (0, 0), blur, dst=grey)
    across, down = random.normal(size=2) * (0.6, 0.3)
    grey *= np.exp(
        across * np.linspace(-1, 1, width) + down * np.linspace(-1, 1, height)[:, None] - abs(across)
    )
    grey += random.standard_normal(grey.shape, np.float32) * max(random.uniform(-3.0, 3.0), 0)
    return grey.round().clip(0, 255).astype(np.uint8)
