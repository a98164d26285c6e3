from pathlib import Path

import pytest

from eigenfaces.errors import GalleryError
from eigenfaces.gallery.location import default_gallery, redacted
from eigenfaces.gallery.stores import open_store


def test_the_default_gallery_is_beside_the_model(tmp_path, monkeypatch):
    assert default_gallery(Path("models/default/")) == Path("models/default.gallery.db")
    assert default_gallery(Path("models/v1.2")) == Path("models/v1.2.gallery.db")
    monkeypatch.chdir(tmp_path)
    assert default_gallery(Path()) == tmp_path.parent / f"{tmp_path.name}.gallery.db"


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("models/a:b@c.db", "models/a:b@c.db"),
        ("postgresql://user@db:5432/people", "postgresql://user@db:5432/people"),
        ("postgresql://user:se@c/r:et@db:5432/people", "postgresql://user:***@db:5432/people"),
        (
            "postgresql://db/people?user=u&sslpassword=se&cret",
            "postgresql://db/people?user=u&sslpassword=***",
        ),
        (Path("postgresql://user:secret@db/people"), "postgresql:/user:***@db/people"),
    ],
)
def test_a_location_is_shown_without_its_password(location, shown):
    assert redacted(location) == shown


def test_another_kind_of_url_is_not_taken_for_a_file():
    with pytest.raises(
        GalleryError, match=r"postgresql:// URL, but got mysql://user:\*\*\*@127.0.0.1/people"
    ):
        open_store("mysql://user:secret@127.0.0.1/people")
