"""Models unlike the demo's."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect
from support.playground import choose, drawn, encoded, enrol, settle
from support.processes import wait_until


@pytest.fixture
def train(run_cli, sample_dir, tmp_path):
    """Trains on {path in the data set: path in the sample}, each picture passed through `change`."""

    def train(pictures, *options, change=Image.Image.copy):
        for name, source in pictures.items():
            file = tmp_path / "photos" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            with Image.open(sample_dir / "train" / source) as picture:
                change(picture).save(file)
        options = ("--no-detect", *options)
        done = run_cli("train", tmp_path / "photos", "--out", tmp_path / "model", *options)
        assert done.returncode == 0, done.stderr
        return tmp_path / "model"

    return train


def test_an_unlabelled_model_of_three_pictures(page, start_service, train, sample_dir):
    page.goto(start_service(train({f"{n}.png": f"s{n}/1.png" for n in (1, 2, 3)})).url)
    expect(page.locator("#people-summary")).to_contain_text("Nobody yet")
    expect(page.locator("#samples")).to_be_hidden()

    choose(page, (sample_dir / "train/s1/1.png").read_bytes())

    expect(page.locator("#matches-summary")).to_contain_text("Nobody is known yet")
    expect(page.locator("#rebuilt-caption")).to_have_text("From 2 eigenfaces")
    expect(page.locator(".axis")).to_have_count(2)
    expect(page.get_by_role("button", name="More eigenfaces")).to_be_hidden()
    enrol(page, "s1")
    expect(page.locator(".candidate .label")).to_have_text("s1")


def test_a_model_of_one_picture_and_then_a_new_one(page, start_service, train, sample_dir):
    service = start_service(train({"s1/1.png": "s1/1.png"}))
    page.goto(service.url)
    choose(page, (sample_dir / "train/s1/1.png").read_bytes())
    expect(page.locator("#rebuilt-caption")).to_have_text("From 0 eigenfaces")
    expect(page.locator("#explore-lede")).to_contain_text("no eigenfaces")
    expect(page.locator("#k")).to_be_disabled()

    train({f"s2/{n}.png": f"s2/{n}.png" for n in (1, 2, 3)})
    wait_until(lambda: service.http.get("/model").json()["components"] == 3)
    choose(page, (sample_dir / "train/s2/1.png").read_bytes())

    expect(page.locator("#rebuilt-caption")).to_have_text("From 3 eigenfaces")
    expect(page.locator(".axis")).to_have_count(3)
    expect(page.locator("#people-list .label")).to_have_text(["s1", "s2"])


def test_a_colour_classifier(page, start_service, train, sample_dir):
    def tinted(picture):
        return ImageOps.colorize(picture, "navy", "orange")

    pictures = {
        f"{kind}/{n}.png": f"{who}/{n}.png" for kind, who in (("a", "s1"), ("b", "s2")) for n in range(1, 6)
    }
    page.goto(
        start_service(train(pictures, "--color", "--classify", "--matcher", "eigen", change=tinted)).url
    )

    with Image.open(sample_dir / "test/s2/9.png") as face:
        probe = tinted(face)
    choose(page, encoded(probe))

    expect(page.get_by_role("heading", name="Which class is it?")).to_be_visible()
    expect(page.locator(".match h3")).to_have_text("b")
    expect(page.locator("#model-facts")).to_contain_text("92×112 colour")
    expect(page.locator("#model-facts")).to_contain_text("2 classes")
    expect(page.get_by_label("Strangers named")).to_be_hidden()
    expect(page.locator(".candidate .marked")).to_have_count(0)
    settle(page)
    assert np.array_equal(drawn(page.locator("#original")), np.asarray(probe))
