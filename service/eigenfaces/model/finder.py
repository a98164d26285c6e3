"""Finding the faces in a photo: scan quickly, tighten each pose, then confirm it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from eigenfaces.errors import TooLargeError
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.detect import WINDOW, blank_out, equalised, scan_tilted, stretched
from eigenfaces.imaging.features import OUTLINE_SIDE
from eigenfaces.imaging.pose import Pose
from eigenfaces.imaging.pyramid import Pyramid
from eigenfaces.model.examiner import CLEAR, FAINT, SURE, Examiner, examine_unaided

_STEP, _BACKGROUND_STEP = 1.25, 1.35  # between the face sizes that are tried
_TILT = math.radians(18)

# A scan costs the inverse square of the face size, so it stops at these shares:
_SMALLEST_OF_PICTURE = 1 / 45  # of the long side
_TILTED_OF_PICTURE = 1 / 30
_BACKGROUND = 0.7  # of the smallest face found so far; below it, only upright ones are sought
_TOO_SMALL_TO_KNOW = 40  # pixels: smaller faces are sought only down to a third of the smallest found


class Found(NamedTuple):
    faces: list[Pose]  # the most prominent first
    faint: Pose | None = None  # more prominent still, but a face only if other things speak for it


@dataclass(frozen=True, eq=False)
class FaceFinder:
    examiner: Examiner | None = None
    smallest_share: float = 1 / 4  # of the smallest face found so far, down to which others are sought

    def find(self, picture: Picture, max_faces: int) -> Found:
        short, long = sorted((picture.width, picture.height))
        if short < WINDOW:
            return Found([])
        pyramid, hits = Pyramid(picture), dict[Pose, float]()
        smallest = max(WINDOW, long * _SMALLEST_OF_PICTURE)
        self._search(
            pyramid, hits, 1.2 * short, smallest, max(1.5 * WINDOW, long * _TILTED_OF_PICTURE), max_faces
        )
        # A hard face can fall between the sizes and places tried, and a subject is worth another look.
        smallest = max(smallest, short / 3.5)
        for offset in (1 / 2, 1 / 4, 3 / 4):
            if not _clear(hits):
                largest = 1.2 * short * _STEP**offset
                self._search(pyramid, hits, largest, smallest, smallest, max_faces, shift=2 * offset)
        ranked, clear = sorted(hits, key=lambda pose: -prominence(pose, picture)), _clear(hits)
        faint = [pose for pose in ranked[:1] if pose not in clear and pose.size >= smallest / _STEP]
        return Found([pose for pose in ranked if pose in clear], *faint)

    def _search(
        self,
        pyramid: Pyramid,
        hits: dict[Pose, float],
        size: float,
        smallest: float,
        smallest_tilted: float,
        max_faces: int,
        shift: float = 0,
    ) -> None:
        """From `size` down, keeping in `hits` the best-supported pose at each place, with its evidence."""
        least = 0.0
        while size >= max(smallest, least * self.smallest_share, min(least / 3, _TOO_SMALL_TO_KNOW)):
            grey = pyramid.reduced(WINDOW / size)
            grey = equalised(grey) if shift else stretched(grey)
            for face in (pose for pose, evidence in hits.items() if evidence >= SURE):
                blank_out(grey, face.scaled(WINDOW / size))
            tried: list[Pose] = []
            for tilt in (0, -_TILT, _TILT) if size >= max(smallest_tilted, least * _BACKGROUND) else (0,):
                for hit in (hit.scaled(size / WINDOW) for hit in scan_tilted(grey, tilt, shift)):
                    if _best_at(hit, hits) < SURE and not any(map(hit.repeats, tried)):
                        tried.append(hit)
                        _keep_best(hits, *self._examined(pyramid, hit))
                        if len(hits) > max_faces and len(_clear(hits)) > max_faces:
                            raise TooLargeError(
                                f"The picture shows more faces than the limit of {max_faces}. "
                                "Crop it, or raise --max-faces."
                            )
            least = min((face.size for face in _clear(hits)), default=0.0)
            size /= _STEP if size >= least * _BACKGROUND else _BACKGROUND_STEP

    def _examined(self, pyramid: Pyramid, hit: Pose) -> tuple[Pose, float]:
        """The hit's tightened pose, and the evidence that it is a face."""
        grey, factor = pyramid.with_detail(2 * OUTLINE_SIDE / hit.size)
        examine = self.examiner.examine if self.examiner else examine_unaided
        pose, evidence = examine(grey, hit.scaled(factor))
        # Clutter holds many more tiny things that look like faces than large ones.
        return pose.scaled(1 / factor), evidence - 1.5 * max(1 - hit.size / _TOO_SMALL_TO_KNOW, 0)


def _clear(hits: dict[Pose, float]) -> list[Pose]:
    """Where there is surely one face, there are likely to be others."""
    bar = CLEAR - 0.9 if max(hits.values(), default=FAINT) >= SURE else CLEAR
    return [pose for pose, evidence in hits.items() if evidence >= bar]


def _keep_best(hits: dict[Pose, float], pose: Pose, evidence: float) -> None:
    if evidence > _best_at(pose, hits):
        for rival in list(filter(pose.overlaps, hits)):
            del hits[rival]
        hits[pose] = evidence


def _best_at(place: Pose, faces: dict[Pose, float]) -> float:
    return max((evidence for face, evidence in faces.items() if face.overlaps(place)), default=FAINT)


def prominence(pose: Pose, picture: Picture) -> float:
    """Large and central: its size, halved for each quarter of the picture that it lies off the middle."""
    offset = math.hypot(pose.x / picture.width - 0.5, pose.y / picture.height - 0.5)
    return pose.size * math.exp2(-4 * offset)
