"""Every figure of a report as a PNG file, and every table as a CSV file."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Set
from dataclasses import dataclass

from matplotlib.figure import Figure

from eigenfaces.analysis.page.blocks import Block, Cell, Chart, Report, Scatter, Sheet, Table
from eigenfaces.analysis.page.canvas import drawing, to_png
from eigenfaces.analysis.page.charts import draw_panels
from eigenfaces.analysis.page.stills import draw_scatter, draw_sheet
from eigenfaces.analysis.page.style import drawable


@dataclass(frozen=True)
class Asset:
    name: str
    content: bytes
    missing_characters: Set[str] = frozenset()  # drawn as boxes, for want of an installed font


def to_assets(report: Report) -> list[Asset]:
    assets = []
    with drawing():
        for number, section in enumerate(report.sections, 1):
            for block in section.blocks:
                if isinstance(block, Table):
                    assets.append(Asset(f"{number:02}-{block.name}.csv", to_csv(block)))
                for name, figure in _figures(block):
                    assets.append(Asset(f"{number:02}-{name}.png", *to_png(figure)))
    return assets


def to_csv(table: Table) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_inert(cell) for cell in row] for row in (table.columns, *table.rows))
    return text.getvalue().encode("utf-8-sig")  # without the byte-order mark, Excel guesses a code page


def _inert(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts like a formula, even in quotes; an apostrophe stops it."""
    if isinstance(cell, float):
        return float(f"{cell:.7g}")
    if not isinstance(cell, str):
        return cell
    text = drawable(cell)
    formula = unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if formula else text


def _figures(block: Block) -> Iterator[tuple[str, Figure]]:
    if isinstance(block, Chart):
        yield block.name, draw_panels(block.panels)
    elif isinstance(block, Sheet):
        yield block.name, draw_sheet(block)
    elif isinstance(block, Scatter):
        for place, colouring in enumerate(block.colourings, 1):
            # A column's name is the user's text, so only its plain letters reach the file's name.
            words = re.findall(r"[a-z0-9]+", colouring.name[:40].lower())
            yield "-".join([block.name, str(place), *words]), draw_scatter(block, colouring)
