"""The k slider and the eigenface sliders draw what the API answers."""

import base64
import math
import re

import numpy as np
from playwright.sync_api import expect
from support.playground import drawn, pixels_of, settle


def reconstruction(demo, query="", **body):
    answer = demo.http.post(f"/reconstruct{query}", **body).json()
    return pixels_of(base64.b64decode(answer["image"]))


def test_k_sets_the_reconstruction_and_its_residual(playground, demo, sample_dir):
    picture = (sample_dir / "test/s1/9.png").read_bytes()

    playground.locator("#k").fill("7")

    expect(playground.locator("#rebuilt-caption")).to_have_text("From 7 eigenfaces")
    rebuilt = reconstruction(demo, "?k=7", content=picture)
    assert np.array_equal(drawn(playground.locator("#rebuilt")), rebuilt)
    residual = 128 + 2 * (pixels_of(picture) - rebuilt)
    assert np.array_equal(drawn(playground.locator("#residual")), residual.clip(0, 255))
    norm = demo.http.post("/project?k=7", content=picture).json()["residual"]
    expect(playground.locator("#residual-norm")).to_have_text(f"{norm:,.0f}")
    expect(playground.locator("#face-verdict")).to_have_text("A face")


def test_a_drag_over_a_slow_link_skips_to_where_it_ended(playground):
    held, asked = [], []
    playground.route(re.compile("/reconstruct"), lambda route: held.append(route), times=1)
    playground.on("request", lambda request: asked.extend(re.findall(r"/reconstruct\?k=(\d+)", request.url)))

    playground.locator("#k").focus()
    for _ in range(10):
        playground.keyboard.press("ArrowRight")
    expect(playground.locator("#k-value")).to_contain_text("35 of")
    held[0].continue_()

    expect(playground.locator("#rebuilt-caption")).to_have_text("From 35 eigenfaces")
    assert asked == ["26", "35"]


def test_the_sliders_move_along_the_eigenfaces(playground, demo, sample_dir):
    invented = playground.locator("#invented")
    mean = pixels_of(demo.http.get("/model/mean").content)
    settle(playground)
    assert np.abs(drawn(invented) - mean).max() <= 1

    playground.get_by_role("button", name="More eigenfaces").click()
    playground.get_by_role("slider", name="Eigenface 13 ").fill("-2")
    settle(playground)
    deviation = math.sqrt(demo.http.get("/model").json()["eigenvalues"][12])
    expected = reconstruction(demo, json={"coefficients": [0] * 12 + [-2 * deviation]})
    assert np.abs(drawn(invented) - expected).max() <= 1

    playground.get_by_role("button", name="From my picture").click()
    settle(playground)
    expected = reconstruction(demo, "?k=1000", content=(sample_dir / "test/s1/9.png").read_bytes())
    assert np.abs(drawn(invented) - expected).max() <= 1

    playground.get_by_role("button", name="Random").click()
    settle(playground)
    assert np.abs(drawn(invented) - expected).max() > 1

    playground.get_by_role("button", name="Reset").click()
    settle(playground)
    assert np.abs(drawn(invented) - mean).max() <= 1
    expect(playground.locator(".axis .amount").first).to_have_text("0.0 σ")
