"""Pixels to PNG."""

import cv2

from eigenfaces.core.arrays import Pixels

_STORED = (cv2.IMWRITE_PNG_COMPRESSION, 0, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)


def encode_png(pixels: Pixels, compress: bool = True) -> bytes:
    """A grey or RGB picture as PNG.

    Compressing takes about a third off a face and most of the time: leave it out for a picture that is
    sent once and not kept.
    """
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".png", ordered, () if compress else _STORED)[1].tobytes()
