"""The choices that `train`, `evaluate` and `report` share."""

from dataclasses import dataclass
from typing import Literal

from eigenfaces.errors import InvalidInputError


@dataclass(frozen=True)
class TrainingOptions:
    components: int | None = None
    variance: float | None = None
    matcher: Literal["auto", "eigen", "fisher", "texture"] = "auto"
    detect: bool | None = None  # None: decide from the pictures
    false_accept_rate: float = 0.01
    prior: bool = True
    classify: bool = False
    size: tuple[int, int] | None = None  # width, height
    tone: Literal["luma", "mean", "color"] = "luma"
    standardize: bool = False
    center: bool = True

    def __post_init__(self) -> None:
        if self.components is not None and self.variance is not None:
            raise InvalidInputError("Give --components or --variance, not both.")
        if self.components is not None and self.components < 1:
            raise InvalidInputError(f"--components must be at least 1, got {self.components}.")
        if self.variance is not None and not 0 < self.variance <= 1:
            raise InvalidInputError(f"--variance is a share above 0 and up to 1, got {self.variance}.")
        if not 0 < self.false_accept_rate < 1:
            raise InvalidInputError(
                f"--false-accept-rate is a share between 0 and 1, such as 0.01, got {self.false_accept_rate}."
            )
