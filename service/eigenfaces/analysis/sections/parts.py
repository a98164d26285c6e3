"""What the sections share: how one is put together, and a few turns of phrase."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

from eigenfaces.analysis.attributes import attributes_of
from eigenfaces.analysis.page.blocks import Block, Colouring, Heading, LeftOut, Tile
from eigenfaces.analysis.page.style import shortened, thumbnail
from eigenfaces.analysis.study import Study
from eigenfaces.core.arrays import Indices, Pixels
from eigenfaces.core.text import plural
from eigenfaces.errors import DatasetError
from eigenfaces.training.evaluate import Result
from eigenfaces.training.faces import Faces

Blocks: TypeAlias = Iterator[Block]
Writer: TypeAlias = Callable[[Study], Blocks]


def attempt(blocks: Iterable[Block], heading: str = "") -> list[Block]:
    """The blocks, or one line on why the data cannot support them."""
    start = [Heading(heading)] if heading else []
    try:
        return [*start, *blocks]
    except DatasetError as error:
        return [*start, LeftOut(str(error))]


def tile(pixels: Pixels, caption: str = "") -> Tile:
    return Tile(thumbnail(pixels), caption)


def caption_of(faces: Faces, index: int) -> str:
    return shortened(faces.names[index], 16) if faces.labels is None else shortened(faces.labels[index], 40)


def points_of(study: Study, chosen: Indices) -> tuple[list[Tile], list[Colouring]]:
    """What a scatter plot needs besides positions."""
    shown = study.sample.take(chosen)
    colourings = [
        Colouring(each.name, each.groups, each.members.tolist(), ordered=each.numbers is not None)
        for each in attributes_of(shown, study.label_name)
    ]
    tiles = [Tile(thumbnail(shown.pixels[index], 200), name) for index, name in enumerate(shown.names)]
    return tiles, colourings or [Colouring("pictures", ["all"], [0] * len(shown))]


def listed(items: Sequence[object]) -> str:
    words = [str(item) for item in items]
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"


def sampled(used: int, total: int, what: str = "pictures") -> str:
    return "" if used >= total else f" This uses a sample of {used:,} of the {total:,} {what}."


def setting(result: Result) -> str:
    return "the texture matcher" if result.matcher == "texture" else plural(result.components, "component")
