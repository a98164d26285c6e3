"""A first look at a data set: photos or ready crops, of what size, and where the faces sit in them."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from eigenfaces.core.arrays import Pixels
from eigenfaces.core.rows import evenly_spaced
from eigenfaces.core.workers import ONE_BLAS_THREAD
from eigenfaces.datasets.dataset import Dataset, Item, Progress
from eigenfaces.datasets.reading import read_each
from eigenfaces.imaging.align import Aligner
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.features import texture_features
from eigenfaces.imaging.pose import FACE_FRAME, FACE_SIZE, Frame, Pose, Size, cut
from eigenfaces.imaging.surroundings import surroundings
from eigenfaces.model.examiner import Examiner
from eigenfaces.model.finder import FaceFinder
from eigenfaces.training.face_check import face_space_of

_CROP_SHARE = 0.4  # a face that covers this much of its picture makes it a ready crop
_LARGEST_CROP = 640  # pixels a side: anything larger that is all face is a selfie


@dataclass
class Sighting:
    """One picture's size and its most prominent face: as found, and cut out with room to spare."""

    label: str | None
    size: Size
    pose: Pose | None = None
    cutout: tuple[Pixels, Pose] | None = None


def survey(
    dataset: Dataset, finder: FaceFinder, most: int, progress: Progress | None = None
) -> list[Sighting]:
    finder = replace(finder, smallest_share=0.6)

    def look(item: Item, picture: Picture) -> Sighting:
        size = picture.width, picture.height
        faces = finder.find(picture, dataset.limits.max_faces).faces
        if not faces:
            return Sighting(item.label, size)
        return Sighting(item.label, size, faces[0], surroundings(picture, faces[0], "luma"))

    some = replace(dataset, items=[dataset.items[at] for at in evenly_spaced(len(dataset.items), most)])
    return [sighting for _, sighting in read_each(some, look, [], progress, "Looking at the pictures")]


def learn_finder(sightings: list[Sighting]) -> FaceFinder:
    """A finder that has learnt from the bare detector's finds. Too few of them would only mislead it."""
    cutouts = [sighting.cutout for sighting in sightings if sighting.cutout]
    if len(cutouts) < 20:
        return FaceFinder()
    with ONE_BLAS_THREAD:  # for the same rounding on any number of cores
        aligner = Aligner.fit(cutouts)
    crops = [cut(grey, aligner.align(grey, pose), FACE_FRAME, FACE_SIZE) for grey, pose in cutouts]
    return FaceFinder(Examiner(aligner, face_space_of(crops), texture_features(crops[::2]).mean(axis=0)))


def shows_faces(sightings: list[Sighting]) -> bool:
    return sum(sighting.pose is not None for sighting in sightings) >= 0.3 * len(sightings)


def are_photos(sightings: list[Sighting]) -> bool:
    if not shows_faces(sightings):
        return False
    shares = [seen.pose.size**2 / (seen.size[0] * seen.size[1]) for seen in sightings if seen.pose]
    long_side = np.median([max(sighting.size) for sighting in sightings])
    return bool(np.quantile(shares, 0.15) < _CROP_SHARE or long_side > _LARGEST_CROP)


def usual_size(sightings: list[Sighting]) -> Size:
    """The size that most pictures have, or else their middle size, at most 128 pixels a side."""
    size, count = Counter(sighting.size for sighting in sightings).most_common(1)[0]
    if 2 * count > len(sightings):
        return size
    middle = np.median([sighting.size for sighting in sightings], axis=0)
    width, height = np.maximum(middle * min(1, 128 / middle.max()), 1).round().astype(int).tolist()
    return width, height


def usual_frame(sightings: list[Sighting]) -> Frame:
    """The frame that would cut, from a photo, a crop like these."""
    frames = [
        np.array([-seen.pose.x, -seen.pose.y, *seen.size]) / seen.pose.size for seen in sightings if seen.pose
    ]
    return Frame(*np.median(frames, axis=0).round(4).tolist())
