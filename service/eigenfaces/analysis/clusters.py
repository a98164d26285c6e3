"""k-means of faces in face space, and of pixels across faces."""

import math
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

from eigenfaces.analysis.study import SEED, Study
from eigenfaces.core.arrays import Indices, Matrix
from eigenfaces.core.neighbours import distances
from eigenfaces.core.rows import evenly_spaced
from eigenfaces.errors import DatasetError

_MIN_FACES = 6
_USUAL_COUNTS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20)
_ZONE_FACES = 400
_ZONE_PIXELS = 20_000


@dataclass(frozen=True)
class Clustering:
    members: list[Indices]  # of each cluster, the largest first; in each, the most typical face first
    unexplained: float  # the share of the variance left within the clusters
    silhouette: float


@dataclass(frozen=True)
class Clusters:
    tried: dict[int, Clustering]
    count: int

    @property
    def chosen(self) -> Clustering:
        return self.tried[self.count]


def cluster_faces(scores: Matrix, count: int | None = None) -> Clusters:
    """Tries a range of counts. Without `count`, the one with the best silhouette is chosen."""
    distinct = len(np.unique(scores, axis=0))
    if distinct < _MIN_FACES:
        raise DatasetError(f"Clustering needs {_MIN_FACES} different pictures, and there are {distinct}.")
    counts = {usual for usual in _USUAL_COUNTS if usual <= distinct // 2}
    if count is not None:
        count = min(count, distinct - 1)
        counts |= {count, min(math.ceil(count * 1.25), distinct - 1)}
    tried = {each: k_means(scores, each) for each in sorted(counts)}
    return Clusters(tried, count or max(tried, key=lambda each: tried[each].silhouette))


def k_means(scores: Matrix, count: int) -> Clustering:
    fitted = _fit(scores, count)
    to_centre = distances(scores, fitted.cluster_centers_, "euclidean").min(axis=1)
    typical_first = np.argsort(to_centre, kind="stable")
    members = [typical_first[fitted.labels_[typical_first] == each] for each in np.unique(fitted.labels_)]
    total = float(np.sum((scores - scores.mean(axis=0)) ** 2))
    silhouette = float(silhouette_score(scores, fitted.labels_))
    return Clustering(sorted(members, key=len, reverse=True), float(fitted.inertia_) / total, silhouette)


@dataclass(frozen=True)
class Zones:
    of_pixel: Indices  # height × width, thinned by `stride`; zone 0 is the darkest
    stride: int
    faces: int  # that each pixel was compared across
    brightness: list[float]  # of each zone
    deviation: list[float]  # of its pixels from face to face


def cluster_pixels(study: Study) -> Zones:
    """A pixel is described by its value in each face, so the pixels of a zone vary together."""
    height, width = study.sample.pixels.shape[1:3]
    stride = math.ceil(math.sqrt(height * width / _ZONE_PIXELS))
    chosen = evenly_spaced(len(study.sample), _ZONE_FACES)
    faces = np.stack([study.sample.pixels[index][::stride, ::stride] for index in chosen], axis=2)
    pixels = faces.reshape(faces.shape[0] * faces.shape[1], len(chosen), -1).astype(np.float32)
    distinct = len({pixel.tobytes() for pixel in pixels})
    if distinct < 2:
        raise DatasetError("Every pixel is like every other, so there are no zones.")
    found = _fit(pixels.reshape(len(pixels), -1), min(study.zones, distinct)).labels_
    darkest_first = sorted(np.unique(found), key=lambda zone: pixels[found == zone].mean())
    zones = [found == zone for zone in darkest_first]
    return Zones(
        np.argmax(zones, axis=0).reshape(faces.shape[:2]),
        stride,
        len(chosen),
        [float(pixels[zone].mean()) for zone in zones],
        [float(pixels[zone].std(axis=1).mean()) for zone in zones],
    )


def _fit(points: Matrix, count: int) -> KMeans:
    # One thread: the sums then come in one order, and the same data gives the same clusters.
    with threadpool_limits(1):
        return KMeans(count, n_init=4, random_state=SEED).fit(points)
