"""The tables, as numbered migrations. Add a migration; never edit one that has been released.

Every `key`, `face` and `person` is a salted hash. What must be erasable (a name, a crop, a vector) has a
table of its own, and follows a `{padding}` column that the SQLite adapter explains.
"""

import secrets
from collections.abc import Mapping

from eigenfaces.errors import GalleryError
from eigenfaces.gallery.store import Revision, Session

MIGRATIONS = {
    1: (
        "CREATE TABLE eigenfaces_gallery (version INTEGER NOT NULL, salt TEXT NOT NULL)",
        "CREATE TABLE eigenfaces_revisions (number {serial} PRIMARY KEY, token TEXT NOT NULL)",
        "CREATE TABLE eigenfaces_names (person TEXT PRIMARY KEY, {padding} name {bytes} NOT NULL)",
        # Enrolled faces.
        """CREATE TABLE eigenfaces_faces (
            face TEXT PRIMARY KEY, person TEXT NOT NULL, revision BIGINT NOT NULL)""",
        "CREATE INDEX eigenfaces_faces_person ON eigenfaces_faces (person)",
        "CREATE INDEX eigenfaces_faces_revision ON eigenfaces_faces (revision)",
        """CREATE TABLE eigenfaces_crops (
            face TEXT PRIMARY KEY, {padding} placement TEXT NOT NULL, crop {bytes} NOT NULL)""",
        """CREATE TABLE eigenfaces_vectors (
            face TEXT NOT NULL, model TEXT NOT NULL, turn BIGINT NOT NULL, {padding} vector {bytes} NOT NULL,
            PRIMARY KEY (face, model))""",
        # Pictures that were deleted, whether enrolled or trained on.
        "CREATE TABLE eigenfaces_deletions (face TEXT PRIMARY KEY, revision BIGINT NOT NULL)",
        "CREATE INDEX eigenfaces_deletions_revision ON eigenfaces_deletions (revision)",
        # Who a training label stands for now. A mark without a person has been withdrawn.
        """CREATE TABLE eigenfaces_marks (
            key TEXT PRIMARY KEY, person TEXT, deleted INTEGER NOT NULL, revision BIGINT NOT NULL)""",
        "CREATE INDEX eigenfaces_marks_person ON eigenfaces_marks (person)",
        "CREATE INDEX eigenfaces_marks_revision ON eigenfaces_marks (revision)",
    ),
}
VERSION = max(MIGRATIONS)

# What a backup holds.
CONTENTS = {
    "eigenfaces_names": ("person", "name"),
    "eigenfaces_faces": ("face", "person", "revision"),
    "eigenfaces_crops": ("face", "placement", "crop"),
    "eigenfaces_vectors": ("face", "model", "turn", "vector"),
    "eigenfaces_deletions": ("face", "revision"),
    "eigenfaces_marks": ("key", "person", "deleted", "revision"),
}

HEAD = "SELECT number, token FROM eigenfaces_revisions ORDER BY number DESC LIMIT 1"
KEPT_REVISIONS = 10_000  # a process that falls further behind reads everything again


def version(session: Session, name: str) -> int:
    """The format of a store that has our tables."""
    rows = session.run("SELECT version FROM eigenfaces_gallery")
    if len(rows) != 1 or not isinstance(rows[0][0], int):
        raise damaged(name, "it does not say its format")
    found: int = rows[0][0]
    if found > VERSION:
        raise GalleryError(
            f"The gallery {name} has format {found}, but this release reads up to {VERSION}. "
            "Upgrade Eigenfaces."
        )
    return found


def migrate(session: Session, found: int, dialect: Mapping[str, str]) -> None:
    """Bring the tables up from format `found`, which is 0 where there are none. Needs the write lock."""
    for number in range(found + 1, VERSION + 1):
        for statement in MIGRATIONS[number]:
            session.run(statement.format_map(dialect))
        if number == 1:
            session.run("INSERT INTO eigenfaces_gallery VALUES (1, '')")
        session.run("UPDATE eigenfaces_gallery SET version = ?", [number])


def head(session: Session) -> Revision | None:
    rows = session.run(HEAD)
    return Revision(*rows[0]) if rows else None


def salt(session: Session) -> str:
    return str(session.run("SELECT salt FROM eigenfaces_gallery")[0][0])


def set_salt(session: Session, value: str) -> None:
    session.run("UPDATE eigenfaces_gallery SET salt = ?", [value])


def add_revision(session: Session, number: int) -> None:
    session.run("INSERT INTO eigenfaces_revisions VALUES (?, ?)", [number, secrets.token_hex(8)])
    session.run("DELETE FROM eigenfaces_revisions WHERE number <= ?", [number - KEPT_REVISIONS])


def damaged(name: str, cause: object) -> GalleryError:
    return GalleryError(f"The gallery {name} is damaged ({cause}). Move it aside and restore a backup.")
