"""Reading what has changed in the store since a revision."""

import secrets
from dataclasses import dataclass

from eigenfaces.gallery import schema
from eigenfaces.gallery.keys import Keys
from eigenfaces.gallery.store import Revision, Store


@dataclass
class Changes:
    head: Revision | None
    keys: Keys
    whole: bool  # these are all that there is, and replace whatever was known
    enrolled: dict[str, str]  # face: label
    deleted: list[str]
    marks: dict[str, str | None]  # key: the label it leads to, or None for a deleted person
    withdrawn: list[str]  # marks that no longer hold


def read_changes(store: Store, since: Revision | None) -> Changes:
    if store.head() is None:
        # The salt is only a proposal: the first process to write makes its own the store's.
        return Changes(
            None, Keys(secrets.token_hex(16)), True, enrolled={}, deleted=[], marks={}, withdrawn=[]
        )
    with store.reading() as session:
        schema.version(session, store.name)
        keys = Keys(schema.salt(session))
        # After a restore, the revision that this process knows is no part of the store's history.
        known = since and session.run(
            "SELECT 1 FROM eigenfaces_revisions WHERE number = ? AND token = ?", since
        )
        after = [since.number if since and known else 0]
        named = "LEFT JOIN eigenfaces_names USING (person) WHERE revision > ? ORDER BY revision"
        faces = session.run(f"SELECT face, person, name FROM eigenfaces_faces {named}", after)
        marks = session.run(f"SELECT key, person, name, deleted FROM eigenfaces_marks {named}", after)
        deleted = session.run("SELECT face FROM eigenfaces_deletions WHERE revision > ?", after)
        head = schema.head(session)

    def label(person: str, name: bytes | None) -> str:
        text = (name or b"").decode(errors="replace")
        if keys.person(text) != person:
            raise schema.damaged(store.name, "a name does not match its hash")
        return text

    return Changes(
        head,
        keys,
        whole=not known,
        enrolled={face: label(person, name) for face, person, name in faces},
        deleted=[face for (face,) in deleted],
        marks={key: None if gone else label(person, name) for key, person, name, gone in marks if person},
        withdrawn=[key for key, person, _, _ in marks if not person],
    )
