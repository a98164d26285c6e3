"""Draws plots, bars and heat maps. Call inside `canvas.drawing()`."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from eigenfaces.analysis.page.blocks import Bars, Heatmap, Panel, Plot
from eigenfaces.analysis.page.style import COLOURS, INK, MUTED, RULE, shortened

_WIDE = 10.0  # inches: the page's full column
_NAME_LENGTH = 24
_MANY_BARS = 16  # more than this stand upright, across the page


def is_wide(panel: Panel) -> bool:
    if isinstance(panel, Heatmap):
        return len(panel.columns) > 6
    return isinstance(panel, Bars) and len(panel.names) > _MANY_BARS


def draw_panels(panels: Sequence[Panel]) -> Figure:
    """The panels two abreast, or one under another where any is wide."""
    across = 1 if any(map(is_wide, panels)) else min(2, len(panels))
    down = math.ceil(len(panels) / across)
    width, height = np.max([_size(panel) for panel in panels], axis=0)
    figure = Figure(figsize=(width * across, height * down), layout="constrained")
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, place)
        axes.set_title(shortened(panel.title, 90 if is_wide(panel) else 46))
        if isinstance(panel, Plot):
            _plot(axes, panel)
        elif isinstance(panel, Bars):
            _bars(axes, panel)
        else:
            _heatmap(axes, panel)
    return figure


def _size(panel: Panel) -> tuple[float, float]:
    width = _WIDE if is_wide(panel) else _WIDE / 2
    if isinstance(panel, Heatmap):
        if panel.kind == "correlation":
            return width, 1.1 + 0.4 * len(panel.rows)
        return width, min(_WIDE, 3 + 0.25 * len(panel.rows)) if is_wide(panel) else 3.8
    if isinstance(panel, Bars) and not is_wide(panel):
        return width, 1.1 + 0.32 * len(panel.names)
    return width, 3.7 if isinstance(panel, Plot) else 3.2


def _plot(axes: Axes, plot: Plot) -> None:
    handles = []
    for series, colour in zip(plot.series, COLOURS, strict=False):
        x, y = np.asarray(series.x), np.asarray(series.y)
        if series.style == "points":
            [line] = axes.plot(x, y, "o", color=colour, markersize=4.5, markeredgewidth=0, alpha=0.7)
        elif series.style == "ring":
            [line] = axes.plot(x, y, "o", color=colour, markersize=9, fillstyle="none", markeredgewidth=2.2)
            line.set_clip_on(False)
        elif series.style == "area":
            [line] = axes.plot(x, y, color=colour, linewidth=1.4, drawstyle="steps-mid")
            axes.fill_between(x, y, step="mid", color=colour, alpha=0.25, linewidth=0)
        else:
            marker = "o" if len(x) <= 30 else ""
            [line] = axes.plot(x, y, color=colour, linewidth=1.9, marker=marker, markersize=4.5)
        handles.append((line, series.name))
    for guide in plot.guides:
        rule, at = (axes.axhline, guide.y) if guide.x is None else (axes.axvline, guide.x)
        handles.append((rule(at or 0, color=MUTED, linewidth=1, linestyle=(0, (4, 3))), guide.name))
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    axes.grid(True)
    if plot.x_scale == "log":
        axes.set_xscale("log")
    elif plot.x_scale == "rare-share":  # logarithmic, but with a place for zero
        axes.set_xscale("symlog", linthresh=0.001, linscale=0.6)
        axes.set_xlim(-0.0002, 1)
    if plot.y_scale == "log-share":
        axes.set_yscale("log")
    elif plot.y_scale == "share":
        axes.set_ylim(0, 1.03)
    elif plot.y_scale == "from-zero":
        axes.set_ylim(0, plot.y_top or None)
    _number_axis(axes.xaxis, plot.x_scale)
    _number_axis(axes.yaxis, plot.y_scale)
    named = [(handle, shortened(name, 44)) for handle, name in handles if name]
    if named:
        # Below the axes, where it hides no point and cannot be taken for one.
        axes.legend(*zip(*named, strict=True), loc="upper center", bbox_to_anchor=(0.46, -0.2), ncols=4)


def _number_axis(axis: Axis, scale: str) -> None:
    """Plain numbers: Matplotlib's own logarithmic labels are formulas, which are switched off."""
    if scale.startswith("log"):
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 800 else (1,)))
        axis.set_minor_locator(NullLocator())
    elif scale == "rare-share":
        axis.set_ticks([0, 0.001, 0.01, 0.1, 1])
        axis.set_minor_locator(NullLocator())
    elif scale == "count":
        axis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    elif scale != "share":
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    factor, unit = (100, "%") if scale.endswith("share") else (1, "")
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value * factor, 8) + 0:,.8g}{unit}"))


