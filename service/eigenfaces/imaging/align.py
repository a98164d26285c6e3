"""Tightening a detector's rough pose, by supervised descent (Xiong and De la Torre, 2013).

Known faces are knocked out of place at random, and a linear map learns the way back from what the
frame then shows. It needs no marked eyes: the detector's own errors average out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.core.arrays import Matrix, Pixels
from eigenfaces.imaging.features import OUTLINE_SIDE, outline_features
from eigenfaces.imaging.pose import Frame, Pose, cut

# What each stage looks at, and the errors that it learns to undo (right, down, zoom, turn).
_FRAMES = (Frame.square(1.0), Frame.square(0.7))
_ERRORS = ((0.06, 0.06, 0.08, 0.18), (0.03, 0.03, 0.05, 0.08))
_ROUTE = (0, 1, 1)
_TRIALS = 3000


@dataclass(frozen=True)
class Aligner:
    maps: Matrix  # stages × (features + 1) × 4; the last row of a stage is its constant

    @classmethod
    def fit(cls, faces: Sequence[tuple[Pixels, Pose]]) -> "Aligner":
        mirrored = [
            (np.ascontiguousarray(grey[:, ::-1]), Pose(grey.shape[1] - pose.x, pose.y, pose.size, -pose.tilt))
            for grey, pose in faces
        ]
        return cls(np.array([_fit_stage([*faces, *mirrored], stage) for stage in range(len(_FRAMES))]))

    def align(self, grey: Pixels, pose: Pose) -> Pose:
        for stage in _ROUTE:
            features = outline_features([_view(grey, pose, stage)])[0]
            pose = pose.moved((features @ self.maps[stage, :-1] + self.maps[stage, -1]).tolist())
        return pose


def _view(grey: Pixels, pose: Pose, stage: int) -> Pixels:
    return cut(grey, pose, _FRAMES[stage], (OUTLINE_SIDE, OUTLINE_SIDE))


def _fit_stage(faces: Sequence[tuple[Pixels, Pose]], stage: int) -> Matrix:
    errors = np.random.default_rng(stage).normal(size=(_TRIALS, 4)) * _ERRORS[stage]
    views, ways_back = [], []
    for trial, error in enumerate(errors.tolist()):
        grey, pose = faces[trial % len(faces)]
        knocked = pose.moved(error)
        views.append(_view(grey, knocked, stage))
        ways_back.append(knocked.step_to(pose))
    features = outline_features(views).astype(np.float64)
    mean = features.mean(axis=0)
    features -= mean
    scatter = features.T @ features
    scatter += np.eye(len(scatter)) * np.trace(scatter) / len(scatter)  # ridge regression
    weights = np.linalg.solve(scatter, features.T @ np.array(ways_back))
    return np.vstack([weights, -mean @ weights]).astype(np.float32)
