"""The same face as another camera might have taken it."""

import cv2
import numpy as np

from eigenfaces.core.arrays import Pixels
from eigenfaces.imaging.features import TEXTURE_SIDE
from eigenfaces.imaging.pose import Frame, Pose, cut, resized
from eigenfaces.imaging.tones import in_tone

_SLIP = np.array([0.025, 0.025, 0.04, 0.06])  # deviations of a step: right, down, zoom, turn
_PLACES = np.linspace(-1, 1, TEXTURE_SIDE, dtype=np.float32)


def retaken(crop: Pixels, random: np.random.Generator) -> Pixels:
    """A grey copy of a framed face: a little out of place, lit from one side, blurred and noisy."""
    height, width = crop.shape[:2]
    pose = Pose(width / 2, height / 2, width).moved((random.normal(size=4) * _SLIP).tolist())
    frame = Frame(-0.5, -height / width / 2, 1, height / width)
    moved = cut(in_tone(crop, "luma"), pose, frame, (width, height))
    grey = resized(moved, (TEXTURE_SIDE, TEXTURE_SIDE)).astype(np.float32)
    if (blur := random.uniform(-1.0, 1.0)) > 0.3:
        cv2.GaussianBlur(grey, (0, 0), blur, dst=grey)
    across, down = random.normal(size=2) * (0.6, 0.3)
    grey *= np.exp(across * _PLACES + down * _PLACES[:, None] - abs(across))
    grey += random.standard_normal(grey.shape, np.float32) * max(random.uniform(-2.0, 2.0), 0)
    return grey.round().clip(0, 255).astype(np.uint8)
