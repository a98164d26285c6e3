"""How each matcher is fitted. A learner describes the faces once, and then fits to any subset of them."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import ClassVar

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix, Pixels, Rows
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.metric import Shrinkage, cohesion, fisher_directions, person_means
from eigenfaces.imaging.augment import retaken
from eigenfaces.imaging.features import texture_features
from eigenfaces.imaging.pose import Frame
from eigenfaces.model.framing import Framing
from eigenfaces.model.matchers import EigenMatcher, FisherMatcher, Matcher, TextureMatcher
from eigenfaces.training.options import TrainingOptions
from eigenfaces.training.prior import sample_faces

CROWD = 16  # people enough to describe faces in general, and strangers, without outside help
FEW = 6  # with fewer people than this, leaving some out measures nothing
_RETAKES = 400


def fit_space(matrix: Rows, options: TrainingOptions) -> FaceSpace:
    return FaceSpace.fit(
        matrix,
        options.components,
        variance=options.variance,
        center=options.center,
        standardize=options.standardize,
    )


class Learner(ABC):
    kind: ClassVar[type[Matcher]]
    fewest_faces: ClassVar[int] = 2

    def __init__(self, crops: Pixels, owners: Indices, framing: Framing, options: TrainingOptions) -> None:
        self.features = self.kind.describe(crops)
        self.owners = owners
        self.options = options

    @abstractmethod
    def fit(self, rows: Indices, space: FaceSpace | None = None) -> Matcher:
        """A matcher that has seen only those faces. `space` is the face space to build on, if made."""


class EigenLearner(Learner):
    kind = EigenMatcher

    def fit(self, rows: Indices, space: FaceSpace | None = None) -> Matcher:
        return EigenMatcher(space or fit_space(self.features[rows], self.options))


class FisherLearner(Learner):
    kind = FisherMatcher

    def fit(self, rows: Indices, space: FaceSpace | None = None) -> Matcher:
        space = space or fit_space(self.features[rows], self.options)
        return FisherMatcher(space, fisher_directions(space.project(self.features[rows]), self.owners[rows]))


class TextureLearner(Learner):
    kind = TextureMatcher
    fewest_faces = 1

    def __init__(self, crops: Pixels, owners: Indices, framing: Framing, options: TrainingOptions) -> None:
        super().__init__(crops, owners, framing, options)
        self.prior = _sample_lesson(framing.frame) if options.prior and framing.shows_faces else None
        # A few people's mean is mostly themselves, and taking it away would take away their likeness.
        self._own_centre = len(np.unique(owners)) >= (CROWD if self.prior else FEW)
        # Each face is retaken once, or several times if it has to teach what the sample would have.
        count = min(len(crops), _RETAKES) if self.prior else min(20 * len(crops), 2 * _RETAKES)
        self._retaken = np.arange(count) * len(crops) // count
        self._retakes = _retakes(crops, self.features, self._retaken)

    def fit(self, rows: Indices, space: FaceSpace | None = None) -> Matcher:
        return self._fit(rows, self.owners[rows])

    def cohesion(self) -> float | None:
        """How alike one person's faces are, to a matcher that was not told whose they are."""
        everyone = np.arange(len(self.owners))
        return cohesion(self._fit(everyone, everyone).transform(self.features), self.owners)

    def _fit(self, rows: Indices, owners: Indices) -> Matcher:
        features = self.features[rows]
        within = features - person_means(features, owners)
        differences = [within[within.any(axis=1)], self._retakes[np.isin(self._retaken, rows)]]
        centre = np.zeros_like(features[0])
        if self.prior:
            centre = self.prior[0]
            differences.append(self.prior[1])
        if self._own_centre:
            centre = features.mean(axis=0)
        usual = np.median(np.sum((features - centre) ** 2, axis=1), keepdims=True)
        return TextureMatcher(centre, usual, Shrinkage.fit(np.vstack(differences)))


def _retakes(crops: Pixels, features: Matrix, rows: Indices) -> Matrix:
    """How the features move when a picture is taken again. Made-up differences count half."""
    return 0.5 * (texture_features(retaken(crops, rows)) - features[rows])


@lru_cache(maxsize=2)
def _sample_lesson(frame: Frame) -> tuple[Matrix, Matrix]:
    """The sample's mean features, and differences between its pictures of one person."""
    crops, owners = sample_faces(frame)
    features = texture_features(crops)
    within = features - person_means(features, owners)
    return features.mean(axis=0), np.vstack([within, _retakes(crops, features, np.arange(len(crops)))])


LEARNERS: dict[str, type[Learner]] = {
    learner.kind.name: learner for learner in (EigenLearner, FisherLearner, TextureLearner)
}
