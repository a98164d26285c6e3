"""Whether a data set holds the bundled sample's pictures, which training otherwise learns from as a prior."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from eigenfaces.core.arrays import Matrix, Pixels
from eigenfaces.core.neighbours import distances, unit_length
from eigenfaces.datasets.sample import sample_dataset
from eigenfaces.training.faces import Faces

_SIDE = 16
_SAME = 0.01  # cosine distance: a resized or recompressed copy is nearer, another person's photo far beyond


def holds_sample(faces: Faces) -> bool:
    """Compared by their looks, since the same pictures go about in several formats and sizes."""
    sample = _outlines(item.open().pixels() for item in sample_dataset().items)
    ours = _outlines(faces.pixels[index] for index in range(len(faces)))
    return bool(distances(ours, sample, "cosine").min() < _SAME)


def _outlines(pictures: Iterable[Pixels]) -> Matrix:
    small = [Image.fromarray(pixels).convert("L").resize((_SIDE, _SIDE)) for pixels in pictures]
    rows = np.array(small, np.float32).reshape(len(small), -1)
    return unit_length(rows - rows.mean(axis=1, keepdims=True))
