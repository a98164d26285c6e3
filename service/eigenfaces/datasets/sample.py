"""The bundled sample: the ORL Database of Faces, 40 people with 10 pictures each."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from eigenfaces.datasets.dataset import Dataset
from eigenfaces.datasets.find import find_pictures
from eigenfaces.errors import NotFoundError

CREDIT = (
    "The ORL Database of Faces: Olivetti Research Laboratory (later AT&T Laboratories Cambridge); "
    'F. Samaria and A. Harter, "Parameterisation of a stochastic model for human face identification", '
    "2nd IEEE Workshop on Applications of Computer Vision, 1994."
)
_ZIP = Path(__file__).with_name("orl") / "orl-faces.zip"


def sample_dataset(pictures: Iterable[int] = range(1, 11)) -> Dataset:
    """The given pictures, numbered 1 to 10, of the people s1 to s40."""
    wanted = tuple(f"/{picture}.png" for picture in pictures)
    return Dataset(
        "the ORL sample", [item for item in find_pictures(_ZIP).items if item.name.endswith(wanted)]
    )


def sample_picture(person: int, picture: int) -> bytes:
    """One picture as PNG."""
    if not (1 <= person <= 40 and 1 <= picture <= 10):
        raise NotFoundError(f"The sample has people 1–40 and pictures 1–10, not s{person}/{picture}.")
    with zipfile.ZipFile(_ZIP) as archive:
        return archive.read(f"s{person}/{picture}.png")
