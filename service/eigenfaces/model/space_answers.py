"""What the face space says of one framed face."""

import math
from collections.abc import Sequence

import numpy as np

from eigenfaces.core.answers import Box, FaceVerdict, Projection, Reconstruction
from eigenfaces.core.arrays import Vector
from eigenfaces.errors import InvalidInputError
from eigenfaces.imaging.encode import encode_png
from eigenfaces.model.framing import FramedFace
from eigenfaces.model.model import Model
from eigenfaces.model.pictures import as_pixels

_BEST_PSNR = 100.0  # stands in for infinity, which JSON lacks


def usable(model: Model, k: int | None) -> int:
    if k is not None and k < 1:
        raise InvalidInputError(f"k must be at least 1, got {k}.")
    return model.space.components if k is None else min(k, model.space.components)


def projection(model: Model, k: int, face: FramedFace, box: Box | None) -> Projection:
    coefficients, residual = model.space.measure(face.pixels.ravel(), k)
    return Projection(k, coefficients.tolist(), residual, box, model.id)


def verdict(model: Model, face: FramedFace, box: Box | None) -> FaceVerdict:
    check = model.face_check
    score = float(check.scores([face.pixels])[0]) if face.score is None else face.score
    coefficients, residual = model.space.measure(face.pixels.ravel())
    distance = math.sqrt(coefficients @ coefficients)
    return FaceVerdict(score <= check.threshold, score, check.threshold, residual, distance, box, model.id)


def reconstruction(model: Model, k: int, face: FramedFace, box: Box | None) -> Reconstruction:
    values = face.pixels.ravel()
    rebuilt = model.space.reconstruct(model.space.project(values, k))
    errors = values - rebuilt
    mse = float(errors @ errors) / len(errors)
    psnr = min(10 * math.log10(255**2 / max(mse, 1e-12)), _BEST_PSNR)
    return Reconstruction(k, _png(model, rebuilt), mse, psnr, _explained(model, k), box, model.id)


def synthesis(model: Model, k: int, coefficients: Sequence[float] | Vector) -> Reconstruction:
    rebuilt = model.space.reconstruct(coefficients)  # which also checks them all
    if k < len(coefficients):
        rebuilt = model.space.reconstruct(coefficients[:k])
    k = min(k, len(coefficients))
    return Reconstruction(k, _png(model, rebuilt), None, None, _explained(model, k), None, model.id)


def _png(model: Model, values: Vector) -> bytes:
    return encode_png(as_pixels(values, model.framing.shape), compress=False)


def _explained(model: Model, k: int) -> float:
    return min(float(np.sum(model.space.explained_variance_ratio[:k])), 1.0)
