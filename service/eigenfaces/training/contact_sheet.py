"""The faces that training chose, on one picture, to check by eye."""

import math
from contextlib import suppress
from functools import cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

from eigenfaces.core.rows import evenly_spaced
from eigenfaces.imaging.decode import open_picture
from eigenfaces.imaging.encode import encode_png
from eigenfaces.training.faces import Faces

_TILE, _CAPTION, _GAP = 104, 26, 6
_MOST = 3000
_DOUBT = "#d92d20"
_TEXT_SIZE = 10
# Pillow's own font has little beyond ASCII. It finds these by name where they are installed.
_WIDER_FONTS = ("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "Arial Unicode.ttf")

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def contact_sheet(faces: Faces) -> bytes:
    """A PNG with each face above its file's name. Doubtful ones are framed in red, and never left out."""
    doubtful = {entry.name for entry in faces.doubtful}
    flagged = [row for row, name in enumerate(faces.names) if name in doubtful][:_MOST]
    rows = sorted({*evenly_spaced(len(faces), _MOST).tolist(), *flagged})
    columns = min(len(rows), max(10, 10 * round(math.sqrt(len(rows)) / 10)))
    across, down = _TILE + _GAP, _TILE + _CAPTION + _GAP
    sheet = Image.new("RGB", (columns * across + _GAP, math.ceil(len(rows) / columns) * down + _GAP), "white")
    for place, row in enumerate(rows):
        tile = Image.new("RGB", (_TILE, _TILE + _CAPTION), "white")
        tile.paste(ImageOps.pad(Image.fromarray(faces.pixels[row]), (_TILE, _TILE), color="white"))
        draw, name = ImageDraw.Draw(tile), faces.names[row]
        label = faces.labels[row] if faces.labels else ""
        for line, text in enumerate((label[:18], name.rpartition("/")[2][-18:])):
            caption, font = _legible(text)
            draw.text((_TILE / 2, _TILE + 2 + 11 * line), caption, "black", font, anchor="ma")
        if name in doubtful:
            draw.rectangle((0, 0, _TILE - 1, _TILE - 1), outline=_DOUBT, width=4)
        sheet.paste(tile, (place % columns * across + _GAP, place // columns * down + _GAP))
    return encode_png(open_picture(sheet).pixels("color"))


def _legible(text: str) -> tuple[str, Font]:
    """The text in the font that has most of it. What that lacks is written as its code, not as a box."""
    font = max(_fonts(), key=lambda font: sum(_draws(font, char) for char in text))
    return "".join(char if _draws(font, char) else f"\\u{ord(char):04x}" for char in text), font


@cache
def _fonts() -> list[Font]:
    fonts = [ImageFont.load_default(_TEXT_SIZE)]
    for name in _WIDER_FONTS:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name, _TEXT_SIZE))
    return fonts


@cache
def _draws(font: Font, char: str) -> bool:
    return char.isprintable() and bytes(font.getmask(char)) != bytes(font.getmask("\uffff"))
