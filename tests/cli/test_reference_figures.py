"""The figures of docs/reference-figures.md, which come from a float64 SVD of the raw pixels."""

import csv
import json
import shutil
from itertools import accumulate

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.data

TEXTBOOK = ("--matcher", "eigen", "--no-detect")


@pytest.fixture
def run(run_cli, tmp_path):
    def run(*args):
        done = run_cli(*args, "--json", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def orl(data_dir, tmp_path):
    """Pictures 1 to 8 of everyone in train/, 9 and 10 in test/."""
    for picture in data_dir.glob("orl/s*/*.pgm"):
        folder = tmp_path / ("train" if int(picture.stem) <= 8 else "test") / picture.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(picture, folder)


def correct(evaluation):
    return [result["correct"] for result in evaluation["results"]]


def test_orl_variance(run, orl):
    model = run("train", "train", *TEXTBOOK, "--variance", 0.85)
    assert model["components"] == 61
    expected = [0.18136, 0.12717, 0.06928, 0.05460, 0.04987]
    assert model["explained_variance_ratio"][:5] == pytest.approx(expected, abs=6e-6)


def test_orl_recognition(run, orl):
    evaluate = ("evaluate", "train", "--test", "test", *TEXTBOOK, "--components", 50)
    nearest, *votes = correct(run(*evaluate, "--neighbors", "1,3,5,7"))
    assert nearest == 76
    assert votes == pytest.approx([75, 73, 72], abs=1)  # by the rule for ties
    assert correct(run(*evaluate, "--rule", "class-mean")) == [72]


def test_orl_residuals(run, orl, data_dir, tmp_path):
    run("train", "train", *TEXTBOOK, "--components", 50)
    Image.new("L", (92, 112), 110).save(tmp_path / "grey.png")
    pictures = [*tmp_path.glob("test/*/*.pgm"), data_dir / "non-faces/arctichare.png", "grey.png"]
    *faces, hare, grey = (result["answer"] for result in run("is-face", *pictures, "--no-detect")["results"])

    residuals, distances = ([face[name] for face in faces] for name in ("residual", "distance_to_mean"))
    assert (min(residuals), max(residuals)) == pytest.approx((1505, 2925), abs=1)
    assert (min(distances), max(distances)) == pytest.approx((2159, 5041), abs=1)
    assert (hare["residual"], hare["distance_to_mean"]) == pytest.approx((4400, 11100), rel=0.03)
    assert grey["residual"] == pytest.approx(828, abs=1)
    assert not hare["is_face"]
    assert not grey["is_face"]


def test_orl32(run, data_dir):
    folder = data_dir / "orl32"
    evaluation = run(
        *("evaluate", folder / "faces_train.txt", "--labels", folder / "faces_train_labels.txt"),
        *("--test", folder / "faces_test.txt", "--test-labels", folder / "faces_test_labels.txt"),
        *("--column-major", *TEXTBOOK, "--components", "1,5,10,25,50,100,279"),
    )
    assert correct(evaluation) == [21, 80, 101, 107, 107, 107, 107]
    assert {result["total"] for result in evaluation["results"]} == {120}


@pytest.fixture
def congress(data_dir):
    table = (data_dir / "congress/index.csv", "--image-pattern", "db/{Num}c.jpg", "--label-column", "Gender")
    return (*table, "--gray", "mean", "--classify", *TEXTBOOK)


def test_congress_components(run, congress, data_dir):
    model = run("train", *congress)
    assert model["explained_variance_ratio"][:2] == pytest.approx([0.3171, 0.0948], abs=6e-5)

    _, *rows = csv.reader((data_dir / "congress/index.csv").read_text("latin-1").splitlines(), delimiter=";")
    pictures = [data_dir / f"congress/db/{row[0].strip()}c.jpg" for row in rows]
    scores = [
        result["answer"]["coefficients"]
        for result in run("project", *pictures, "-k", 2, "--no-detect")["results"]
    ]
    correlations = np.corrcoef([row[3].strip() == "M" for row in rows], np.transpose(scores))[0, 1:]
    assert abs(correlations) == pytest.approx([0.719, 0.032], abs=6e-4)


def test_congress_classification(run, congress):
    results = run("evaluate", *congress, "--components", 5, "--neighbors", "1,11")["results"]
    assert [result["accuracy"] for result in results] == pytest.approx(
        [0.84, 0.88], abs=0.025
    )  # by the folds


def test_sneakers(run, data_dir):
    model = run("train", data_dir / "sneakers", *TEXTBOOK, "--color", "--standardize", "--variance", 0.85)
    assert (model["width"], model["height"], model["channels"], model["components"]) == (2500, 1200, 3, 9)
    expected = [0.4127, 0.5372, 0.6057, 0.6664, 0.7206, 0.7604]
    assert list(accumulate(model["explained_variance_ratio"]))[:6] == pytest.approx(expected, abs=6e-5)
