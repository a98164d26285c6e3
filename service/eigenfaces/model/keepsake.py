"""What the gallery keeps of an enrolled face, so that any later model can frame it in its own way."""

import json

import numpy as np

from eigenfaces.core.arrays import Pixels
from eigenfaces.core.limits import DEFAULT_LIMITS
from eigenfaces.imaging.decode import Picture, open_picture
from eigenfaces.imaging.encode import encode_png
from eigenfaces.imaging.pose import Pose, resized
from eigenfaces.imaging.surroundings import surroundings
from eigenfaces.model.framing import FramedFace
from eigenfaces.model.locate import locate_faces
from eigenfaces.model.model import Model

_WHOLE_SIDE = 384


def keepsake(picture: Picture, face: FramedFace) -> tuple[bytes, str]:
    """A generous crop as PNG, and the face's pose in it as JSON: null for a picture taken whole."""
    if face.pose is None:
        zoom = min(1.0, max(_WHOLE_SIDE, *face.pixels.shape) / max(picture.width, picture.height))
        size = max(round(picture.width * zoom), 1), max(round(picture.height * zoom), 1)
        pixels, pose = resized(picture.pixels("color", size), size), None
    else:
        pixels, pose = surroundings(picture, face.pose, "color")
    grey = np.array_equal(pixels[..., 1:], pixels[..., :2])
    return encode_png(np.ascontiguousarray(pixels[..., 0]) if grey else pixels), json.dumps(pose)


def reframed(model: Model, crop: bytes, placement: str) -> Pixels:
    picture, pose, framing = open_picture(crop), json.loads(placement), model.framing
    if pose is not None:
        return framing.at(picture, Pose(*pose)).pixels
    faces = locate_faces(picture, model, DEFAULT_LIMITS.max_faces, is_familiar=lambda _: False)
    return (faces[0] if faces else framing.whole(picture)).pixels
