"""Doing without the prior on the bundled sample's own pictures: it has seen those that a fit leaves out."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from eigenfaces.core.arrays import Matrix, Pixels
from eigenfaces.core.neighbours import distances, unit_length
from eigenfaces.core.rows import in_blocks
from eigenfaces.datasets.sample import sample_dataset
from eigenfaces.training.faces import Faces
from eigenfaces.training.learners import FEW
from eigenfaces.training.options import TrainingOptions

_SIDE = 16
_SAME = 0.01  # cosine distance: a resized or recompressed copy is nearer, another person's photo far beyond
_SEEN = "Some of these pictures are the bundled sample's, from which training learns about faces in general."


def fair_options(options: TrainingOptions, *sets: Faces | None) -> tuple[TrainingOptions, list[str]]:
    """The options, less the prior if one of the sets holds a picture of the sample, and a note if so."""
    given = [faces for faces in sets if faces and faces.framing.shows_faces]
    if not (options.prior and any(map(_holds_sample, given))):
        return options, []
    if len(np.unique(given[0].owners())) < FEW:  # without it they would mostly be "unknown"
        return options, [f"{_SEEN} That flatters every estimate here. Add --no-prior for fair ones."]
    note = "That would flatter every estimate, so the matcher and face check do without, as with --no-prior."
    return replace(options, prior=False), [f"{_SEEN} {note}"]


def _holds_sample(faces: Faces) -> bool:
    """Compared by their looks, since the same pictures go about in several formats and sizes."""
    return any(
        distances(_outlines(block), _sample_outlines(), "cosine").min() < _SAME
        for block in in_blocks(faces.pixels)
    )


@cache
def _sample_outlines() -> Matrix:
    return _outlines(item.open().pixels() for item in sample_dataset().items)


def _outlines(pictures: Iterable[Pixels]) -> Matrix:
    small = [Image.fromarray(pixels).convert("L").resize((_SIDE, _SIDE)) for pixels in pictures]
    rows = np.array(small, np.float32).reshape(len(small), -1)
    return unit_length(rows - rows.mean(axis=1, keepdims=True))
