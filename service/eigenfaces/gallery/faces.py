"""The faces that a gallery is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from eigenfaces.core.arrays import Matrix, Vector
from eigenfaces.core.neighbours import Geometry

# From a stored crop and its placement to the current model's vector. Called from several threads at once.
Embed: TypeAlias = Callable[[bytes, str], Vector]


@dataclass
class TrainingFaces:
    """The labelled faces that a model holds. They are never copied into the store."""

    model_id: str
    geometry: Geometry
    ids: Sequence[str]  # digests of the picture files, so the same under every model
    labels: Sequence[str]
    vectors: Matrix
    picture: Callable[[int], bytes]  # a row's face, as PNG
    page_out: Callable[[], None] = lambda: None  # gives back the memory of the vectors read so far


@dataclass
class NewFace:
    """A face to enrol. The crop is generous, so that a later model can frame it in its own way."""

    label: str
    digest: str  # of the same kind as the training ids
    crop: bytes  # PNG
    placement: str  # where the face is in the crop; only `Embed` reads it
    vector: Vector
