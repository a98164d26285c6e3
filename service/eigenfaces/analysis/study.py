"""What every analysis starts from: the faces, their face space, and a split into training and test faces."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix, Pixels
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.rows import in_blocks
from eigenfaces.errors import DatasetError, InvalidInputError
from eigenfaces.model.pictures import as_pixels
from eigenfaces.training.faces import Faces
from eigenfaces.training.folds import stratified_split
from eigenfaces.training.learners import fit_space
from eigenfaces.training.options import TrainingOptions
from eigenfaces.training.overlap import fair_options

SEED = 0
_USUAL_K = 50
USUAL_KS = (1, 2, 5, 10, 25, 50, 100, 200)
_ALBUM = 10  # faces of one label that a sample keeps together
_MAX_COMPONENTS = 1000
_MAX_BASIS_VALUES = 2**28  # a gigabyte


@dataclass(frozen=True)
class Study:
    """Each result is worked out when it is first asked for, and kept.

    `space` describes all of `faces`. Whatever is measured on held-out faces uses `split` and `train_space`.
    """

    faces: Faces
    options: TrainingOptions = TrainingOptions()  # noqa: RUF009 (frozen)
    test: Faces | None = None
    non_faces: Faces | None = None
    strangers: Faces | None = None
    components: tuple[int, ...] = ()
    clusters: int | None = None  # None: the number with the best silhouette
    zones: int = 5
    mask: bool = False
    label_name: str = "label"  # what the labels are, such as the name of their column
    max_faces: int = 2000  # of a larger set, all but the face space is worked out on a sample

    def __post_init__(self) -> None:
        if min(self.components, default=1) < 1:
            raise InvalidInputError(f"--components must be at least 1, got {min(self.components)}.")
        for option, count in (("--clusters", self.clusters), ("--zones", self.zones)):
            if count is not None and count < 2:
                raise InvalidInputError(f"{option} must be at least 2, got {count}.")

    def fit(self, faces: Faces, components: int) -> FaceSpace:
        space = fit_space(faces.matrix(), replace(self.options, components=components, variance=None))
        if space.components == 0:
            raise DatasetError("PCA needs at least two pictures that differ.")
        return space

    @cached_property
    def space(self) -> FaceSpace:
        affordable = min(_MAX_COMPONENTS, _MAX_BASIS_VALUES // self.faces.matrix().shape[1])
        return self.fit(self.faces, max(affordable, 1, self.options.components or 1, *self.components))

    @cached_property
    def k(self) -> int:
        """The number of components, wherever one number is needed."""
        if self.options.variance is not None:
            return components_for(self.space, self.options.variance) or self.space.components
        wanted = max(self.components, default=self.options.components or _USUAL_K)
        return min(wanted, self.space.components)

    def ks(self, space: FaceSpace) -> list[int]:
        """The numbers of components to compare, cut down to those that `space` has."""
        return sorted({min(k, space.components) for k in self.components or (*USUAL_KS, self.k)})

    @cached_property
    def sample(self) -> Faces:
        """`faces`, or as many of them as the slower methods can take."""
        if len(self.faces) <= self.max_faces:
            return self.faces
        return self.faces.take(subsample(self.faces, self.max_faces))

    @cached_property
    def scores(self) -> Matrix:
        """The coefficients of `sample` in `space`, a face a row."""
        return np.vstack([self.space.project(rows) for rows in in_blocks(self.sample.matrix())])

    @cached_property
    def split(self) -> tuple[Faces, Faces]:
        """Training faces and test faces: as given, or a stratified split of `sample`."""
        if self.test is None:
            labels = self.sample.labels if has_repeats(self.sample) else None
            train, held_out = stratified_split(labels, len(self.sample))
            if len(held_out) == 0 or len(train) < 2:
                raise DatasetError("There are too few pictures to hold some out. Give --test DATASET.")
            return self.sample.take(train), self.sample.take(held_out)
        unseen = np.ones(len(self.test), bool)
        unseen[self.repeats] = False
        if self.sample is not self.faces and self.test.labels:
            dropped = set(self.faces.labels or ()) - set(self.sample.labels or ())
            unseen &= [label not in dropped for label in self.test.labels]
        if not unseen.any():
            raise DatasetError("--test has no picture that is both new and usable. Give other pictures.")
        test = self.test if unseen.all() else self.test.take(np.flatnonzero(unseen))
        return self.sample, test if len(test) <= self.max_faces else test.take(
            subsample(test, self.max_faces)
        )

    @cached_property
    def repeats(self) -> list[int]:
        """The test faces that are training pictures too. They would flatter every rate, so are not used."""
        known = set(self.faces.ids)
        return [index for index, each in enumerate(self.test.ids if self.test else ()) if each in known]

    @cached_property
    def train_space(self) -> FaceSpace:
        """A face space that no test face has touched."""
        train, _ = self.split
        return self.space if train is self.faces else self.fit(train, self.space.components)

    @cached_property
    def _fair(self) -> tuple[TrainingOptions, list[str]]:
        return fair_options(self.options, self.sample, self.test, self.strangers)

    @property
    def training(self) -> TrainingOptions:
        """The options for every model: without the prior, where test faces would reach the fit through it."""
        return self._fair[0]

    @property
    def notes(self) -> list[str]:
        return self.faces.notes + self._fair[1]

    @property
    def plain(self) -> TrainingOptions:
        """Options for plain nearest neighbours: the textbook matcher unless another was asked for."""
        matcher = "eigen" if self.options.matcher == "auto" else self.options.matcher
        return replace(self.training, matcher=matcher, components=None, variance=None, classify=True)

    def picture(self, values: Matrix) -> Pixels:
        """A row of pixel values as a picture of the faces' shape."""
        return as_pixels(values, self.faces.pixels.shape[1:])


