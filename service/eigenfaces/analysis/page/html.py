"""A report as one page that holds its own pictures, styles and script."""

import base64
import hashlib
import io
from importlib.resources import files
from typing import Any

import jinja2
from PIL import Image

from eigenfaces.analysis.page.blocks import Cell, Panel, Report, Scatter, Share, Table, Tile
from eigenfaces.analysis.page.canvas import drawing, to_svg
from eigenfaces.analysis.page.charts import draw_panels, is_wide
from eigenfaces.analysis.page.style import OTHERS, drawable, fitted, layout, marks


def to_html(report: Report) -> str:
    here = files(__package__)
    script = (here / "scatter.js").read_text("utf-8")
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: drawable(value) if type(value) is str and not value.isprintable() else value,
    )
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        cells=_cells,
        picture=_picture,
        fitted=fitted,
        layout=layout,
        svg=_svg,
        wide=is_wide,
        points=_points,
    )
    with drawing():
        return environment.from_string((here / "page.html").read_text("utf-8")).render(
            report=report,
            style=(here / "page.css").read_text("utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )


def _cells(table: Table) -> list[tuple[str, ...]]:
    """The rows as text, with the same decimals all down a column, but for small numbers among large."""
    columns = []
    for column in zip(*table.rows, strict=True):
        largest = max((abs(cell) for cell in column if isinstance(cell, float)), default=0)
        columns.append([_cell(cell, largest) for cell in column])
    return list(zip(*columns, strict=True))


def _cell(cell: Cell, largest: float) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, Share):
        return f"{cell:.3%}" if 0 < cell < 0.001 else f"{cell:.1%}"
    if isinstance(cell, float):
        decimals = 3 if largest < 10 else 1 if largest < 1000 else 0 if abs(cell) >= 10 else 2
        return f"{cell:z,.{decimals}f}"
    return f"{cell:,}" if isinstance(cell, int) else cell


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _picture(tile: Tile) -> str:
    buffer = io.BytesIO()
    Image.fromarray(tile.pixels).save(buffer, "WEBP", quality=85, method=1)
    return _data_url("image/webp", buffer.getvalue())


def _svg(panel: Panel) -> str:
    return _data_url("image/svg+xml", to_svg(draw_panels([panel])))


def _points(scatter: Scatter) -> dict[str, Any]:
    """What scatter.js draws. Lists, not objects, wherever order matters."""
    return {
        "faces": [{"name": drawable(face.caption), "picture": _picture(face)} for face in scatter.faces],
        "size": fitted(scatter.faces[0].pixels, 200, 120),
        "axes": [
            {"name": name, "values": [float(f"{value:.5g}") for value in values]}
            for name, values in scatter.axes.items()
        ],
        "views": [vars(view) for view in scatter.views],
        "colourings": [{**vars(colouring), "marks": marks(colouring)} for colouring in scatter.colourings],
        "others": OTHERS,
        "freeAxes": scatter.free_axes,
    }
