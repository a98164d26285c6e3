"""Backup and restore, both safe while a service runs. A backup is a SQLite gallery, whichever the store."""

import tempfile
from contextlib import closing
from pathlib import Path

from eigenfaces.errors import GalleryError
from eigenfaces.gallery import schema
from eigenfaces.gallery.changes import read_changes
from eigenfaces.gallery.sqlite import SqliteStore
from eigenfaces.gallery.store import Session, Store
from eigenfaces.gallery.stores import open_store


def back_up(location: str | Path, path: Path) -> None:
    """Copy the gallery at `location` to a new file."""
    with closing(open_store(location)) as store:
        write_backup(store, path)


def restore(path: Path, location: str | Path) -> None:
    """Replace the gallery at `location` with a backup, in one transaction."""
    with closing(SqliteStore(path)) as backup, closing(open_store(location)) as store:
        if backup.head() is None:
            raise GalleryError(f"There is no backup at {path}. Check the path.")
        if path.resolve() == Path(store.name).resolve():
            raise GalleryError(f"{path} is the gallery itself. Name a backup to restore.")
        read_changes(backup, None)  # refuses one that could not be opened afterwards
        with store.writing(erases=True) as target:
            for table in (*schema.CONTENTS, "eigenfaces_revisions"):
                target.run(f"DELETE FROM {table}")
            _copy(backup, target)


def write_backup(store: Store, path: Path) -> None:
    if path.exists():
        raise GalleryError(f"{path} exists, and a backup overwrites nothing. Choose another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            with closing(SqliteStore(draft)) as backup, backup.writing(erases=True) as target:
                if store.head():
                    _copy(store, target)
                else:
                    schema.set_salt(target, read_changes(store, None).keys.salt)
                    schema.add_revision(target, 1)
            draft.rename(path)
    except OSError as error:
        raise GalleryError(f"Cannot write {path} ({error.strerror}). Choose another place.") from error


def _copy(store: Store, target: Session) -> None:
    """Fill empty tables. The revision gets a new token, so that every process reads them afresh."""
    with store.reading() as source:
        schema.set_salt(target, schema.salt(source))
        schema.add_revision(target, source.run(schema.HEAD)[0][0])
        for table, columns in schema.CONTENTS.items():
            names, places = ", ".join(columns), ", ".join("?" * len(columns))
            rows = source.stream(f"SELECT {names} FROM {table}")
            target.run_many(f"INSERT INTO {table} ({names}) VALUES ({places})", rows)
