"""From a location to its store."""

from pathlib import Path

from eigenfaces.errors import GalleryError, MissingExtraError
from eigenfaces.gallery.location import is_url, redacted
from eigenfaces.gallery.sqlite import SqliteStore
from eigenfaces.gallery.store import Store


def open_store(location: str | Path) -> Store:
    if not is_url(location):
        return SqliteStore(Path(location).expanduser())
    if not str(location).startswith(("postgresql://", "postgres://")):
        raise GalleryError(
            f"A gallery is a file's path or a postgresql:// URL, but got {redacted(location)}."
        )
    try:
        from eigenfaces.gallery.postgres import PostgresStore
    except ImportError as error:
        raise MissingExtraError.of("A PostgreSQL gallery", "postgres") from error
    return PostgresStore(str(location))
