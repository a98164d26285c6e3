"""A report as plain data. Each block is described once; the page and the assets both draw from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from eigenfaces.core.arrays import Matrix, Pixels


class Share(float):
    """A number from 0 to 1 that the page shows as a percentage. A CSV file keeps the number."""


Cell: TypeAlias = str | int | float | None


@dataclass(frozen=True)
class Table:
    name: str  # of its file among the assets
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    folded: bool = False  # shut until the reader opens it, as a long table always is


@dataclass(frozen=True)
class Series:
    name: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "points", "area", "ring"] = "line"


@dataclass(frozen=True)
class Guide:
    """A dashed line across a plot, at `x` or at `y`."""

    name: str
    x: float | None = None
    y: float | None = None


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    guides: Sequence[Guide] = ()
    x_scale: Literal["linear", "count", "log", "rare-share"] = "linear"
    y_scale: Literal["linear", "from-zero", "share", "log-share"] = "linear"
    y_top: float | None = None  # for plots that are to be compared


@dataclass(frozen=True)
class Bars:
    title: str
    value_label: str
    names: Sequence[str]
    values: Sequence[float]
    shares: bool = False
    intervals: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True)
class Heatmap:
    title: str
    x_label: str
    y_label: str
    columns: Sequence[str]
    rows: Sequence[str]
    values: Matrix
    kind: Literal["confusion", "correlation"]


Panel: TypeAlias = Plot | Bars | Heatmap


@dataclass(frozen=True)
class Chart:
    name: str
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Tile:
    pixels: Pixels  # a thumbnail
    caption: str = ""


@dataclass(frozen=True)
class Strip:
    heading: str
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Sheet:
    """Rows of pictures. With `columns` they line up under those headings; without, a long row wraps."""

    name: str
    title: str
    strips: Sequence[Strip]
    columns: Sequence[str] = ()
    across: int = 8  # portraits that fill a row; fewer do if the pictures are wide
    gap: int = 4  # CSS pixels between them
    folded: bool = False


@dataclass(frozen=True)
class Colouring:
    name: str
    groups: Sequence[str]  # in the legend's order
    members: Sequence[int]  # each face's place in `groups`
    ordered: bool = False  # the groups are ranges of a number


@dataclass(frozen=True)
class View:
    title: str
    x: str  # keys of Scatter.axes
    y: str


@dataclass(frozen=True)
class Scatter:
    """Faces as points. On the page the reader picks the colouring, and sees the face under the pointer."""

    name: str
    faces: Sequence[Tile]
    axes: Mapping[str, Sequence[float]]
    views: Sequence[View]
    colourings: Sequence[Colouring]
    free_axes: bool = False  # the axes have units, and the reader may choose among them


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class LeftOut:
    """One line in place of what the data cannot support."""

    reason: str


Block: TypeAlias = str | Heading | LeftOut | Table | Chart | Sheet | Scatter


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    @property
    def left_out(self) -> bool:
        return all(isinstance(block, Heading | LeftOut) for block in self.blocks)


@dataclass(frozen=True)
class Report:
    title: str
    facts: Sequence[tuple[str, str]]  # a figure, and what it counts
    cover: Sequence[Tile]
    sections: Sequence[Section]

    def omissions(self) -> list[tuple[str, str]]:
        """Each section or part that was left out, and why."""
        found = []
        for section in self.sections:
            part = section.title
            for block in section.blocks:
                if isinstance(block, Heading):
                    part = block.text
                elif isinstance(block, LeftOut):
                    found.append((part, block.reason))
        return found
