"""Which parts of a picture a model takes for faces, be it a photo or a ready crop."""

from eigenfaces.errors import NoFaceError, SeveralFacesError
from eigenfaces.imaging.decode import Picture
from eigenfaces.model.face_check import FaceCheck
from eigenfaces.model.finder import prominence
from eigenfaces.model.framing import FramedFace, Framing

# A face that fails the check by less than this is still looked up, so that no known person is turned away.
_LENIENCE = 0.04
_CLEARLY_A_FACE = 0.7
_CLEAR_LEAD = 1.5  # in prominence

NO_FACE = "No face was found in the picture. Use a clearer, frontal one, or detect=false for a ready crop."


def locate_faces(picture: Picture, framing: Framing, check: FaceCheck, max_faces: int) -> list[FramedFace]:
    """Every face, the most prominent first."""
    whole, score = None, 1.0
    if framing.could_be_crop(picture):
        whole = framing.whole(picture)
        score = whole.score = float(check.scores([whole.pixels])[0])
        same_size = (picture.width, picture.height) == framing.size
        if score <= (check.threshold if same_size else min(check.threshold, _CLEARLY_A_FACE)):
            return [whole]
    faces = [framing.at(picture, pose) for pose in framing.finder.find(picture, max_faces)]
    if not faces:
        return [whole] if whole and score <= check.threshold + _LENIENCE else []
    if whole and len(faces) == 1 and _fills(faces[0], picture, framing):
        return [whole]
    return faces


def _fills(face: FramedFace, picture: Picture, framing: Framing) -> bool:
    """Whether the picture is about the frame that this face would get anyway."""
    assert face.pose is not None
    area = face.pose.size**2 * framing.frame.width * framing.frame.height
    return 0.7 < area / (picture.width * picture.height) < 1 / 0.7 and (
        (picture.width, picture.height) == framing.size
    )


def clear_subject(picture: Picture, faces: list[FramedFace]) -> FramedFace:
    """The one face that a picture is of, where a mistake would be stored."""
    if not faces:
        raise NoFaceError(NO_FACE)
    weights = [prominence(face.pose, picture) for face in faces[:2] if face.pose]
    if len(weights) == 2 and weights[0] < _CLEAR_LEAD * weights[1]:
        raise SeveralFacesError(
            f"The picture shows {len(faces)} faces, and none is clearly its subject. Crop it to one person."
        )
    return faces[0]
