"""From a data set to a saved model."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.answers import Expectation
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.metric import albums
from eigenfaces.core.rows import evenly_spaced, in_blocks, select
from eigenfaces.core.thresholds import Calibration
from eigenfaces.core.workers import ONE_BLAS_THREAD, start_workers
from eigenfaces.datasets.dataset import Dataset, Progress
from eigenfaces.datasets.spool import Spool
from eigenfaces.errors import DatasetError
from eigenfaces.model.matchers import EigenMatcher, Matcher
from eigenfaces.model.model import KnownFaces, Model
from eigenfaces.model.storage import check_target
from eigenfaces.training.calibrate import calibrate, expectation
from eigenfaces.training.choice import choose_matcher
from eigenfaces.training.face_check import fit_face_check
from eigenfaces.training.faces import Faces, read_faces
from eigenfaces.training.learners import LEARNERS, fit_space
from eigenfaces.training.options import TrainingOptions
from eigenfaces.training.overlap import fair_options
from eigenfaces.training.prior import sample_faces

_STUDIED = 2000  # faces from which the matcher and the thresholds are learnt; the face space sees them all


@dataclass
class Trained:
    model: Model
    faces: Faces


@dataclass
class Recogniser:
    matcher: Matcher
    calibration: Calibration | None
    expected: Expectation
    notes: list[str]


def train(dataset: Dataset, out: Path, options: TrainingOptions, progress: Progress | None = None) -> Trained:
    check_target(out)
    faces = read_faces(dataset, options, progress)
    return Trained(fit_model(faces, options, progress).save(out), faces)


def fit_model(faces: Faces, options: TrainingOptions, progress: Progress | None = None) -> Model:
    with ONE_BLAS_THREAD:  # so that the number of cores does not change the rounding, and with it the id
        return _fit_model(faces, options, progress)


def _fit_model(faces: Faces, options: TrainingOptions, progress: Progress | None) -> Model:
    report = partial(progress or (lambda *_: None), "Learning")
    report(0, 4)
    studied = _studied(faces)
    options, caveats = fair_options(options, studied)
    space = fit_space(faces.matrix(), options)
    report(1, 4)
    recogniser = fit_recogniser(faces, options, space)
    report(2, 4)
    prior = sample_faces(faces.framing.frame)[0] if options.prior and faces.framing.shows_faces else None
    # A class holds many people, so for a classifier any split of its pictures leaves people out.
    owners = np.arange(len(studied)) if options.classify else studied.owners()
    face_check = fit_face_check(studied.pixels[:], owners, prior)
    report(3, 4)
    known = _known_faces(faces, space, recogniser.matcher)
    report(4, 4)
    return Model(
        space,
        faces.framing,
        face_check,
        recogniser.matcher,
        recogniser.calibration,
        options.false_accept_rate,
        known,
        len(faces),
        recogniser.expected,
        recogniser.notes + caveats,
    )


def fit_recogniser(faces: Faces, options: TrainingOptions, space: FaceSpace) -> Recogniser:
    """The matcher and its thresholds."""
    if options.classify and faces.labels is None:
        raise DatasetError("--classify needs labels: a folder for each class, --label-column or --labels.")
    name = "eigen" if options.classify and options.matcher == "auto" else options.matcher
    if (len(faces) < 2 or not space.components) and name in ("eigen", "fisher"):
        raise DatasetError(f"The {name} matcher needs two different pictures, and there is only one.")
    studied = _studied(faces)
    material = studied.pixels[:], studied.owners(), faces.framing, options
    everyone = np.arange(len(studied))
    if options.classify:
        note = f"Matcher: {name}, as a plain nearest-neighbour classifier that never says 'unknown'."
        return Recogniser(
            LEARNERS[name](*material).fit(everyone, space), None, Expectation(None, None, None), [note]
        )
    learner, trials, notes = choose_matcher(*material)
    matcher = learner.fit(everyone, space)
    calibration, basis = calibrate(learner, matcher, trials)
    if faces.labels is None:
        note = "The pictures have no labels, so nobody can be identified until they are enrolled."
        return Recogniser(matcher, calibration, Expectation(None, None, None), [note])
    rate = options.false_accept_rate
    notes.append(basis)
    if rate < 0.002 and rate * len(studied) < 1:
        notes.append(
            f"So few faces cannot confirm a false accept rate of {rate:g}: its threshold is extrapolated."
        )
    return Recogniser(matcher, calibration, expectation(trials, calibration, rate), notes)


def _studied(faces: Faces) -> Faces:
    """All the faces or, from a large set, some faces each of some people."""
    if len(faces) <= _STUDIED:
        return faces
    everyone = albums(faces.owners())
    each = max(8, _STUDIED // len(everyone))
    people = _STUDIED * len(everyone) // sum(min(len(album), each) for album in everyone)
    chosen = [everyone[person] for person in evenly_spaced(len(everyone), people)]
    return faces.take(np.concatenate([album[evenly_spaced(len(album), each)] for album in chosen]))


def _known_faces(faces: Faces, space: FaceSpace, matcher: Matcher) -> KnownFaces:
    same = isinstance(matcher, EigenMatcher)  # whose vectors are the projections, and are kept once

    def embed(block: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
        return space.project(block.reshape(len(block), -1)), None if same else matcher.embed(block)

    pixels = faces.pixels if faces.labels else select(faces.pixels, np.arange(0))
    # Unit vectors lose nothing that matters in half precision, and there may be very many.
    precision = np.float16 if matcher.geometry == "cosine" else np.float32
    vectors = Spool(matcher.embed(faces.pixels[:1]).shape[1:], precision, memory_bytes=2**26)
    projections = Spool((space.components,), np.float32)
    with start_workers() as workers:
        for projected, embedded in workers.local(partial(embed, block) for block in in_blocks(pixels)):
            projections.extend(projected)
            if embedded is not None:
                vectors.extend(embedded)
    ids = faces.ids if faces.labels else []
    return KnownFaces(ids, faces.labels or [], pixels, projections if same else vectors, projections)
