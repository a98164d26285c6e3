"""A page in real Chromium. A test that uses it fails on a console error or an outside request."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
LOOPBACK = ("127.0.0.1", "localhost")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND" + "".join(f", EXCLUDE {host}" for host in LOOPBACK),
    "--use-fake-device-for-media-stream",
]


@pytest.fixture(scope="module")
def browser():
    # Playwright holds an event loop on this thread until it stops. With session scope,
    # `asyncio.run` would fail in every later test.
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("No Chromium on PATH. Install it (Debian: apt install chromium) to run the browser tests.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def expected_console_errors():
    """Append part of the text of each error that the test provokes on purpose, such as "status of 401"."""
    return []


@pytest.fixture
def page(browser, expected_console_errors):
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    page = context.new_page()
    faults = []

    def on_console(message):
        if message.type == "error" and not any(text in message.text for text in expected_console_errors):
            faults.append(f"console error: {message.text} ({message.location['url']})")

    def on_request(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.hostname not in LOOPBACK:
            faults.append(f"outside request: {request.url}")

    page.on("console", on_console)
    page.on("pageerror", lambda error: faults.append(f"uncaught exception: {error}"))
    context.on("request", on_request)
    yield page
    context.close()
    assert not faults, "\n".join(faults)
