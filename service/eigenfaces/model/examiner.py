"""Second opinions on what the detector proposes: where exactly it is, and whether it is a face."""

import math
from dataclasses import dataclass
from functools import cache, partial

from eigenfaces.core.arrays import Pixels, Vector
from eigenfaces.imaging.align import Aligner
from eigenfaces.imaging.detect import DETECTOR, settled
from eigenfaces.imaging.features import OUTLINE_SIDE, texture_features
from eigenfaces.imaging.pose import FACE_FRAME, FACE_SIZE, Pose, cut
from eigenfaces.model.face_check import FaceCheck

# Evidence that something is a face: above FAINT it might be, from CLEAR it is, from SURE nothing rivals it.
FAINT, CLEAR, SURE = 0.0, 1.9, 3.0
_UNMISTAKABLE, LIKELY, _HOPELESS = 0.6, 0.69, 0.86  # residuals of the face check
_USUAL_TEXTURE, _ODD_TEXTURE = 1.48, 1.6  # most faces are within the first; animals begin at the second


@dataclass(frozen=True, eq=False)
class Examiner:
    aligner: Aligner
    check: FaceCheck
    mean_texture: Vector

    def glance(self, grey: Pixels, pose: Pose) -> tuple[Pose, float]:
        """The tightened pose, and the face check's residual there."""
        pose = self.aligner.align(grey, pose)
        return pose, float(self.check.scores([cut(grey, pose, FACE_FRAME, (OUTLINE_SIDE, OUTLINE_SIDE))])[0])

    def examine(self, grey: Pixels, pose: Pose) -> tuple[Pose, float]:
        """The tightened pose and its evidence. Each test is dearer than the last, and made only in doubt."""
        pose, score = self.glance(grey, pose)
        if score > _HOPELESS:
            return pose, FAINT
        tighter = self.aligner.align(grey, pose)
        oddness = cache(partial(self._oddness, grey, tighter))
        if score <= _UNMISTAKABLE or (score <= LIKELY and oddness() <= _USUAL_TEXTURE):
            return tighter, SURE
        # These err on different things, so the worse the residual, the more votes it takes.
        evidence = math.sqrt(DETECTOR.confirm(grey, pose)[0]) - (9 * score - 4.5)
        if FAINT < evidence < SURE:
            evidence += min(max(2.5 * (_ODD_TEXTURE - oddness()), -1.2), 0.8)
        return tighter, evidence

    def _oddness(self, grey: Pixels, pose: Pose) -> float:
        """The squared distance from the mean face's texture."""
        if pose.size < 1.5 * OUTLINE_SIDE:
            return _ODD_TEXTURE  # too small to tell, so neither for nor against
        offset = texture_features([cut(grey, pose, FACE_FRAME, FACE_SIZE)])[0] - self.mean_texture
        return float(offset @ offset)


def examine_unaided(grey: Pixels, pose: Pose) -> tuple[Pose, float]:
    """By the detector's votes alone. An Examiner is learnt from the faces found so."""
    votes, pose = settled(grey, pose)
    return pose, math.sqrt(votes) - 2
