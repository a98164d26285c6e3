"""Fitting the face check, and setting its threshold on people whom the fit did not see."""

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix, Pixels
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.imaging.augment import retaken
from eigenfaces.imaging.features import Crops, outline_features
from eigenfaces.model.face_check import FaceCheck

_COMPONENTS = 30
_FOLDS = 4
_ENOUGH = 100  # with fewer faces and no sample, made-up copies fill out the space
# However alike the training faces are, other cameras' faces score up to the first figure. However
# varied they are, objects and scenes begin at the second.
_LOWEST, _HIGHEST = 0.69, 0.86


def face_space_of(crops: Crops) -> FaceCheck:
    """A check for its scores alone."""
    return _fit(_both_ways(crops))


def fit_face_check(crops: Pixels, owners: Indices, prior: Pixels | None) -> FaceCheck:
    people = len(np.unique(owners))
    if prior is None and len(crops) < _ENOUGH:
        rows = np.arange(_ENOUGH) % len(crops)
        features = _both_ways([*crops, *retaken(crops, rows, slip=2)])
        owners = np.concatenate([owners, owners[rows]])
    else:
        features = _both_ways(crops)
    real = np.tile(np.arange(len(owners)) < len(crops), 2)
    always = features[:0] if prior is None else _both_ways(prior)
    folds = np.tile(owners % _FOLDS, 2)
    unseen = [
        _fit(np.vstack([always, features[folds != fold]])).residuals(features[real & (folds == fold)])
        for fold in np.unique(folds)
        if len(always) or np.any(folds != fold)
    ]
    threshold = _HIGHEST
    if unseen:
        # With few people, the next one is more likely to lie beyond them all.
        usual = max(float(np.quantile(np.concatenate(unseen), 0.975)), _LOWEST)
        margin = 0.01 + 0.05 / people**0.5 + (0.2 / people**1.5 if prior is None else 0)
        threshold = min(usual + margin, _HIGHEST)
    return FaceCheck(_fit(np.vstack([always, features])).basis, round(threshold, 4))


def _both_ways(crops: Crops) -> Matrix:
    return outline_features([*crops, *(np.ascontiguousarray(crop[:, ::-1]) for crop in crops)])


def _fit(features: Matrix) -> FaceCheck:
    return FaceCheck(FaceSpace.fit(features, _COMPONENTS, center=False).basis, 1.0)
