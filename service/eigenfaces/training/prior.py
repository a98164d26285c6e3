"""What the bundled sample teaches about faces in general, for data sets too small to teach it themselves."""

from functools import cache, lru_cache

import numpy as np

from eigenfaces.core.arrays import Indices, Pixels
from eigenfaces.datasets.dataset import Item
from eigenfaces.datasets.reading import read_each
from eigenfaces.datasets.sample import sample_dataset
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.detect import settled
from eigenfaces.imaging.pose import FACE_SIZE, Frame, Pose, cut
from eigenfaces.model.finder import FaceFinder
from eigenfaces.training.survey import Sighting, learn_finder

_USUAL_POSE = Pose(46, 62, 88)  # near enough, in every picture of the sample, that no scan is needed


@cache
def _sightings() -> list[Sighting]:
    def look(item: Item, picture: Picture) -> Sighting:
        grey = picture.pixels()
        votes, pose = settled(grey, _USUAL_POSE)
        return Sighting(
            item.label, (picture.width, picture.height), pose, (grey, pose) if votes > 9 else None
        )

    return [sighting for _, sighting in read_each(sample_dataset(), look, [])]


@cache
def sample_finder() -> FaceFinder:
    return learn_finder(_sightings())


@lru_cache(maxsize=4)
def sample_faces(frame: Frame) -> tuple[Pixels, Indices]:
    """The sample's faces in that frame, and whose they are."""
    examiner = sample_finder().examiner
    assert examiner is not None
    found = [(sighting.cutout, sighting.label) for sighting in _sightings() if sighting.cutout]
    crops = [cut(grey, examiner.aligner.align(grey, pose), frame, FACE_SIZE) for (grey, pose), _ in found]
    return np.array(crops), np.unique([str(label) for _, label in found], return_inverse=True)[1]
