import pytest
from playwright.sync_api import expect
from support.playground import nearest
from support.processes import Service

expect.set_options(timeout=30_000)  # a busy machine is slow, not wrong


@pytest.fixture(autouse=True)
def services_outlive_the_page(start_service):
    """Set up first and so stopped last. Otherwise the page's last requests fail, with console errors."""


@pytest.fixture(scope="module")
def demo(default_model, tmp_path_factory):
    """A service with the samples on offer, for tests that leave its gallery as it is."""
    folder = tmp_path_factory.mktemp("demo")
    service = Service.start(default_model, folder=folder, env={"EIGENFACES_SAMPLES": "1"})
    yield service
    service.stop()


@pytest.fixture
def playground(page, demo):
    """The demo's page, once it has answered for the first sample."""
    page.goto(demo.url)
    expect(nearest(page)).to_have_text("s1")
    expect(page.locator("#rebuilt-caption")).to_have_text("From 25 eigenfaces")
    return page
