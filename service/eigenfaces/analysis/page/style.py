"""Colours, marks, sizes and text rules that the page and the PNG files share."""

import unicodedata

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from PIL import Image

from eigenfaces.analysis.page.blocks import Colouring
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

TILE_AREA = 92 * 112  # in CSS pixels, whatever the pictures' shape
_MAX_TILE_SIDE = 220
_SHARPNESS = 2  # thumbnail pixels to a CSS pixel


def marks(colouring: Colouring) -> list[tuple[str, str]]:
    """A colour and a shape for each group, as far as they can be told apart. The rest get OTHERS."""
    count = len(colouring.groups)
    if colouring.ordered:
        return [(to_hex(colormaps["viridis"](shade)), "o") for shade in np.linspace(0, 0.9, count)]
    return [(colour, shape) for shape in SHAPES for colour in COLOURS][:count]


def tile_size(pixels: Pixels) -> tuple[float, float]:
    """The width and height at which a picture of this shape is shown."""
    height, width = pixels.shape[:2]
    scale = min((TILE_AREA / (width * height)) ** 0.5, _MAX_TILE_SIDE / max(width, height))
    return max(width * scale, 1), max(height * scale, 1)


def thumbnail(pixels: Pixels, zoom: float = 1.0) -> Pixels:
    """The picture with no more pixels than a sharp screen can show of it."""
    width, height = tile_size(pixels)
    image = Image.fromarray(pixels)
    image.thumbnail((width * zoom * _SHARPNESS, height * zoom * _SHARPNESS))
    return np.asarray(image)


def printable(text: str) -> str:
    """File names and attributes may hold control characters or stray bytes, which XML and UTF-8 cannot."""
    return "".join(
        "\ufffd"
        if char != "\n" and (unicodedata.category(char) in ("Cc", "Cs") or char in "\ufffe\uffff")
        else char
        for char in text
    )


def shortened(text: str, length: int) -> str:
    """Users' text made fit for a figure. Cut in the middle, since names that start alike end differently."""
    text = printable(text)
    if len(text) <= length:
        return text
    tail = (length - 1) // 3
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
