"""The face detector: OpenCV's Haar cascade behind a two-method interface."""

import math
import threading
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from eigenfaces.core.arrays import Pixels
from eigenfaces.imaging.pose import Frame, Pose, cut

WINDOW = 20  # a face's size, in pixels, in the pictures that a detector scans


class Detector(Protocol):
    def scan(self, grey: Pixels) -> list[Pose]:
        """Anything that might be an upright face about WINDOW pixels wide. Quick, and often wrong."""

    def confirm(self, grey: Pixels, pose: Pose) -> tuple[int, Pose]:
        """Votes for a face near `pose` (a clear one gets 20 to 50), and where they put it."""


class CascadeDetector:
    """The quicker cascade scans and the stricter one confirms."""

    _FOLDER = Path(cv2.__file__).with_name("data")
    # The cascade tries every pixel once it has halved a picture, and every second one before that.
    _PATCH, _SPAN = 78, 1.5

    def __init__(self) -> None:
        self._threads = threading.local()  # a cascade keeps working state

    def scan(self, grey: Pixels) -> list[Pose]:
        return self._hits("alt2", grey, WINDOW, WINDOW)

    def confirm(self, grey: Pixels, pose: Pose) -> tuple[int, Pose]:
        patch = cut(grey, pose, Frame.square(self._SPAN), (self._PATCH, self._PATCH))
        expected = Pose(self._PATCH / 2, self._PATCH / 2, self._PATCH / self._SPAN)
        steps = [
            expected.step_to(hit) for hit in self._hits("alt", stretched(patch), 2 * WINDOW, 3 * WINDOW + 4)
        ]
        return len(steps), pose.moved(np.mean(steps, axis=0).tolist()) if steps else pose

    def _hits(self, name: str, grey: Pixels, smallest: int, largest: int) -> list[Pose]:
        cascades = vars(self._threads)
        if name not in cascades:
            cascades[name] = cv2.CascadeClassifier(str(self._FOLDER / f"haarcascade_frontalface_{name}.xml"))
        squares = cascades[name].detectMultiScale(
            grey, scaleFactor=1.1, minNeighbors=0, minSize=(smallest, smallest), maxSize=(largest, largest)
        )
        # Sorted, because OpenCV's threads report in any order.
        return [
            Pose(x + side / 2, y + side / 2, side) for x, y, side, _ in sorted(np.array(squares).tolist())
        ]


DETECTOR: Detector = CascadeDetector()


def settled(grey: Pixels, pose: Pose) -> tuple[int, Pose]:
    """Follow the detector's votes to where they are centred."""
    for _ in range(3):
        votes, pose = DETECTOR.confirm(grey, pose)
    return votes, pose


def stretched(grey: Pixels) -> Pixels:
    """With the full range of greys: the cascade passes over any window of low contrast."""
    return np.asarray(cv2.normalize(grey, grey.copy(), 0, 255, cv2.NORM_MINMAX), np.uint8)


def equalised(grey: Pixels) -> Pixels:
    return np.asarray(cv2.equalizeHist(grey), np.uint8)


def blank_out(grey: Pixels, face: Pose) -> None:
    """Paint over a face that is known, since a scan is slowest where there is one."""
    axes = round(0.42 * face.size), round(0.52 * face.size)
    cv2.ellipse(
        grey, (round(face.x), round(face.y)), axes, math.degrees(face.tilt), 0, 360, (128,), cv2.FILLED
    )


def scan_tilted(grey: Pixels, tilt: float, shift: float = 0) -> list[Pose]:
    """Scan for faces of that tilt, also where the picture's edge cuts them a little."""
    margin = WINDOW // 5
    padded = np.asarray(cv2.copyMakeBorder(grey, *(margin,) * 4, cv2.BORDER_REPLICATE), np.uint8)
    height, width = padded.shape
    # No face fits in the tips of a turned picture, and the scan passes quickly over the flat rest.
    cos, sin, tips = math.cos(tilt), abs(math.sin(tilt)), 2 * margin * bool(tilt)
    size = round(width * cos + height * sin) - tips, round(width * sin + height * cos) - tips
    view, frame = (
        Pose(width / 2 + shift, height / 2 + shift, 1.0, tilt),
        Frame(-size[0] / 2, -size[1] / 2, *size),
    )
    hits = DETECTOR.scan(cut(padded, view, frame, size, cv2.BORDER_CONSTANT) if tilt or shift else padded)
    places = (view.point(frame.left + hit.x, frame.top + hit.y) for hit in hits)
    return [Pose(x - margin, y - margin, WINDOW, tilt) for x, y in places]