def _bars(axes: Axes, bars: Bars) -> None:
    places = np.arange(len(bars.names))
    names = [shortened(name, _NAME_LENGTH) for name in bars.names]
    scale = "share" if bars.shares else "count"
    if is_wide(bars):
        axes.bar(places, bars.values, width=0.75)
        axes.set_xticks(places, names, rotation=90, fontsize=8)
        axes.set(ylabel=bars.value_label, xlim=(-0.8, len(names) - 0.2))
        axes.grid(True, axis="y")
        _number_axis(axes.yaxis, scale)
        return
    axes.barh(places, bars.values, height=0.62)
    ends = [high for _, high in bars.intervals] or bars.values
    if bars.intervals:
        axes.hlines(places, [low for low, _ in bars.intervals], ends, color=INK, linewidth=1.2)
    for place, value in zip(places, bars.values, strict=True):
        end = max(ends) if bars.intervals else value  # at a line's end, it would seem to be that end's value
        text = f"{value:.1%}" if bars.shares else f"{value:,.0f}"
        axes.annotate(text, (end, place), xytext=(4, 0), textcoords="offset points", va="center", fontsize=9)
    axes.set_yticks(places, names)
    axes.set(xlabel=bars.value_label, xlim=(0, 1.18 * (max(ends) or 1)), ylim=(len(names) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(True, axis="x")
    _number_axis(axes.xaxis, scale)
    if bars.shares:
        axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1.001, axes.get_xlim()[1])])


def _heatmap(axes: Axes, heatmap: Heatmap) -> None:
    values = heatmap.values
    if heatmap.kind == "correlation":
        strength = np.abs(values)
        colours = colormaps["RdBu"]((values + 1) / 2)
    else:  # right answers in blue and wrong ones in orange, darker for a larger share of their row
        strength = np.where(values > 0, 0.25 + 0.6 * values / np.maximum(values.sum(1, keepdims=True), 1), 0)
        right = np.identity(len(values), dtype=np.bool_)[..., None]
        colours = np.where(right, colormaps["Blues"](strength), colormaps["Oranges"](strength))
        colours[values == 0] = 1
    axes.imshow(colours, aspect="auto", interpolation="none")
    size = min(10, 430 / len(heatmap.columns))
    for (row, column), value in np.ndenumerate(values):
        if value or heatmap.kind == "correlation":
            text = f"{round(value, 2) + 0:.2f}" if heatmap.kind == "correlation" else f"{value:.0f}"
            colour = "white" if strength[row, column] > 0.6 else INK
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)
    columns = [shortened(name, _NAME_LENGTH) for name in heatmap.columns]
    upright = len(columns) * (max(map(len, columns)) + 1) > (100 if is_wide(heatmap) else 36)
    size = min(size, 9.5)
    axes.set_xticks(range(len(columns)), columns, rotation=90 if upright else 0, fontsize=size)
    rows = [shortened(name, _NAME_LENGTH) for name in heatmap.rows]
    axes.set_yticks(range(len(rows)), rows, fontsize=size)
    axes.hlines(
        np.arange(len(rows) + 1) - 0.5, -0.5, len(columns) - 0.5, color=RULE, linewidth=0.6, clip_on=False
    )
    axes.vlines(
        np.arange(len(columns) + 1) - 0.5, -0.5, len(rows) - 0.5, color=RULE, linewidth=0.6, clip_on=False
    )
    axes.set(xlabel=heatmap.x_label, ylabel=heatmap.y_label)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
