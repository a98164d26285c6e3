"""Colours, marks, sizes and text rules that the page and the PNG files share."""

import unicodedata

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgba_array
from PIL import Image

from eigenfaces.analysis.page.blocks import Colouring, Sheet
from eigenfaces.core.arrays import Pixels

INK = "#1d2433"
MUTED = "#5b6475"
RULE = "#e3e6ec"
# The first five stay apart for colour-blind readers.
COLOURS = (
    "#2563c9",
    "#e8701a",
    "#12917a",
    "#c7378a",
    "#d9b000",
    "#7a4fd0",
    "#4db5e8",
    "#8c5a35",
    "#82b82e",
    "#30384a",
)
SHAPES = ("o", "s", "^", "D", "v", "P", "X")  # Matplotlib's names; scatter.js draws the same ones
OTHERS = ("#b6bcc8", "o")

# In CSS pixels: the inside of a card, a row's heading, and a tile.
_COLUMN = 960
_HEADING = 130
_TALLEST = 156


def marks(colouring: Colouring) -> list[tuple[str, str]]:
    """A colour and a shape for each group, as far as they can be told apart. The rest get OTHERS."""
    count = len(colouring.groups)
    if colouring.ordered:
        return [(to_hex(colormaps["viridis"](shade)), "o") for shade in np.linspace(0, 0.9, count)]
    return [(colour, shape) for shape in SHAPES for colour in COLOURS][:count]


def distinct_colours(count: int) -> Pixels:
    """One RGB colour a row."""
    few = count <= len(COLOURS)
    colours = (
        to_rgba_array(list(COLOURS[:count])) if few else colormaps["turbo"](np.linspace(0.05, 0.95, count))
    )
    return np.array(colours[:, :3] * 255, np.uint8)


def fitted(pixels: Pixels, width: float, height: float) -> tuple[int, int]:
    """The largest size with the picture's shape that fits in the box."""
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    return max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))


def layout(sheet: Sheet) -> tuple[int, int, int]:
    """Tiles to a row, and a tile's width and height in CSS pixels."""
    pixels = sheet.strips[0].tiles[0].pixels
    wideness = max(1.0, pixels.shape[1] / pixels.shape[0])
    across = len(sheet.columns) or max(1, round(sheet.across / wideness**0.5))
    room = _COLUMN - _HEADING * any(strip.heading for strip in sheet.strips)
    return across, *fitted(pixels, room / across - sheet.gap, _TALLEST)


def thumbnail(pixels: Pixels, side: int = 320) -> Pixels:
    """The picture with no more pixels than a sharp screen would show of it."""
    image = Image.fromarray(pixels)
    image.thumbnail((side, side))
    return np.asarray(image)


def drawable(text: str) -> str:
    """File names and attributes may hold control characters or stray bytes, which XML and UTF-8 cannot."""
    return "".join(
        "\ufffd"
        if char != "\n" and (unicodedata.category(char) in ("Cc", "Cs") or char in "\ufffe\uffff")
        else char
        for char in text
    )


def shortened(text: str, length: int) -> str:
    """Users' text made fit for a figure. Cut in the middle, since names that start alike end differently."""
    text = drawable(text)
    if len(text) <= length:
        return text
    tail = length // 2 + 1 if "." in text[-5:] else length // 3  # a file's number comes before its extension
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
