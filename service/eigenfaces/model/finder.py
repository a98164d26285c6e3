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
        faces: list[Pose] = []
        while size >= smallest:
            grey = pyramid.reduced(WINDOW / size)
            grey = equalised(grey) if shift else stretched(grey)
            tilts = (0, -_TILT, _TILT) if size >= _TILTED_REACH * smallest else (0,)
            refused: list[Pose] = []
            for hit in (
                hit.scaled(size / WINDOW) for tilt in tilts for hit in scan_tilted(grey, tilt, shift)
            ):
                if any(map(hit.overlaps, faces)) or any(map(hit.repeats, refused)):
                    continue
                face = self._confirmed(pyramid, hit)
                if face is None or any(map(face.overlaps, faces)):
                    refused.append(hit)
                    continue
                faces.append(face)
                smallest = max(smallest, face.size * self.smallest_share)
                if len(faces) > max_faces:
                    raise TooLargeError(
                        f"The picture shows more than {max_faces} faces. Crop it, or raise --max-faces."
                    )
            size /= _STEP
        return faces

    def _confirmed(self, pyramid: Pyramid, hit: Pose) -> Pose | None:
        grey, factor = pyramid.with_detail(2 * OUTLINE_SIDE / hit.size)
        pose = hit.scaled(factor)
        if self.aligner is None or self.check is None:
            votes, pose = settled(grey, pose)
            return pose.scaled(1 / factor) if votes >= 15 else None
        pose = self.aligner.align(grey, pose)
        score = float(self.check.scores([check_view(grey, pose)])[0])
        # The two tests err on different things, so the worse the residual, the more votes it takes.
        needed = max(3, 9 + 70 * (score - 0.7))
        if score > 0.88 or DETECTOR.confirm(grey, pose)[0] < needed:
            return None
        return self.aligner.align(grey, pose).scaled(1 / factor)


def check_view(grey: Pixels, pose: Pose) -> Pixels:
    return cut(grey, pose, FACE_FRAME, (OUTLINE_SIDE, OUTLINE_SIDE))


def prominence(pose: Pose, picture: Picture) -> float:
    """Large and central: its size, halved for each quarter of the picture that it lies off the middle."""
    offset = math.hypot(pose.x / picture.width - 0.5, pose.y / picture.height - 0.5)
    return pose.size * math.exp2(-4 * offset)
