"""What the components look like, and how well a number of them rebuilds a face."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.analysis.study import USUAL_KS, Study, mean_face
from eigenfaces.core.arrays import Matrix, Pixels, Vector
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.rows import in_blocks
from eigenfaces.training.faces import Faces


def travel(study: Study, index: int, steps: Sequence[float]) -> list[Pixels]:
    """The mean face, moved along one eigenface by each number of standard deviations."""
    space = study.space
    stride = space.basis[index] * study.scores[:, index].std()
    if space.scale is not None:
        stride *= space.scale
    mean = space.mean if study.options.center else mean_face(study.faces)
    return [study.picture(mean + step * stride) for step in steps]


@dataclass(frozen=True)
class Centring:
    centred: FaceSpace
    uncentred: FaceSpace
    cosine: float  # between the first uncentred component and the mean face


def compare_centring(study: Study, components: int = 6) -> Centring:
    """Always on raw pixels: standardised but uncentred, those that hardly vary would swamp the rest."""
    centred, uncentred = (
        FaceSpace.fit(study.faces.matrix(), components, center=center) for center in (True, False)
    )
    cosine = uncentred.basis[0] @ centred.mean / np.linalg.norm(centred.mean)
    return Centring(centred, uncentred, min(1.0, abs(float(cosine))))


def rebuilt(study: Study, face: Pixels, ks: Sequence[int]) -> list[Pixels]:
    """One face from its first k coefficients in the training faces' space, for each k."""
    coefficients = study.train_space.project(face.reshape(-1), max(ks))
    return [study.picture(study.train_space.reconstruct(coefficients[:k])) for k in ks]


def residuals(space: FaceSpace, faces: Faces, ks: Sequence[int]) -> Matrix:
    """Faces × ks: the length of what k components leave unexplained, in 0–255 units."""
    return np.vstack(
        [np.stack([space.residual(rows, k) for k in ks], 1) for rows in in_blocks(faces.matrix())]
    )


@dataclass(frozen=True)
class ErrorCurves:
    """Root-mean-square error of a pixel, in 0–255 units, at each k."""

    ks: list[int]
    train: Vector
    test: Vector


def error_curves(study: Study) -> ErrorCurves:
    space = study.train_space
    ks = sorted({*study.ks(space), *(k for k in USUAL_KS if k < space.components), space.components})
    train, test = (
        np.sqrt(np.mean(residuals(space, faces, ks) ** 2, axis=0) / len(space.mean)) for faces in study.split
    )
    return ErrorCurves(ks, train, test)
