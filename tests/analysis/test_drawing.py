"""Blocks made by hand, as a page in Chromium and as files."""

import base64
import csv
import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from eigenfaces.analysis.page.assets import to_assets, to_csv
from eigenfaces.analysis.page.blocks import (
    Bars,
    Chart,
    Colouring,
    Heatmap,
    Plot,
    Report,
    Scatter,
    Section,
    Series,
    Share,
    Sheet,
    Strip,
    Table,
    Tile,
    View,
)
from eigenfaces.analysis.page.html import to_html

LABELS = [
    "<b>x</b>",
    "$x^2$",
    "$\\oops{$",
    "=1+1",
    "_a",
    "名前",
    "Ωμέγα",
    "اسم",
    "</script><i>",
    "{{ 7*7 }}",
    "007",
]
COUNT = len(LABELS)


def tile(place, caption):
    return Tile(np.full((28, 23), 20 * place, np.uint8), caption)


def report_of(*blocks, title="title"):
    return Report(title, [], [tile(0, "")], [Section("Section", blocks)])


@pytest.fixture(scope="module")
def awkward():
    tiles = [tile(place, label) for place, label in enumerate(LABELS)]
    places = list(range(COUNT))
    scatter = Scatter(
        "points",
        tiles,
        {"first": places, "second": places[::-1], "third": [(place - 5) ** 2 for place in places]},
        [View("view", "first", "second")],
        [Colouring("label", LABELS, places), Colouring("../<u>half</u>", ["low", "high"], [0] * 5 + [1] * 6)],
        free_axes=True,
    )
    return report_of(
        " ".join(LABELS),
        Chart("bars", [Bars("Bars", "count", LABELS, places)]),
        Chart(
            "lines",
            [Plot("Lines", "x", "y", [Series(label, [1, 9], [0, 1]) for label in LABELS[:6]], x_scale="log")],
        ),
        Chart("heat", [Heatmap("Heat", "x", "y", LABELS, LABELS, np.eye(COUNT), "confusion")]),
        Sheet("sheet", "Sheet", [Strip(LABELS[0], tiles)]),
        Table("table", "Table", [LABELS[0]], [[label] for label in LABELS]),
        scatter,
        title=LABELS[0],
    )


@pytest.fixture(scope="module")
def awkward_page(awkward, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(to_html(awkward), "utf-8")
    return path.as_uri()


def words_in(chart):
    drawing = ElementTree.fromstring(base64.b64decode(chart.get_attribute("src").partition(",")[2]))
    return [text.text for text in drawing.iter("{http://www.w3.org/2000/svg}text")]


def test_labels_stay_text_on_the_page(page, awkward_page):
    page.goto(awkward_page)
    assert page.locator("b, i, u").count() == 0
    assert page.locator("h1").inner_text() == LABELS[0]
    assert page.locator("section > p").inner_text() == " ".join(LABELS)
    for selector in (".tile figcaption", "tbody td", ".legend button"):
        assert page.locator(selector).all_text_contents() == LABELS
    assert set(LABELS) <= set(words_in(page.locator("#chart-bars img")))
    assert set(LABELS) <= set(words_in(page.locator("#chart-heat img")))
    assert {*LABELS[:6], "1", "2", "5"} <= set(words_in(page.locator("#chart-lines img")))


def test_pointing_at_a_dot_shows_its_face(page, awkward_page):
    page.goto(awkward_page)
    canvas, tooltip = page.locator(".view canvas"), page.locator(".tooltip")
    box = canvas.bounding_box()
    canvas.hover(position={"x": (72 + box["width"]) / 2, "y": (box["height"] - 46) / 2})
    expect(tooltip.locator("strong")).to_have_text(LABELS[5])
    expect(tooltip).to_contain_text("../<u>half</u>: high")
    shown = base64.b64decode(tooltip.locator("img").get_attribute("src").partition(",")[2])
    assert np.asarray(Image.open(io.BytesIO(shown))).mean() == pytest.approx(100, abs=2)
    page.mouse.move(0, 0)
    expect(tooltip).to_be_hidden()


def test_the_plot_works_by_keyboard(page, awkward_page):
    page.goto(awkward_page)
    canvas = page.locator(".view canvas")
    for key, label in (("ArrowRight", LABELS[0]), ("ArrowRight", LABELS[1]), ("ArrowLeft", LABELS[0])):
        canvas.press(key)
        expect(page.locator(".tooltip strong")).to_have_text(label)
    assert page.locator("b, i, u").count() == 0


def test_each_control_redraws_the_plot(page, awkward_page):
    page.goto(awkward_page)

    def drawn():
        return page.locator(".view canvas").evaluate("canvas => canvas.toDataURL()")

    seen = [drawn()]
    page.get_by_label("Colour by").select_option(index=1)
    assert page.locator(".legend button").all_text_contents() == ["low", "high"]
    seen.append(drawn())
    page.get_by_label("Up", exact=True).select_option("third")
    seen.append(drawn())
    page.get_by_role("button", name="low").click()
    assert len({*seen, drawn()}) == 4


def test_every_figure_is_a_png_and_no_label_reaches_a_path(awkward):
    with matplotlib.rc_context({"text.usetex": True}):  # the user's own settings have no say
        assets = {asset.name: asset for asset in to_assets(awkward)}
    figures = ["bars", "lines", "heat", "sheet", "points-1-label", "points-2-u-half-u"]
    assert set(assets) == {"01-table.csv", *(f"01-{name}.png" for name in figures)}
    for name in figures:
        assert np.asarray(Image.open(io.BytesIO(assets[f"01-{name}.png"].content)).convert("L")).std() > 5


def test_characters_that_no_font_has_are_reported():
    unassigned = "\U0003fff0"
    [asset] = to_assets(report_of(Chart("bars", [Bars("Bars", "count", [f"é Ω я {unassigned}"], [1])])))
    assert asset.missing_characters == {unassigned}


def test_stray_bytes_and_control_characters_break_no_file():
    name = "a\udcff\x01b"
    report = report_of(
        name, Chart("bars", [Bars(name, "", [name], [1])]), Table("t", "T", ["file"], [[name]])
    )
    assert "<p>a\ufffd\ufffdb</p>" in to_html(report).encode().decode()
    assert "a\ufffd\ufffdb" in to_assets(report)[1].content.decode()


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-a", "'-a"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =1", "' =1"),
        ("＝1", "'＝1"),
        ('a,"b"', 'a,"b"'),
        ("007", "007"),
        ("名前", "名前"),
        (-0.5, -0.5),
        (Share(0.25), 0.25),
    ],
)
def test_csv_holds_no_formula_and_keeps_numbers(cell, written):
    text = to_csv(Table("t", "T", ["=head"], [[cell]])).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)) == [["'=head"], [written]]
