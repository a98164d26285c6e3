"""Identification of many faces at once against a fixed set, by exact search, for evaluating."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.arrays import Matrix, Rows, Vector
from eigenfaces.core.neighbours import distances, person_distances, vote
from eigenfaces.core.rows import in_blocks
from eigenfaces.core.thresholds import Calibration
from eigenfaces.model.matchers import Matcher

Rule = Literal["vote", "class-mean"]


class Answer(NamedTuple):
    label: str
    nearest: int  # the nearest face, whoever it belongs to
    person: int
    to_people: Vector


def embed_all(matcher: Matcher, pixels: Rows) -> Matrix:
    return np.concatenate([matcher.embed(block) for block in in_blocks(pixels)])


class Lineup:
    def __init__(
        self, matcher: Matcher, calibration: Calibration | None, labels: list[str], vectors: Matrix
    ) -> None:
        self.matcher, self._calibration, self._vectors = matcher, calibration, vectors
        self._labels = labels
        self._numbers: dict[str, int] = {}
        self._owners = np.array([self._numbers.setdefault(label, len(self._numbers)) for label in labels])
        self.people, self._counts = list(self._numbers), np.bincount(self._owners).tolist()

    def rule(self, neighbors: int, asked: Rule | None) -> Rule:
        """What was asked for, or else what the service does."""
        by_means = self.matcher.geometry == "cosine" and neighbors == 1 and self._calibration is not None
        return asked or ("class-mean" if by_means else "vote")

    def answers(self, probes: Matrix, neighbors: int = 1, rule: Rule | None = None) -> list[Answer]:
        by_means, geometry = self.rule(neighbors, rule) == "class-mean", self.matcher.geometry
        answers = []
        for block in in_blocks(probes):
            nearest = np.argsort(distances(block, self._vectors, geometry), kind="stable")[:, :neighbors]
            to_people = person_distances(block, self._vectors, self._owners, geometry)
            if by_means:
                chosen = (
                    person_distances(block, self._vectors, self._owners, geometry, "class-mean")
                    .argmin(1)
                    .tolist()
                )
            else:
                chosen = [self._numbers[vote([self._labels[face] for face in faces])] for faces in nearest]
            for person, faces, row in zip(chosen, nearest, to_people, strict=True):
                answers.append(Answer(self.people[person], int(faces[0]), person, row))
        return answers

    def accepts(self, answers: list[Answer], rate: float) -> NDArray[np.bool_]:
        """Which answers are near enough to be given."""
        if self._calibration is None:
            return np.ones(len(answers), bool)
        return np.array(
            [
                row[person]
                <= self._calibration.threshold(np.delete(row, person), len(row), rate, self._counts[person])
                for _, _, person, row in answers
            ]
        )
