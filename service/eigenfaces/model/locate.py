"""Which parts of a picture a model takes for faces, be it a photo or a ready crop."""

from collections.abc import Callable

from eigenfaces.errors import NoFaceError, SeveralFacesError
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.pose import Pose
from eigenfaces.model.finder import prominence
from eigenfaces.model.framing import FramedFace, Framing
from eigenfaces.model.model import Model

_LENIENCE = 0.02  # a crop of the model's own size that fails the check by less is still taken for a face
_FAINT_MARGIN = 0.1
_CLEARLY_A_FACE = 0.7
_CLEAR_LEAD = 1.5  # in prominence

NO_FACE = "No face was found in the picture. Use a clearer, frontal one, or detect=false for a ready crop."


def locate_faces(
    picture: Picture, model: Model, max_faces: int, is_familiar: Callable[[FramedFace], bool]
) -> list[FramedFace]:
    """Every face, the most prominent first. A doubtful one counts if it looks like someone who is known."""
    framing, check = model.framing, model.face_check
    whole, score = None, 1.0
    same_size = (picture.width, picture.height) == framing.size
    if framing.could_be_crop(picture):
        whole = framing.whole(picture)
        score = whole.score = float(check.scores([whole.pixels])[0])
        if score <= (check.threshold + _LENIENCE if same_size else min(check.threshold, _CLEARLY_A_FACE)):
            return [whole]
    poses, faint = framing.finder.find(picture, max_faces)
    if whole and len(poses) == 1 and same_size and _fills(poses[0], framing):
        return [whole]
    if whole and not poses:
        doubtful = score <= check.threshold + _FAINT_MARGIN
        if score <= check.threshold or (doubtful and is_familiar(whole)):
            return [whole]
    familiar = filter(is_familiar, [framing.at(picture, faint)] if faint else [])
    return [*familiar, *(framing.at(picture, pose) for pose in poses)]


def _fills(pose: Pose, framing: Framing) -> bool:
    """Whether the model's own size is about the frame that this face would get anyway."""
    area = pose.size**2 * framing.frame.width * framing.frame.height
    return 0.7 < area / (framing.size[0] * framing.size[1]) < 1 / 0.7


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
