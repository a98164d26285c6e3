"""The distance past which a face is a stranger's, at a chosen false accept rate."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from eigenfaces.core.arrays import Vector


@dataclass(frozen=True)
class Calibration:
    level: float
    spread: float
    stretch: float = 1.0

    def threshold(
        self,
        others: Vector,
        people: int,
        rate: float,
        faces: int = 1,
        cohesion: float | None = None,
        enrolled: bool = False,
    ) -> float:
        logs = np.log(others + 1e-9)
        level = (4 * self.level + float(logs.sum())) / (4 + len(logs))
        spread = math.sqrt((10 * self.spread**2 + float(np.sum((logs - level) ** 2))) / (10 + len(logs)))
        z = -NormalDist().inv_cdf(rate / people)
        return math.exp(level - self.stretch * (z + 0.1 * (z * z - 1)) * spread)
