"""Which parts of a picture a model takes for faces, be it a photo or a ready crop."""

from collections.abc import Callable

from eigenfaces.errors import NoFaceError, SeveralFacesError
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.pose import Pose
from eigenfaces.model.examiner import LIKELY
from eigenfaces.model.finder import prominence
from eigenfaces.model.framing import FramedFace, Framing
from eigenfaces.model.model import Model

_LENIENCE = 0.12  # a crop that fails the face check by less gets a second opinion
_CLEARLY_A_FACE = 0.7  # a picture of another size that scores worse may be a photo
_CLEAR_LEAD = 1.5  # in prominence

NO_FACE = "No face was found in the picture. Use a clearer, frontal one, or detect=false for a ready crop."


def checked_crops(pictures: list[Picture], model: Model) -> list[FramedFace]:
    """Pictures taken whole, each with its score from the face check."""
    crops = [model.framing.whole(picture) for picture in pictures]
    for crop, score in zip(
        crops, model.face_check.scores([crop.pixels for crop in crops]).tolist(), strict=True
    ):
        crop.score = score
    return crops


def locate_faces(
    picture: Picture,
    model: Model,
    max_faces: int,
    is_familiar: Callable[[FramedFace], bool],
    whole: FramedFace | None = None,
) -> list[FramedFace]:
    """Every face, the most prominent first. A doubtful one counts if it looks like someone who is known.

    `whole` is what `checked_crops` made of the picture, if that is done already.
    """
    framing, check = model.framing, model.face_check
    if whole is None and framing.could_be_crop(picture):
        [whole] = checked_crops([picture], model)
    score = whole.score if whole and whole.score is not None else 1.0
    if whole:
        if (picture.width, picture.height) != framing.size:
            if score <= min(check.threshold, _CLEARLY_A_FACE):
                return [whole]
        elif score <= check.threshold or (
            score <= check.threshold + _LENIENCE and (_holds_face(picture, framing) or is_familiar(whole))
        ):
            return [whole]
    poses, faint = framing.finder.find(picture, max_faces)
    if whole and len(poses) == 1 and framing.is_filled_by(poses[0], picture):
        return [whole]
    if whole and not poses and score <= check.threshold + _LENIENCE:
        return [whole] if score <= check.threshold or is_familiar(whole) else []
    familiar = filter(is_familiar, [framing.at(picture, faint)] if faint else [])
    return [*familiar, *(framing.at(picture, pose) for pose in poses)]


def _holds_face(picture: Picture, framing: Framing) -> bool:
    """Whether there is a face where a ready crop would have it. Far cheaper than a search."""
    size = picture.width / framing.frame.width
    pose, examiner = (
        Pose(-framing.frame.left * size, -framing.frame.top * size, size),
        framing.finder.examiner,
    )
    return examiner is not None and examiner.glance(picture.pixels(), pose)[1] <= LIKELY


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
