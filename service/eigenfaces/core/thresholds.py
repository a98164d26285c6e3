"""The distance past which a face is a stranger's, for a chosen false accept rate.

A stranger's likeness to a known person has some level and spread. Training estimates both, and each
face asked about corrects them by its likeness to everyone else in the gallery. A name is given when
the face stands out from that by more than a stranger's best match would, among so many people.
benchmarks/calibration.py fits the constants, and checks them on data that it leaves out.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.arrays import Vector
from eigenfaces.core.neighbours import Geometry

# The estimates from training count as much as this many people in the gallery.
LEVEL_WEIGHT, SPREAD_WEIGHT = 2.0, 8.0
SKEW = 0.08  # look-alikes are more common than a normal distribution has it
AVERAGING = 0.75  # the spread falls with this power of the length of a person's mean vector

# The more alike one person's pictures are, the more alike strangers from that camera look too.
# Both are straight lines in the cohesion: the mean cosine between two faces of one person.
LEVEL_LINE, SPREAD_LINE = (0.025, 0.255), (0.035, 0.118)
STUDIO_COHESION = 0.52  # assumed where it cannot be measured; it holds the rate on official portraits
_COHESION_RANGE = (0.15, 0.55)
_LEAST_ASSUMED = 0.24


class Cohort(NamedTuple):
    """The other people in the gallery."""

    distances: Vector  # from the face asked about
    lengths: Vector  # of their mean vectors
    enrolled: NDArray[np.bool_]


NOBODY = Cohort(np.empty(0), np.empty(0), np.empty(0, bool))


class Suspect(NamedTuple):
    """The person whose name would be given."""

    length: float = 1.0  # of their mean vector
    faces: int = 1
    enrolled: bool = False


def household(cohesion: float) -> tuple[float, float]:
    """The level and spread to expect of strangers where there are too few people to measure them."""
    cohesion = min(max(cohesion, _COHESION_RANGE[0]), _COHESION_RANGE[1])
    return LEVEL_LINE[0] + LEVEL_LINE[1] * cohesion, SPREAD_LINE[0] + SPREAD_LINE[1] * cohesion


def likeness(distances: Any, lengths: Any, geometry: Geometry) -> Any:
    """On a scale where strangers are near normal, however many faces a person has."""
    return (1 - distances) * lengths if geometry == "cosine" else -np.log(distances + 1e-6)


@lru_cache(maxsize=64)
def deviations(rate: float, people: int) -> float:
    """By how many spreads a stranger's best match among `people` stands out, with that probability."""
    each = -math.expm1(math.log1p(-rate) / people)
    z = -NormalDist().inv_cdf(min(max(each, 1e-300), 1 - 1e-9))
    return z + SKEW * (max(z, 0) ** 2 - 1)


@dataclass(frozen=True)
class Calibration:
    geometry: Geometry
    level: float
    spread: float
    least_spread: float = 0.0
    stretch: float = 1.0  # how much further than `deviations` the people left out of training reached
    cohesion: float | None = None  # of the training faces; None where the household rule does not apply

    def threshold(
        self, suspect: Suspect, cohort: Cohort, people: int, rate: float, novelty: float = 1.0
    ) -> float:
        """The largest distance at which to give the suspect's name, when `people` could have been named.

        `novelty` is above 1 for a face that is further from the training faces than they are themselves.
        """
        level, spread = self.strangers(cohort.distances, cohort.lengths)
        scale = suspect.length**AVERAGING
        bar = level + self.stretch * spread * scale * deviations(rate, people)
        if self.cohesion is None:
            # These scores are not comparable enough between people for the cohort to loosen the bar much.
            bar = max(bar, self.level + self.spread * scale * deviations(rate, min(people, 4)))
        if suspect.enrolled:
            # They may come from another camera than the rest, and then any face from it stands out.
            own = self._as_household(suspect, novelty)
            bar = max(bar, own.level + own.spread * scale * deviations(rate, 1))
            if peers := int(cohort.enrolled.sum()):
                level, spread = own.strangers(
                    cohort.distances[cohort.enrolled], cohort.lengths[cohort.enrolled]
                )
                among = 1 + (people - 1) * peers // len(cohort.enrolled)
                bar = max(bar, level + spread * scale * deviations(rate, among))
        if self.geometry == "cosine":
            return max(1 - bar / suspect.length, 1e-3)  # the very same picture always matches
        return math.exp(-bar)

    def strangers(self, distances: Vector, lengths: Vector) -> tuple[float, float]:
        """The level and spread for one face, given how far it is from the cohort."""
        count = len(distances)
        if not count:
            return self.level, self.spread
        scores = likeness(distances, lengths, self.geometry)
        total = float(scores.sum())
        offsets = (scores - total / count) * lengths**-AVERAGING
        variance = (SPREAD_WEIGHT * self.spread**2 + float(offsets @ offsets)) / (SPREAD_WEIGHT + count - 1)
        level = (LEVEL_WEIGHT * self.level + total) / (LEVEL_WEIGHT + count)
        return level, max(math.sqrt(variance), self.least_spread)

    def _as_household(self, suspect: Suspect, novelty: float) -> "Calibration":
        if self.cohesion is None:
            return self
        foreign = min(max((novelty - 1.1) / 0.2, 0.0), 1.0)
        assumed = max(self.cohesion, _LEAST_ASSUMED)
        assumed += foreign * max(STUDIO_COHESION - assumed, 0)
        # The squared length of a mean of unit vectors gives their mean cosine. Two faces say little.
        pairs = suspect.faces - 1
        cohesion = (suspect.faces * suspect.length**2 - 1 + 0.5 * assumed) / (pairs + 0.5)
        level, spread = household(cohesion)
        # The household rule is for faces that the metric was fitted to, and strangers are nearer to those.
        return Calibration("cosine", level * (0.7 + 0.5 * foreign), spread)


def search_geometry(calibration: Calibration | None) -> Geometry:
    """A classifier has no calibration, and goes by the nearest face whatever its matcher."""
    return calibration.geometry if calibration else "euclidean"
