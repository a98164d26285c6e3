"""Identification of many faces at once against a fixed set, by exact search, for measuring."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.arrays import Matrix, Rows, Vector
from eigenfaces.core.metric import mean_lengths
from eigenfaces.core.neighbours import Geometry, distances, person_distances, vote
from eigenfaces.core.rows import in_blocks
from eigenfaces.core.thresholds import Calibration, Cohort, Suspect
from eigenfaces.model.matchers import Matcher

Rule = Literal["vote", "class-mean"]


class Answer(NamedTuple):
    label: str
    nearest: int  # the nearest face, whoever it belongs to
    person: int
    to_people: Vector

    @property
    def distance(self) -> float:
        return float(self.to_people[self.person])


def embed_all(matcher: Matcher, pixels: Rows) -> Matrix:
    return np.concatenate([matcher.embed(block) for block in in_blocks(pixels)])


class Lineup:
    def __init__(self, geometry: Geometry, labels: list[str], vectors: Matrix) -> None:
        self._geometry, self._labels, self._vectors = geometry, labels, vectors
        self.people: dict[str, int] = {}
        self._owners = np.array([self.people.setdefault(label, len(self.people)) for label in labels])
        self.lengths = (
            mean_lengths(vectors, self._owners) if geometry == "cosine" else np.ones(len(self.people))
        )

    def usual_rule(self, neighbors: int) -> Rule:
        """What the service does."""
        return "class-mean" if self._geometry == "cosine" and neighbors == 1 else "vote"

    def answers(self, probes: Matrix, neighbors: int = 1, rule: Rule | None = None) -> list[Answer]:
        known = self._vectors, self._owners, self._geometry
        names, answers = list(self.people), []
        for block in in_blocks(probes):
            to_faces = distances(block, self._vectors, self._geometry)
            nearest = np.argsort(to_faces, kind="stable")[:, :neighbors]
            to_people = person_distances(block, *known)
            if (rule or self.usual_rule(neighbors)) == "vote":
                labels = [vote([self._labels[face] for face in faces]) for faces in nearest]
            else:
                # By cosine, a person is already the mean of their faces.
                by_cosine = self._geometry == "cosine"
                to_means = to_people if by_cosine else person_distances(block, *known, "class-mean")
                labels = [names[person] for person in to_means.argmin(1)]
            for label, faces, row in zip(labels, nearest, to_people, strict=True):
                answers.append(Answer(label, int(faces[0]), self.people[label], row))
        return answers

    def case(self, answer: Answer) -> tuple[Suspect, Cohort]:
        others = np.arange(len(self.people)) != answer.person
        cohort = Cohort(answer.to_people[others], self.lengths[others], np.zeros(len(others) - 1, bool))
        return Suspect(float(self.lengths[answer.person])), cohort

    def accepts(
        self, answers: list[Answer], calibration: Calibration | None, rate: float
    ) -> NDArray[np.bool_]:
        """Which answers are near enough to be given."""
        if calibration is None:
            return np.ones(len(answers), bool)
        limits = [calibration.threshold(*self.case(answer), len(self.people), rate) for answer in answers]
        return np.array([answer.distance for answer in answers]) <= limits
