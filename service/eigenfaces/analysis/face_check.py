"""Faces against non-faces, and known people against strangers."""

from dataclasses import dataclass, replace

import numpy as np

from eigenfaces.analysis.recognition import having, labelled_split
from eigenfaces.analysis.study import SEED, Study, labels_of, subsample
from eigenfaces.analysis.variation import residuals
from eigenfaces.core.arrays import Matrix, Vector
from eigenfaces.core.rows import in_blocks
from eigenfaces.errors import DatasetError
from eigenfaces.model.model import Model
from eigenfaces.training.evaluate import TradeOff, trade_off
from eigenfaces.training.faces import Faces
from eigenfaces.training.fit import fit_model
from eigenfaces.training.folds import stratified_folds

PASS_RATE = 0.99  # of faces, under the textbook threshold
_MIN_FACES = 20
_MIN_PEOPLE = 8


@dataclass(frozen=True)
class Measures:
    """Of one set of pictures."""

    residuals: Matrix  # pictures × ks
    to_mean: Matrix  # pictures × ks: within the face space, so the length of the first k coefficients
    scores: Vector  # of the product's own face check


@dataclass(frozen=True)
class FaceCheck:
    ks: list[int]
    residual_thresholds: Vector  # one a k, from the training faces alone
    score_threshold: float
    faces: Measures  # the test faces
    non_faces: Measures
    pictures: Faces  # the non-faces


def check_faces(study: Study) -> FaceCheck:
    if study.non_faces is None and len(study.sample) < _MIN_FACES:
        raise DatasetError(f"A threshold needs {_MIN_FACES} pictures, and there are {len(study.sample)}.")
    (train, test), space = study.split, study.train_space
    others = patterns(train) if study.non_faces is None else study.non_faces
    if len(others) == 0:
        raise DatasetError("No usable picture is left in --non-faces.")
    others = others.take(subsample(others, study.max_faces))
    ks = (
        study.ks(space)
        if study.components
        else sorted({min(k, space.components) for k in (1, 5, 25, study.k)})
    )
    # The face check is the same whatever the matcher, so the cheapest will do.
    check = fit_model(train, replace(study.training, matcher="eigen")).face_check

    def measure(faces: Faces) -> Measures:
        coefficients = np.vstack([space.project(rows, ks[-1]) for rows in in_blocks(faces.matrix())])
        return Measures(
            residuals(space, faces, ks),
            np.stack([np.linalg.norm(coefficients[:, :k], axis=1) for k in ks], axis=1),
            np.concatenate([check.scores(pixels) for pixels in in_blocks(faces.pixels)]),
        )

    return FaceCheck(
        ks, _thresholds(study, train, ks), check.threshold, measure(test), measure(others), others
    )


def _thresholds(study: Study, train: Faces, ks: list[int]) -> Vector:
    """From training faces that are left out in turn: a face in the fit is rebuilt far too well."""
    found = []
    for kept, left_out in stratified_folds([""] * len(train)):
        space = study.fit(train.take(kept), max(ks))
        found.append(residuals(space, train.take(left_out), [min(k, space.components) for k in ks]))
    thresholds: Vector = np.quantile(np.vstack(found), PASS_RATE, axis=0, method="higher")
    return thresholds


def patterns(like: Faces) -> Faces:
    """Stand-ins for non-faces, shaped like the given faces."""
    shape = like.pixels.shape[1:]
    y, x = np.meshgrid(*(np.linspace(0, 1, side, dtype=np.float32) for side in shape[:2]), indexing="ij")
    random = np.random.default_rng(SEED)
    shades = {
        "flat grey": np.full_like(x, 0.5),
        "white": np.ones_like(x),
        "gradient across": x,
        "gradient down": y,
        "stripes": 0.5 + 0.4 * np.sin(x * 25),
        "rings": 0.5 + 0.4 * np.cos(np.hypot(x - 0.5, y - 0.5) * 30),
        "chessboard": 0.2 + 0.6 * ((np.floor(x * 5.99) + np.floor(y * 5.99)) % 2),
        "noise": random.random(x.shape, np.float32),
    }
    pixels = (np.stack(list(shades.values())) * 255).astype(np.uint8)
    if len(shape) == 3:
        pixels = np.repeat(pixels[..., None], shape[2], axis=3)
    return replace(like, pixels=pixels, names=list(shades), ids=list(shades), labels=None, attributes={})


@dataclass(frozen=True)
class OpenSet:
    model: Model
    curve: TradeOff
    known: int  # test pictures
    strangers: int
    people_left_out: int  # to play the strangers; 0 where real ones were given


def names_against_strangers(study: Study) -> OpenSet:
    if study.options.classify:
        raise DatasetError("With --classify the labels are classes, and nobody is a stranger.")
    train, test = labelled_split(study, fewest_labels=1)
    strangers, outsiders = study.strangers, set()
    if strangers is None:
        people = list(dict.fromkeys(labels_of(train, fewest=1)))
        if len(people) < _MIN_PEOPLE:
            raise DatasetError(
                f"Sparing some people as strangers needs {_MIN_PEOPLE}, not {len(people)}. Give --strangers."
            )
        outsiders = set(people[3::4])
        strangers = having(study.sample, outsiders)
        train, test = (having(faces, set(people) - outsiders) for faces in (train, test))
    if len(strangers) == 0 or len(test) == 0:
        raise DatasetError("It needs both test faces and strangers' faces, and one of the two has none.")
    model = fit_model(train, study.training)
    return OpenSet(
        model, trade_off(model, test, strangers), len(test) + len(test.missed), len(strangers), len(outsiders)
    )
