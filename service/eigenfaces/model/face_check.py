"""Face or not, by the distance from a face space (Turk and Pentland, 1991).

The space is one of edges. In raw pixels, a blank wall is rebuilt better than any face.
"""

from dataclasses import dataclass

import numpy as np

from eigenfaces.core.arrays import Matrix, Vector
from eigenfaces.core.products import dot_rows
from eigenfaces.imaging.features import Crops, outline_features


@dataclass(frozen=True, eq=False)
class FaceCheck:
    basis: Matrix  # orthonormal rows; not centred, so the first is close to the mean face
    threshold: float

    def scores(self, crops: Crops) -> Vector:
        return self.residuals(outline_features(crops))

    def residuals(self, features: Matrix) -> Vector:
        """What the space leaves unexplained of unit rows: from 0 to 1, which a flat picture gets."""
        explained = dot_rows(features, self.basis)
        residuals: Vector = np.sqrt(np.maximum(1 - np.vecdot(explained, explained), 0))
        return residuals