def components_for(space: FaceSpace, share: float) -> int | None:
    """How many components hold this share of the variance; None where `space` has too few."""
    held = np.cumsum(space.explained_variance_ratio, dtype=np.float64)
    needed = int(np.searchsorted(held, share - 1e-6)) + 1
    return needed if needed <= space.components else None


def subsample(faces: Faces, count: int) -> Indices:
    """At most `count` faces, the same every time.

    Labels keep their proportions. Where that would leave each too few faces to be recognised by,
    fewer labels are kept instead.
    """
    order = np.random.default_rng(SEED).permutation(len(faces))
    if faces.labels is not None and len(faces) > count:
        albums = defaultdict(list)
        for index in order:
            albums[faces.labels[index]].append(index)
        kept = [album[: max(_ALBUM, len(album) * count // len(faces))] for album in albums.values()]
        # The first faces of every label come first when there is room for them, so no small class is lost.
        if len(kept) * _ALBUM <= count:
            kept = [album[:_ALBUM] for album in kept] + [album[_ALBUM:] for album in kept]
        order = np.array([index for album in kept for index in album])
    return np.sort(order[:count])


def mean_face(faces: Faces) -> Matrix:
    """As a row of pixel values. `FaceSpace.mean` is zero under --no-center."""
    total = np.zeros(faces.matrix().shape[1], np.float32)
    for rows in in_blocks(faces.matrix()):
        total += rows.sum(axis=0, dtype=np.float32)
    return total / len(faces)


def has_repeats(faces: Faces) -> bool:
    """Whether some label has two pictures, so that one can be recognised by the other."""
    return faces.labels is not None and len(set(faces.labels)) < len(faces)


def labels_of(faces: Faces, fewest: int = 2) -> list[str]:
    """For what needs labels to tell apart."""
    if faces.labels is None:
        raise DatasetError(
            "The pictures have no labels. Give a folder for each person, --labels, --label-column or "
            "--label-regex."
        )
    if len(set(faces.labels)) < fewest:
        raise DatasetError("All the pictures have one label, so there is nothing to tell apart.")
    return faces.labels
