"""What the bundled sample teaches about faces in general, for data sets too small to teach it themselves."""

from functools import cache, lru_cache

import numpy as np

from eigenfaces.core.arrays import Indices, Pixels
from eigenfaces.datasets.sample import sample_dataset
from eigenfaces.imaging.features import TEXTURE_SIDE
from eigenfaces.imaging.pose import Frame, cut
from eigenfaces.model.finder import FaceFinder
from eigenfaces.training.survey import Sighting, learn_finder, survey


@cache
def _sightings() -> list[Sighting]:
    dataset = sample_dataset()
    return survey(dataset, FaceFinder(), len(dataset.items))


@cache
def sample_finder() -> FaceFinder:
    return learn_finder(_sightings())


@lru_cache(maxsize=4)
def sample_faces(frame: Frame, side: int = TEXTURE_SIDE) -> tuple[Pixels, Indices]:
    """The sample's faces in that frame, and whose they are."""
    aligner = sample_finder().aligner
    assert aligner is not None
    found = [(sighting.cutout, sighting.label) for sighting in _sightings() if sighting.cutout]
    crops = [cut(grey, aligner.align(grey, pose), frame, (side, side)) for (grey, pose), _ in found]
    return np.array(crops), np.unique([str(label) for _, label in found], return_inverse=True)[1]
