"""Which face of a photo belongs to its label: the one that the label's other photos show too."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from eigenfaces.core.arrays import Matrix, Rows
from eigenfaces.core.neighbours import unit_length
from eigenfaces.core.rows import evenly_spaced
from eigenfaces.datasets.dataset import Skipped
from eigenfaces.model.framing import Framing
from eigenfaces.training.learners import TextureLearner
from eigenfaces.training.options import TrainingOptions

_PROMINENCE_WEIGHT = 0.1  # the likeness that makes up for being less prominent by a factor of e
_CLEAR_LEAD = 0.08
_WITNESSES = 40  # photos of a label that each of its faces is compared with


class Shot(NamedTuple):
    """One picture, whose faces are the rows from `first` on."""

    name: str
    label: str | None
    first: int
    prominences: list[float]

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.prominences))


def choose_subjects(
    shots: list[Shot], pixels: Rows, framing: Framing, options: TrainingOptions
) -> tuple[list[int], list[Skipped]]:
    """The row of each picture's subject, and the pictures where the choice is doubtful."""
    if options.classify or all(shot.label is None or len(shot.prominences) == 1 for shot in shots):
        return [shot.first for shot in shots], []
    some = evenly_spaced(len(pixels), 300)
    matcher = TextureLearner(pixels[some], np.arange(len(some)), framing, options).fit(np.arange(len(some)))
    albums = defaultdict(list)
    for shot in shots:
        albums[shot.label].append(shot)

    chosen, doubtful = {shot.first: shot.first for shot in shots}, []
    for album in albums.values():
        crowded = [shot for shot in album if len(shot.prominences) > 1]
        witnesses = [album[at] for at in evenly_spaced(len(album), _WITNESSES)] if crowded else []
        seen = {shot.first: matcher.embed(pixels[shot.rows]) for shot in witnesses}
        subjects = _subjects(witnesses, seen)
        for shot in crowded:
            others = [vector for first, vector in subjects.items() if first != shot.first]
            scores = _bonus(shot)
            if others:
                scores += matcher.embed(pixels[shot.rows]) @ unit_length(np.sum(others, axis=0))
            best, second = np.argsort(-scores)[:2].tolist()
            chosen[shot.first] = shot.first + best
            if scores[best] - scores[second] < _CLEAR_LEAD:
                reason = f"It shows {len(scores)} faces, and it is not clear which is {shot.label}'s."
                doubtful.append(Skipped(shot.name, f"{reason} If the wrong one was taken, crop the photo."))
    return list(chosen.values()), doubtful


def _subjects(album: list[Shot], seen: dict[int, Matrix]) -> dict[int, Matrix]:
    """A first guess for each photo: the face whose like turns up in most of the others."""
    subjects = {}
    for shot in album:
        own = seen[shot.first]
        likeness = [(own @ seen[other.first].T).max(axis=1) for other in album if other is not shot]
        subjects[shot.first] = own[np.argmax(_bonus(shot) + (np.mean(likeness, axis=0) if likeness else 0))]
    return subjects


def _bonus(shot: Shot) -> Matrix:
    return _PROMINENCE_WEIGHT * np.log(shot.prominences)
