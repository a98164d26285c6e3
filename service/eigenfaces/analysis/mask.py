"""The same study on the middle of each picture alone, and on what surrounds it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenfaces.analysis.study import Study
from eigenfaces.core.rows import in_blocks
from eigenfaces.training.faces import Faces

WIDTH, HEIGHT = 0.68, 0.72  # of the oval, as shares of the picture's
_CENTRE_HEIGHT = 0.56  # a little below the middle, since hair takes the top of a portrait


def central_oval(height: int, width: int) -> NDArray[np.bool_]:
    y, x = (np.arange(height)[:, None] + 0.5) / height, (np.arange(width) + 0.5) / width
    inside: NDArray[np.bool_] = np.hypot((x - 0.5) / WIDTH, (y - _CENTRE_HEIGHT) / HEIGHT) <= 0.5
    return inside


def varying_pixels(faces: Faces) -> NDArray[np.bool_]:
    first = faces.pixels[0]
    varies = np.zeros(first.shape, bool)
    for block in in_blocks(faces.pixels):
        varies |= (block != first).any(axis=0)
    return varies


def masked(study: Study, keep: NDArray[np.bool_]) -> Study:
    """Pixels outside `keep` are black in every face, so they count in no component and no distance."""

    def hide(faces: Faces) -> Faces:
        pixels = faces.pixels[:]
        return replace(faces, pixels=pixels * (keep if pixels.ndim == 3 else keep[..., None]))

    test = None if study.test is None else hide(study.split[1])
    # The options are settled first: under a mask, the sample's pictures would not be recognised.
    return replace(
        study,
        faces=hide(study.sample),
        options=study.training,
        test=test,
        non_faces=None,
        strangers=None,
        mask=False,
    )
