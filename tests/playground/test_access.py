"""The key, a phone, the keyboard, and a service that has gone."""

import numpy as np
from playwright.sync_api import expect
from support.playground import choose, drawn, enrol, nearest, pixels_of, settle

KEY = "a-key-for-this-test"


def test_the_key_is_asked_for_once(page, start_service, eigen_model, expected_console_errors):
    expected_console_errors.append("status of 401")
    service = start_service(eigen_model, env={"EIGENFACES_API_KEY": KEY, "EIGENFACES_SAMPLES": "1"})
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(service.url)

    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#key-error")).to_contain_text("refused that key")
    expect(page.get_by_role("main")).to_be_hidden()
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    expect(nearest(page)).to_have_text("s1")

    page.reload()
    expect(nearest(page)).to_have_text("s1")
    settle(page)
    service.http.headers["X-API-Key"] = KEY
    first = service.http.get("/faces?label=s1").json()["faces"][0]["id"]
    stored = pixels_of(service.http.get(f"/faces/{first}/image").content)
    assert np.array_equal(drawn(page.locator("#people-list canvas").first), stored)
    assert not [url for url in urls if KEY in url]


def test_nothing_overflows_a_small_phone(page, start_service, eigen_model, sample_dir):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(start_service(eigen_model, env={"EIGENFACES_SAMPLES": "1"}).url)
    choose(page, (sample_dir / "test/s5/10.png").read_bytes())
    enrol(page, "W" * 200)
    expect(page.locator(".match h3")).to_have_text("W" * 200)
    page.locator(".candidate").first.click()
    settle(page)

    for selector in ("html", "#person", "#match-list"):
        assert page.locator(selector).evaluate("element => element.scrollWidth - element.clientWidth") == 0


def test_the_keyboard_reaches_every_panel(playground):
    def tab_to(selector):
        for _ in range(30):
            playground.keyboard.press("Tab")
            if playground.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        raise AssertionError(f"Tab does not reach {selector}")

    tab_to(".sample input")
    playground.keyboard.press("ArrowRight")
    expect(nearest(playground)).to_have_text("s2")
    tab_to("#k")
    playground.keyboard.press("Home")
    expect(playground.locator("#rebuilt-caption")).to_have_text("From 1 eigenface")
    tab_to(".axis input")
    playground.keyboard.press("End")
    expect(playground.locator(".axis .amount").first).to_have_text("+3.0 σ")
    tab_to("#people-list button")
    playground.keyboard.press("Enter")
    expect(playground.locator("#face-list li")).to_have_count(8)
    playground.keyboard.press("Escape")
    expect(playground.locator("#people-list button").first).to_be_focused()


def test_a_stopped_service_is_said_in_words(
    page, start_service, eigen_model, sample_dir, expected_console_errors
):
    expected_console_errors.append("net::ERR_")
    service = start_service(eigen_model)
    page.goto(service.url, wait_until="networkidle")
    service.stop()

    choose(page, (sample_dir / "test/s1/9.png").read_bytes())

    expect(page.locator("#picture-error")).to_contain_text("The service did not answer")
