"""Second opinions on what the detector proposes: where exactly it is, and whether it is a face."""

import math
from dataclasses import dataclass

import numpy as np

from eigenfaces.core.arrays import Pixels, Vector
from eigenfaces.imaging.align import Aligner
from eigenfaces.imaging.detect import DETECTOR, settled
from eigenfaces.imaging.features import OUTLINE_SIDE, texture_features
from eigenfaces.imaging.pose import FACE_FRAME, FACE_SIZE, Pose, cut
from eigenfaces.model.face_check import FaceCheck

# Evidence that something is a face: above FAINT it might be, from CLEAR it is, from SURE nothing rivals it.
FAINT, CLEAR, SURE = 0.0, 1.9, 3.0
_UNMISTAKABLE, _HOPELESS = 0.6, 0.86  # residuals that need no votes, and that no votes make up for
_ODD_TEXTURE = 1.6  # the squared distance from the mean face's texture at which animals begin


@dataclass(frozen=True, eq=False)
class Examiner:
    aligner: Aligner
    check: FaceCheck
    mean_texture: Vector

    def examine(self, grey: Pixels, pose: Pose) -> tuple[Pose, float]:
        """The tightened pose and its evidence. Each test is dearer than the last, and made only in doubt."""
        pose = self.aligner.align(grey, pose)
        score = float(self.check.scores([cut(grey, pose, FACE_FRAME, (OUTLINE_SIDE, OUTLINE_SIDE))])[0])
        if score > _HOPELESS:
            return pose, FAINT
        evidence = SURE
        if score > _UNMISTAKABLE:
            # The two err on different things, so the worse the residual, the more votes it takes.
            evidence = math.sqrt(DETECTOR.confirm(grey, pose)[0]) - (9 * score - 4.5)
        if evidence <= FAINT:
            return pose, FAINT
        pose = self.aligner.align(grey, pose)
        if evidence < SURE and pose.size > OUTLINE_SIDE * 1.5:  # a smaller face has little texture
            offset = texture_features([cut(grey, pose, FACE_FRAME, FACE_SIZE)])[0] - self.mean_texture
            evidence += float(np.clip(2.5 * (_ODD_TEXTURE - offset @ offset), -1.2, 0.8))
        return pose, evidence


def examine_unaided(grey: Pixels, pose: Pose) -> tuple[Pose, float]:
    """By the detector's votes alone. An Examiner is learnt from the faces found so."""
    votes, pose = settled(grey, pose)
    return pose, math.sqrt(votes) - 2
