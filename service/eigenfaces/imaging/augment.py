"""The same face as another camera might have taken it."""

import cv2
import numpy as np

from eigenfaces.core.arrays import Pixels
from eigenfaces.imaging.pose import Frame, Pose, cut, resized
from eigenfaces.imaging.tones import in_tone

_SLIP = np.array([0.025, 0.025, 0.04, 0.06])  # deviations of a step: right, down, zoom, turn
_LARGEST = 128  # pixels a side: the features look at fewer still


def retaken(crop: Pixels, random: np.random.Generator, slip: float = 1) -> Pixels:
    """A grey copy of a framed face: a little out of place, lit from one side, blurred and noisy."""
    height, width = (min(side, _LARGEST) for side in crop.shape[:2])
    pose = Pose(width / 2, height / 2, width).moved((random.normal(size=4) * _SLIP * slip).tolist())
    frame = Frame(-0.5, -height / width / 2, 1, height / width)
    grey = cut(in_tone(resized(crop, (width, height)), "luma"), pose, frame, (width, height)).astype(
        np.float32
    )
    if (blur := random.uniform(-1.0, 1.0) * width / 64) > 0.3:
        cv2.GaussianBlur(grey, (0, 0), blur, dst=grey)
    across, down = random.normal(size=2) * (0.6, 0.3)
    grey *= np.exp(
        across * np.linspace(-1, 1, width) + down * np.linspace(-1, 1, height)[:, None] - abs(across)
    )
    grey += random.standard_normal(grey.shape, np.float32) * max(random.uniform(-3.0, 3.0), 0)
    return grey.round().clip(0, 255).astype(np.uint8)
