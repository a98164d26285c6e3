"""Writing one revision. Every row that it touches takes its number, by which readers find it."""

from collections.abc import Iterable, Mapping

from eigenfaces.gallery import schema
from eigenfaces.gallery.faces import NewFace
from eigenfaces.gallery.index import Face, Member
from eigenfaces.gallery.roster import Roster
from eigenfaces.gallery.store import Session

MARK = """INSERT INTO eigenfaces_marks (key, person, deleted, revision) VALUES (?, ?, ?, ?) ON CONFLICT (key)
    DO UPDATE SET person = excluded.person, deleted = excluded.deleted, revision = excluded.revision"""
MARK_IF_FREE = f"{MARK} WHERE eigenfaces_marks.person IS NULL"


class Edit:
    """The session holds the store's write lock and the roster is up to date, so neither can change."""

    def __init__(self, session: Session, roster: Roster) -> None:
        self.session, self.roster, self._keys = session, roster, roster.keys
        self._revision = roster.head.number + 1 if roster.head else 1
        schema.add_revision(session, self._revision)
        if roster.head is None:
            schema.set_salt(session, self._keys.salt)

    def enrol(self, faces: Mapping[str, NewFace]) -> None:
        people = self._name({face.label for face in faces.values()})
        self.session.run_many(
            "INSERT INTO eigenfaces_faces (face, person, revision) VALUES (?, ?, ?)",
            [(key, people[face.label], self._revision) for key, face in faces.items()],
        )
        self.session.run_many(
            "INSERT INTO eigenfaces_crops (face, placement, crop) VALUES (?, ?, ?)",
            [(key, face.placement, face.crop) for key, face in faces.items()],
        )
        # A deleted person is back. A mark that would only lead from their name to itself is withdrawn.
        self.session.run_many(
            """UPDATE eigenfaces_marks SET deleted = 0, person = NULLIF(person, key), revision = ?
            WHERE person = ? AND deleted = 1""",
            [(self._revision, person) for person in people.values()],
        )

    def rename(self, member: Member, label: str) -> None:
        old, new = self._keys.person(member.label), self._name([label])[label]
        self.session.run(
            "UPDATE eigenfaces_faces SET person = ?, revision = ? WHERE person = ?",
            [new, self._revision, old],
        )
        self._let_go(old, heir=new)
        # A name that was only ever enrolled gets no mark: it may have been a mistake, and someone else's.
        if (folder := self.roster.folders.get(member.label)) and folder.shown_as == member.label:
            self.session.run(MARK_IF_FREE, [old, new, 0, self._revision])
        self.session.run_many(
            MARK,
            [
                (self._keys.filed(self.roster.key(face), filed_under), new, 0, self._revision)
                for face in member.faces.values()
                for filed_under in (self.roster.filed_under(face), label)
            ],
        )

    def delete_face(self, face: Face) -> None:
        self._erase([face])
        if len(self.roster.index.people[face.label].faces) == 1:
            self._let_go(self._keys.person(face.label), heir=None)

    def delete_person(self, member: Member) -> None:
        person = self._keys.person(member.label)
        self._erase(member.faces.values())
        self._let_go(person, heir=person, deleted=True)
        self.session.run(MARK_IF_FREE, [person, person, 1, self._revision])

    def _name(self, labels: Iterable[str]) -> dict[str, str]:
        people = {label: self._keys.person(label) for label in labels}
        self.session.run_many(
            "INSERT INTO eigenfaces_names (person, name) VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(person, label.encode()) for label, person in people.items()],
        )
        return people

    def _let_go(self, person: str, heir: str | None, deleted: bool = False) -> None:
        """Erase a name, and point the marks that led to it at `heir`."""
        self.session.run("DELETE FROM eigenfaces_names WHERE person = ?", [person])
        self.session.run(
            """UPDATE eigenfaces_marks SET person = ?, deleted = ?, revision = ?
            WHERE person = ? AND deleted = 0""",
            [heir, int(deleted), self._revision, person],
        )

    def _erase(self, faces: Iterable[Face]) -> None:
        keys = [self.roster.key(face) for face in faces]
        for table in ("eigenfaces_faces", "eigenfaces_crops", "eigenfaces_vectors"):
            self.session.run_many(f"DELETE FROM {table} WHERE face = ?", [(key,) for key in keys])
        self.session.run_many(
            """INSERT INTO eigenfaces_deletions (face, revision) VALUES (?, ?)
            ON CONFLICT (face) DO UPDATE SET revision = excluded.revision""",
            [(key, self._revision) for key in keys],
        )
