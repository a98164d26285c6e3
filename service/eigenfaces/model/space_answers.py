"""What the face space says of framed faces."""

import math
from collections.abc import Sequence

import numpy as np

from eigenfaces.core.answers import Box, FaceVerdict, Projection, Reconstruction
from eigenfaces.core.arrays import Pixels, Vector
from eigenfaces.errors import InvalidInputError
from eigenfaces.imaging.encode import encode_png
from eigenfaces.model.framing import FramedFace
from eigenfaces.model.model import Model
from eigenfaces.model.pictures import as_pixels

Subject = tuple[FramedFace, Box | None]  # without a box, it is a whole picture in which no face was found

_BEST_PSNR = 100.0  # stands in for infinity, which JSON lacks


def usable(model: Model, k: int | None) -> int:
    if k is not None and k < 1:
        raise InvalidInputError(f"k must be at least 1, got {k}.")
    return model.space.components if k is None else min(k, model.space.components)


def projections(model: Model, k: int, subjects: list[Subject]) -> list[Projection]:
    measured = model.space.measure(_matrix(subjects), k)
    return [
        Projection(k, coefficients.tolist(), residual, box, model.id)
        for (_, box), (coefficients, residual) in zip(subjects, measured, strict=True)
    ]


def verdicts(model: Model, subjects: list[Subject]) -> list[FaceVerdict]:
    check, answers = model.face_check, []
    for (face, box), (coefficients, residual) in zip(
        subjects, model.space.measure(_matrix(subjects)), strict=True
    ):
        score = float(check.scores([face.pixels])[0]) if face.score is None else face.score
        distance = math.sqrt(coefficients @ coefficients)
        answers.append(
            FaceVerdict(score <= check.threshold, score, check.threshold, residual, distance, box, model.id)
        )
    return answers


def reconstructions(model: Model, k: int, subjects: list[Subject]) -> list[Reconstruction]:
    explained, answers = _explained(model, k), []
    for (face, box), (coefficients, residual) in zip(
        subjects, model.space.measure(_matrix(subjects), k), strict=True
    ):
        mse = residual**2 / face.pixels.size
        psnr = min(10 * math.log10(255**2 / max(mse, 1e-12)), _BEST_PSNR)
        image = _png(model, model.space.reconstruct(coefficients))
        answers.append(Reconstruction(k, image, mse, psnr, explained, box, model.id))
    return answers


def synthesis(model: Model, k: int, coefficients: Sequence[float] | Vector) -> Reconstruction:
    rebuilt = model.space.reconstruct(coefficients)  # which also checks them all
    if k < len(coefficients):
        rebuilt = model.space.reconstruct(coefficients[:k])
    k = min(k, len(coefficients))
    return Reconstruction(k, _png(model, rebuilt), None, None, _explained(model, k), None, model.id)


def _matrix(subjects: list[Subject]) -> Pixels:
    return np.array([face.pixels.ravel() for face, _ in subjects])


def _png(model: Model, values: Vector) -> bytes:
    return encode_png(as_pixels(values, model.framing.shape), compress=False)


def _explained(model: Model, k: int) -> float:
    return min(float(np.sum(model.space.explained_variance_ratio[:k])), 1.0)
