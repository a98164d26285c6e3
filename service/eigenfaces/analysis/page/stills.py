"""Sheets and scatter plots as still figures; the page has live ones. Call inside `canvas.drawing()`."""

import math
import re

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image, ImageOps

from eigenfaces.analysis.page.blocks import Colouring, Scatter, Sheet
from eigenfaces.analysis.page.canvas import DPI
from eigenfaces.analysis.page.style import MUTED, OTHERS, RULE, layout, marks, shortened

# A sheet is laid out in the PNG's own pixels, two to a CSS pixel.
_SCALE = DPI // 96
_GAP = 14
_LINE = 30
_LETTER = 13  # the width of a caption's average letter


def draw_sheet(sheet: Sheet) -> Figure:
    tiles = [tile for strip in sheet.strips for tile in strip.tiles]
    across, width, height = layout(sheet)
    width, height, step = _SCALE * width, _SCALE * height, _SCALE * (width + sheet.gap)
    headings = [[shortened(line, 30) for line in strip.heading.splitlines()] for strip in sheet.strips]
    left = 2 * _GAP + (_LETTER + 2) * max((len(line) for lines in headings for line in lines), default=0)
    top = 2 * _LINE + _GAP
    texts = [(left + place * step + width / 2, top, name) for place, name in enumerate(sheet.columns)]
    top += _GAP + _LINE * max((name.count("\n") + 1 for name in sheet.columns), default=0)
    corners, middles = [], []
    for strip in sheet.strips:
        middles.append(top + height / 2)
        captions = [_wrapped(tile.caption, max(6, step // _LETTER)) for tile in strip.tiles]
        lines = max(len(caption.splitlines()) for caption in captions)
        for place, caption in enumerate(captions):
            x, y = left + place % across * step, top + place // across * (height + _GAP + lines * _LINE)
            corners.append((x, y))
            texts.append((x + width / 2, y + height + 6, caption))
        top += math.ceil(len(strip.tiles) / across) * (height + _GAP + lines * _LINE)
    right = max(max(x for x, _ in corners) + step, 17 * len(sheet.title)) + _GAP
    bottom = top + _GAP

    figure = Figure(figsize=(right / DPI, bottom / DPI), dpi=DPI)
    for tile, (x, y) in zip(tiles, corners, strict=True):
        framed = ImageOps.expand(Image.fromarray(tile.pixels).convert("RGB").resize((width, height)), 1, RULE)
        figure.figimage(np.asarray(framed), x, bottom - y - height)

    def at(x: float, y: float) -> tuple[float, float]:
        return x / right, 1 - y / bottom

    figure.text(*at(_GAP, _GAP), sheet.title, va="top", weight="bold", size=10.5)
    for lines_of_heading, middle in zip(headings, middles, strict=True):
        figure.text(*at(left - _GAP, middle), "\n".join(lines_of_heading), ha="right", va="center", size=8.5)
    for centre, line_top, text in texts:
        figure.text(*at(centre, line_top), text, ha="center", va="top", size=8, color=MUTED)
    return figure


def _wrapped(caption: str, width: int) -> str:
    """Breaks at spaces and after underscores, and shortens a word that is still too long."""
    lines = []
    for line in caption.splitlines():
        lines.append("")
        for word in re.split(r"(?<=[ _])", line):
            if lines[-1] and len(lines[-1] + word.rstrip()) > width:
                lines.append("")
            lines[-1] += word
    return "\n".join(shortened(line.strip(), width) for line in lines)


def draw_scatter(scatter: Scatter, colouring: Colouring) -> Figure:
    styles = marks(colouring)
    names = [shortened(name, 24) for name in colouring.groups[: len(styles)]]
    members = np.minimum(colouring.members, len(styles))
    if len(colouring.groups) > len(styles):
        styles, names = [*styles, OTHERS], [*names, "others"]
    across = min(3, len(scatter.views))
    down = math.ceil(len(scatter.views) / across)
    legend_rows = math.ceil(len(names) / (55 * across // (max(map(len, names)) + 7)))
    legend_columns, legend_height = math.ceil(len(names) / legend_rows), 0.3 + 0.21 * legend_rows
    figure = Figure(figsize=(4 * across, 3.7 * down + legend_height), layout="constrained")
    for place, view in enumerate(scatter.views, 1):
        axes = figure.add_subplot(down, across, place)
        x, y = np.asarray(scatter.axes[view.x]), np.asarray(scatter.axes[view.y])
        for group, (colour, shape) in reversed(list(enumerate(styles))):
            chosen = members == group
            axes.plot(x[chosen], y[chosen], shape, color=colour, markersize=5, markeredgewidth=0, alpha=0.85)
        axes.set_title(view.title)
        if scatter.free_axes:
            axes.set(xlabel=view.x, ylabel=view.y)
            axes.locator_params(nbins=5)
            axes.grid(True)
        else:
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set_visible(True)
    if len(names) > 1:
        handles = [Line2D([], [], color=colour, marker=shape, linestyle="") for colour, shape in styles]
        title = shortened(colouring.name, 40)
        figure.legend(
            handles, names, loc="outside lower center", ncols=legend_columns, title=title, handlelength=1
        )
    return figure
