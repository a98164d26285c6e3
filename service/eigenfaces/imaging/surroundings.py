"""A face with enough around it to be framed again later, in any way."""

import math

from eigenfaces.core.arrays import Pixels
from eigenfaces.imaging.decode import Picture, Tone
from eigenfaces.imaging.pose import Pose, resized
from eigenfaces.imaging.pyramid import detailed

_REACH = 1.1  # from the face's centre, in face sizes
_FACE_PIXELS = 160


def surroundings(picture: Picture, pose: Pose, tone: Tone) -> tuple[Pixels, Pose]:
    """The part of the picture round the face, and the face's pose in it. Only a large face is reduced."""
    pixels, factor = detailed(picture, tone, _FACE_PIXELS / pose.size)
    x, y, size, tilt = pose.scaled(factor)
    left, top = (max(math.floor(centre - _REACH * size), 0) for centre in (x, y))
    part = pixels[top : math.ceil(y + _REACH * size), left : math.ceil(x + _REACH * size)].copy()
    zoom = min(1.0, _FACE_PIXELS / size)
    reduced = resized(part, (max(round(part.shape[1] * zoom), 1), max(round(part.shape[0] * zoom), 1)))
    return reduced, Pose(x - left, y - top, size, tilt).scaled(zoom)
