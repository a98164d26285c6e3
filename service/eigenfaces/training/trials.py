"""Rehearsing identification on the training data, with faces and whole people kept out of each fit."""

from dataclasses import dataclass

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix
from eigenfaces.core.neighbours import person_distances
from eigenfaces.training.folds import fold_numbers
from eigenfaces.training.learners import Learner

_FOLDS = 4


@dataclass
class Trial:
    """Distances to the people of one fit, a column each, from faces that it did not see."""

    known: Matrix  # from other faces of those people
    owners: Indices  # the right column for each row of `known`
    strangers: Matrix  # from people left out
    faces: Indices  # how many each person had in the fit


def rehearse(learner: Learner) -> list[Trial]:
    """Each fit leaves out a quarter of the people, and a quarter of the faces of the rest."""
    owners = learner.owners
    face_folds = fold_numbers(owners.tolist(), _FOLDS)
    trials = []
    for fold in range(_FOLDS):
        strange = (owners % _FOLDS == fold) & (owners.max() > 0)
        tested = (face_folds == fold) & ~strange
        fitted = np.flatnonzero(~strange & ~tested)
        if len(fitted) < learner.fewest_faces or len(fitted) == len(owners):
            continue
        matcher = learner.fit(fitted)
        vectors = matcher.transform(learner.features)
        people, columns, counts = np.unique(owners[fitted], return_inverse=True, return_counts=True)
        distances = person_distances(vectors, vectors[fitted], columns, matcher.geometry)
        trials.append(
            Trial(distances[tested], np.searchsorted(people, owners[tested]), distances[strange], counts)
        )
    return trials


def hits(trials: list[Trial]) -> Indices:
    """For each known face that was tested, 1 if its nearest person was the right one."""
    return np.array([hit for trial in trials for hit in trial.known.argmin(axis=1) == trial.owners], int)
