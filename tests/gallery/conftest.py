import pytest


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """An empty gallery in each store."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return tmp_path / "store" / "people.db"


@pytest.fixture
def opened():
    """Opens a toy model's gallery, and closes it after the test."""
    galleries = []

    def open_gallery(model, location):
        galleries.append(model.open(location))
        return galleries[-1]

    yield open_gallery
    for gallery in galleries:
        gallery.close()
