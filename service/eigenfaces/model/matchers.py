"""The spaces in which neighbours are sought."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, cast

import numpy as np

from eigenfaces.core.arrays import Matrix, Vector
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.metric import Shrinkage
from eigenfaces.core.neighbours import Geometry, unit_length
from eigenfaces.core.products import dot_rows
from eigenfaces.imaging.features import Crops, texture_features


class Matcher(ABC):
    """Turns framed faces into vectors: `describe`, which learns nothing, and then `transform`."""

    name: ClassVar[str]
    geometry: ClassVar[Geometry] = "euclidean"

    def embed(self, crops: Crops) -> Matrix:
        return self.transform(self.describe(crops))

    @staticmethod
    def describe(crops: Crops) -> Matrix:
        return cast(Matrix, np.asarray(crops).reshape(len(crops), -1))  # as bytes, a quarter of the size

    @abstractmethod
    def transform(self, features: Matrix) -> Matrix: ...

    def novelty(self, features: Vector) -> float:
        """About 1 for a face like those of training, and more for one from quite another camera."""
        return 1.0

    @abstractmethod
    def arrays(self) -> dict[str, Matrix]:
        """What must be stored besides the face space."""

    @classmethod
    @abstractmethod
    def restore(cls, space: FaceSpace, arrays: Mapping[str, Matrix]) -> "Matcher": ...


@dataclass(frozen=True, eq=False)
class EigenMatcher(Matcher):
    """The textbook method: projections of raw pixels."""

    name = "eigen"
    space: FaceSpace

    def transform(self, features: Matrix) -> Matrix:
        return self.space.project(features)

    def arrays(self) -> dict[str, Matrix]:
        return {}

    @classmethod
    def restore(cls, space: FaceSpace, arrays: Mapping[str, Matrix]) -> Matcher:
        return cls(space)


@dataclass(frozen=True, eq=False)
class FisherMatcher(Matcher):
    """Fisherfaces: linear discriminants of the projections."""

    name = "fisher"
    space: FaceSpace
    directions: Matrix

    def transform(self, features: Matrix) -> Matrix:
        return dot_rows(self.space.project(features), self.directions.T)

    def arrays(self) -> dict[str, Matrix]:
        return {"directions": self.directions}

    @classmethod
    def restore(cls, space: FaceSpace, arrays: Mapping[str, Matrix]) -> Matcher:
        return cls(space, arrays["directions"])


@dataclass(frozen=True, eq=False)
class TextureMatcher(Matcher):
    """Local features, less the ways in which one person's pictures differ."""

    name = "texture"
    geometry = "cosine"
    centre: Vector
    usual_offset: Vector  # one value: the squared distance of a typical training face from the centre
    shrinkage: Shrinkage

    @staticmethod
    def describe(crops: Crops) -> Matrix:
        return texture_features(crops)

    def transform(self, features: Matrix) -> Matrix:
        return unit_length(self.shrinkage.apply(features - self.centre))

    def novelty(self, features: Vector) -> float:
        offset = features - self.centre
        return float(offset @ offset) / (float(self.usual_offset[0]) + 1e-9)

    def arrays(self) -> dict[str, Matrix]:
        return {"centre": self.centre, "usual_offset": self.usual_offset, **vars(self.shrinkage)}

    @classmethod
    def restore(cls, space: FaceSpace, arrays: Mapping[str, Matrix]) -> Matcher:
        return cls(
            arrays["centre"], arrays["usual_offset"], Shrinkage(arrays["directions"], arrays["removed"])
        )


MATCHERS: dict[str, type[Matcher]] = {
    kind.name: kind for kind in (EigenMatcher, FisherMatcher, TextureMatcher)
}
