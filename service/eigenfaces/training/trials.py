"""Rehearsing identification on the training data, with faces and whole people kept out of each fit."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix
from eigenfaces.core.workers import start_workers
from eigenfaces.training.folds import fold_numbers
from eigenfaces.training.learners import Learner
from eigenfaces.training.lineup import Answer, Lineup

_FOLDS = 4


@dataclass
class Trial:
    """One fit, and what it made of faces that it did not see."""

    fold: int
    lineup: Lineup
    known: list[Answer]  # other faces of the people in the fit
    right: list[bool]  # for each of those
    strangers: list[Answer]  # people left out
    stranger_vectors: Matrix
    stranger_owners: Indices


def rehearse(learner: Learner) -> list[Trial]:
    """Each fit leaves out a quarter of the people, and a quarter of the faces of the rest."""
    owners, labels = learner.owners, learner.owners.astype(str)
    face_folds = fold_numbers(owners.tolist(), _FOLDS)

    def trial(fold: int) -> Trial | None:
        strange = (owners % _FOLDS == fold) & (owners.max() > 0)
        tested = (face_folds == fold) & ~strange
        fitted = np.flatnonzero(~strange & ~tested)
        if not learner.fewest_faces <= len(fitted) < len(owners):
            return None
        matcher = learner.fit(fitted)
        vectors = matcher.transform(learner.features)
        lineup = Lineup(matcher.geometry, labels[fitted].tolist(), vectors[fitted])
        known = lineup.answers(vectors[tested])
        right = [answer.label == label for answer, label in zip(known, labels[tested].tolist(), strict=True)]
        strangers = vectors[strange]
        return Trial(fold, lineup, known, right, lineup.answers(strangers), strangers, owners[strange])

    with start_workers() as workers:
        return list(filter(None, workers.local(partial(trial, fold) for fold in range(_FOLDS))))


def hits(trials: list[Trial]) -> Indices:
    """For each known face that was tested, 1 if its nearest person was the right one."""
    return np.array([right for trial in trials for right in trial.right], int)
