"""Matplotlib's settings, fonts and output. Whatever is drawn here treats text as text."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import matplotlib.style
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text

from eigenfaces.analysis.page.style import COLOURS, INK, MUTED, RULE

DPI = 192  # two pixels to a CSS pixel
_FONT = "DejaVu Sans"  # comes with Matplotlib
_SETTINGS = {
    "text.parse_math": False,  # a label such as $x^2$ is not a formula
    "svg.fonttype": "none",  # the browser sets the text, in whatever script
    "svg.hashsalt": "eigenfaces",  # the same data gives the same drawing
    "font.size": 9.5,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.edgecolor": "#b6bcc8",
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlepad": 10,
    "grid.color": RULE,
    "xtick.color": "#b6bcc8",
    "ytick.color": "#b6bcc8",
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
}


@contextmanager
def drawing() -> Iterator[None]:
    """Our settings in place of the user's own, for as long as figures are made and saved."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # An SVG needs no glyphs of ours, and `to_png` returns the characters that a PNG lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def to_svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def to_png(figure: Figure) -> tuple[bytes, set[str]]:
    """The file, and the characters in it that no installed font could draw."""
    missing: set[str] = set()
    for text in figure.findobj(Text):
        families = {char: _family_with(char) for char in text.get_text() if not char.isascii()}
        missing.update(char for char, family in families.items() if family is None)
        text.set_fontfamily([_FONT, *sorted({family for family in families.values() if family} - {_FONT})])
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI)
    return buffer.getvalue(), missing


@cache
def _family_with(char: str) -> str | None:
    if get_font(findfont(_FONT)).get_char_index(ord(char)):
        return _FONT
    for font in fontManager.ttflist:
        # Matplotlib's Last Resort font claims every character, and draws a box for each.
        regular = font.style == "normal" and font.weight == 400 and not font.name.startswith("Last Resort")
        if regular and get_font(font.fname).get_char_index(ord(char)):
            return font.name
    return None
