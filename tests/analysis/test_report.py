"""`eigenfaces report` as a user runs it, and its page in Chromium."""

import csv
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from eigenfaces.analysis.page.blocks import Table
from eigenfaces.analysis.page.html import to_html
from eigenfaces.analysis.report import build_report
from eigenfaces.analysis.study import Study
from eigenfaces.datasets.sample import sample_dataset
from eigenfaces.training.faces import read_faces
from eigenfaces.training.options import TrainingOptions

LABELS = ["<b>x</b>", "$x^2$", "=1+1", "_a", "名前", "007", "NA", "Ωμέγα"]
OPTIONS = TrainingOptions(matcher="eigen", detect=False, prior=False, size=(23, 28))


@pytest.fixture(scope="module")
def made(run_cli, sample_dir, tmp_path_factory):
    """A report with every section, on a table of eight people with awkward names."""
    folder = tmp_path_factory.mktemp("report")
    rows = [["file", "who", "<i>hat</i>"], ["broken.png", "NA", "no"]]
    (folder / "broken.png").write_bytes(b"not a picture")
    for person, label in enumerate(LABELS, 1):
        shutil.copytree(sample_dir / f"train/s{person}", folder / f"s{person}")
        rows += [[f"s{person}/{n}.png", label, "@yes" if n % 2 else "no"] for n in range(1, 9)]
    with (folder / "people.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    options = (
        "--label-column who --no-prior --size 46x56 --components 1,2 --clusters 3 --zones 4 --mask --json"
    )
    done = run_cli(
        "report",
        "people.csv",
        "--image-pattern",
        "{file}",
        "--assets",
        "figures",
        *options.split(),
        cwd=folder,
    )
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    return folder, json.loads(done.stdout)


def table(folder, name):
    with (folder / "figures" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))[1:]


def test_the_page_has_every_section_and_asks_for_nothing(made, page):
    folder, answer = made
    assert answer["left_out"] == []
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.locator("section").count() == 10
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert not re.search(r"\b(nan|inf|None)\b", page.locator("main").inner_text())
    assert page.locator("#table-labels td.text").all_text_contents() == LABELS
    assert page.locator("#scatter-maps .view h4").count() == 5
    page.locator("#scatter-scores .view canvas").press("ArrowRight")
    expect(page.locator("#scatter-scores .tooltip")).to_contain_text("who: <b>x</b>")
    assert page.locator("b, i").count() == 0


def test_the_page_fits_a_phone(made, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((made[0] / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_every_figure_and_table_on_the_page_is_among_the_assets(made):
    folder, answer = made
    names = [path.name for path in (folder / "figures").iterdir()]
    assert sorted(answer["assets"]) == sorted(f"figures/{name}" for name in names)
    assert len(set(answer["assets"])) == len(answer["assets"])
    shown = re.findall(
        r'id="(chart|sheet|scatter|table)-([\w-]+)"', (folder / "report.html").read_text("utf-8")
    )
    assert len(shown) > 40
    for kind, name in shown:
        ending = {"table": r"\.csv", "scatter": r"-\d-.+\.png"}.get(kind, r"\.png")
        assert any(re.fullmatch(rf"\d\d-{name}{ending}", each) for each in names), name
    for path in (folder / "figures").glob("*.png"):
        with Image.open(path) as image:
            assert np.asarray(image.convert("L")).std() > 5, path.name


def test_the_options_reach_the_tables(made):
    folder, _ = made
    assert table(folder, "01-labels.csv") == [[label.replace("=", "'="), "8"] for label in LABELS]
    assert [row[0] for row in table(folder, "01-skipped.csv")] == ["broken.png"]
    assert [row[0] for row in table(folder, "08-by-components.csv")] == ["1", "2"]
    assert {row[0] for row in table(folder, "07-cluster-members.csv")} == {"1", "2", "3"}
    assert len(table(folder, "07-zones.csv")) == 4
    assert [row[0] for row in table(folder, "08-matchers.csv")] == ["eigen", "fisher", "texture"]
    assert [(row[1], row[3]) for row in table(folder, "10-errors-by-group.csv")] == [
        ("'@yes", "32"),
        ("no", "32"),
    ]


def test_given_sets_are_used(run_cli, sample_dir, tmp_path):
    (tmp_path / "things").mkdir()
    for shade in (0, 90, 200):
        Image.new("L", (50, 40), shade).save(tmp_path / f"things/{shade}.png")
    done = run_cli(
        *(
            "report",
            sample_dir / "train",
            "--test",
            sample_dir / "test",
            "--only",
            "s1,s2,s3",
            "--matcher",
            "eigen",
        ),
        *(
            "--size",
            "23x28",
            "--non-faces",
            "things",
            "--strangers",
            sample_dir / "train/s9",
            "--out",
            "new/page.html",
        ),
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert "Left out “Maps”: Maps of neighbourhoods need 30 pictures, and there are 24." in done.stdout
    text = (tmp_path / "new/page.html").read_text("utf-8")
    for words in ("6 test pictures takes the label of the nearest of 24", "of 3 non-faces", "of 8 strangers"):
        assert words in text
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["page.html"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "."], "it is a folder"),
        (["--out", "kept.csv"], "must end in .html"),
        (["--out", "kept.csv/report.html"], "is a file, not a folder"),
        (["--assets", "kept.csv"], "is a file, not a folder"),
        (["--assets", "report.html"], "a folder of its own"),
        (["--components", "5,x"], "whole numbers"),
        (["--components", "5", "--variance", "0.9"], "not both"),
        (["--non-faces", "nowhere"], "nowhere"),
    ],
)
def test_a_mistake_is_named_before_any_work(run_cli, sample_dir, tmp_path, options, message):
    (tmp_path / "kept.csv").write_text("kept")
    done = run_cli("report", sample_dir / "train", *options, cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert message in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_missing_extra_is_named_before_any_work(tmp_path):
    without = "import sys; sys.modules['matplotlib'] = None; from eigenfaces.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", without, "report", "nowhere"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert (
        done.stderr
        == "Error: The report needs the 'report' extra. In the checkout, run: pip install '.[report]'\n"
    )


@pytest.fixture(scope="module")
def faces():
    return read_faces(sample_dataset(range(1, 4)), OPTIONS)


@pytest.mark.parametrize(
    ("chosen", "labelled", "changes", "left_out"),
    [
        ([0], True, {}, {2, 3, 4, 5, 6, 7, 8, 9}),
        ([0, 3], True, {}, {4, 5, 6, 8, 9}),
        ([0, 1, 2], True, {}, {6, 8, 9}),
        ([0, 1, 3, 4], True, {}, {6, 9}),
        (range(17), False, {"center": False, "standardize": True}, {6, 8, 9}),
        (range(0, 66, 3), True, {}, {6, 8}),
    ],
    ids=["one picture", "two pictures", "one person", "two by two", "no labels", "one picture each"],
)
def test_what_the_data_cannot_support_is_left_out(faces, chosen, labelled, changes, left_out):
    few = faces.take(np.array(chosen))
    study = Study(few if labelled else replace(few, labels=None), replace(OPTIONS, **changes), mask=True)
    report = build_report(study, "few")
    assert {number for number, section in enumerate(report.sections, 1) if section.left_out} == left_out
    tables = [block for section in report.sections for block in section.blocks if isinstance(block, Table)]
    assert all(cell == cell for each in tables for row in each.rows for cell in row)  # no NaN
    assert to_html(report).count("Left out: ") == len(report.omissions())
