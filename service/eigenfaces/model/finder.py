"""Finding the faces in a photo: scan quickly, tighten each pose, then confirm it."""

import math
from dataclasses import dataclass

from eigenfaces.core.arrays import Pixels
from eigenfaces.errors import TooLargeError
from eigenfaces.imaging.align import Aligner
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.detect import DETECTOR, WINDOW, equalised, scan_tilted, settled, stretched
from eigenfaces.imaging.features import OUTLINE_SIDE
from eigenfaces.imaging.pose import FACE_FRAME, Pose, cut
from eigenfaces.imaging.pyramid import Pyramid
from eigenfaces.model.face_check import FaceCheck

_STEP = 1.2  # between the face sizes that are tried
_TILT = math.radians(18)
# A scan costs the inverse square of the face size, so it stops at this share of the long side.
_SMALLEST_OF_PICTURE = 1 / 45
_SURE = 2.0  # evidence past which other hits on the same face are not examined
_HOPELESS = 0.86  # a residual that no votes make up for
_TILTED_REACH = 1.8  # tilted faces are sought down to this many times the smallest size


@dataclass(frozen=True, eq=False)
class FaceFinder:
    """Without an aligner and a check it is the bare detector, from whose finds those two are learnt."""

    aligner: Aligner | None = None
    check: FaceCheck | None = None
    smallest_share: float = 1 / 4  # of the largest face found, down to which others are sought

    def find(self, picture: Picture, max_faces: int) -> list[Pose]:
        """Every face, the most prominent first."""
        short, long = sorted((picture.width, picture.height))
        if short < WINDOW:
            return []
        pyramid, smallest = Pyramid(picture), max(WINDOW, long * _SMALLEST_OF_PICTURE)
        faces = self._search(pyramid, 1.2 * short, smallest, max_faces)
        # A hard face can fall between the sizes and places tried, and a subject is worth another look.
        for offset in (1 / 2, 1 / 4, 3 / 4):
            largest = 1.2 * short * _STEP**offset
            faces = faces or self._search(pyramid, largest, max(smallest, short / 3.5), max_faces, 2 * offset)
        return sorted(faces, key=lambda pose: -prominence(pose, picture))

    def _search(
        self, pyramid: Pyramid, size: float, smallest: float, max_faces: int, shift: float = 0
    ) -> list[Pose]:
        faces: dict[Pose, float] = {}  # with the evidence for each
        while size >= smallest:
            grey = pyramid.reduced(WINDOW / size)
            grey = equalised(grey) if shift else stretched(grey)
            tilts = (0, -_TILT, _TILT) if size >= _TILTED_REACH * smallest else (0,)
            tried: list[Pose] = []
            for hit in (
                hit.scaled(size / WINDOW) for tilt in tilts for hit in scan_tilted(grey, tilt, shift)
            ):
                if _best_at(hit, faces) < _SURE and not any(map(hit.repeats, tried)):
                    tried.append(hit)
                    face, evidence = self._examined(pyramid, hit)
                    if evidence > _best_at(face, faces):
                        faces = {pose: own for pose, own in faces.items() if not pose.overlaps(face)}
                        faces[face] = evidence
                        smallest = max(smallest, face.size * self.smallest_share)
                if len(faces) > max_faces:
                    raise TooLargeError(
                        f"The picture shows more than {max_faces} faces. Crop it, or raise --max-faces."
                    )
            size /= _STEP
        return list(faces)

    def _examined(self, pyramid: Pyramid, hit: Pose) -> tuple[Pose, float]:
        """The hit's tightened pose, and the evidence that it is a face: above 0 for yes."""
        grey, factor = pyramid.with_detail(2 * OUTLINE_SIDE / hit.size)
        pose = hit.scaled(factor)
        if self.aligner is None or self.check is None:
            votes, pose = settled(grey, pose)
            return pose.scaled(1 / factor), math.sqrt(votes) - 3.4
        pose = self.aligner.align(grey, pose)
        score = float(self.check.scores([check_view(grey, pose)])[0])
        if score > _HOPELESS:
            return hit, 0.0
        # The two tests err on different things, so the worse the residual, the more votes it takes.
        evidence = math.sqrt(DETECTOR.confirm(grey, pose)[0]) - max(9 * score - 3.5, 1.5)
        return (self.aligner.align(grey, pose).scaled(1 / factor) if evidence > 0 else hit), evidence


def _best_at(place: Pose, faces: dict[Pose, float]) -> float:
    return max((evidence for face, evidence in faces.items() if face.overlaps(place)), default=0.0)


def check_view(grey: Pixels, pose: Pose) -> Pixels:
    return cut(grey, pose, FACE_FRAME, (OUTLINE_SIDE, OUTLINE_SIDE))


def prominence(pose: Pose, picture: Picture) -> float:
    """Large and central: its size, halved for each quarter of the picture that it lies off the middle."""
    offset = math.hypot(pose.x / picture.width - 0.5, pose.y / picture.height - 0.5)
    return pose.size * math.exp2(-4 * offset)
