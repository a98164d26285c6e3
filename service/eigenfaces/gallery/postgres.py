"""A store that many replicas share: PostgreSQL."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from eigenfaces.errors import GalleryError
from eigenfaces.gallery import schema
from eigenfaces.gallery.location import redacted
from eigenfaces.gallery.store import PATIENCE, Revision, Row, Session

DIALECT = {"serial": "BIGINT", "bytes": "BYTEA", "padding": ""}
DEFAULTS = {"connect_timeout": 3, "application_name": "eigenfaces"}  # the URL may override them
IDLE_CONNECTIONS = 8
SHORT_WAIT, LONG_WAIT = 3.0, 120.0  # seconds for an answer: to the first statement, and within a transaction

BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# The timeout frees the lock of a replica that has vanished.
BEGIN_WRITING = f"""BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on;
    SET LOCAL idle_in_transaction_session_timeout = '{LONG_WAIT:.0f}s'"""
# Writers take their numbers under this lock and hold it until their commit shows, so no reader skips one.
LOCK = "SELECT pg_advisory_xact_lock(hashtext('eigenfaces'), hashtext(current_schema()))"
HAS_TABLES = """SELECT 1 FROM pg_tables
    WHERE tablename = 'eigenfaces_gallery' AND schemaname = ANY(current_schemas(false))"""


class Connection(psycopg.Connection[Row]):
    """Gives up on a server that has gone silent, which none of the server's own timeouts can do."""

    answer_within = SHORT_WAIT

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        return super().wait(gen, interval, timeout or self.answer_within)


class PostgresSession:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def run(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        # Binary results halve the size of a vector, but a script of several statements cannot ask for them.
        cursor = self.connection.execute(sql.replace("?", "%s"), parameters or None, binary=bool(parameters))
        return cursor.fetchall() if cursor.description else []

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        rows = iter(rows)
        while some := list(islice(rows, 256)):
            self.connection.cursor().executemany(sql.replace("?", "%s"), some)

    def stream(self, sql: str) -> Iterator[Row]:
        self.run(f"DECLARE copying CURSOR FOR {sql}")
        while rows := self.connection.execute(
            "FETCH 256 FROM copying", binary=True, prepare=False
        ).fetchall():
            yield from rows
        self.run("CLOSE copying")

    def lock(self, patience: float) -> None:
        self.run(f"SET LOCAL lock_timeout = {patience * 1000:.0f}; {LOCK}")


class PostgresStore:
    remote = True

    def __init__(self, url: str) -> None:
        self.name = redacted(url)
        self._options: dict[str, Any] = DEFAULTS | _parse(url)
        self._idle: deque[PostgresSession] = deque()

    def head(self) -> Revision | None:
        with self._session(schema.HEAD) as (_, rows):
            return Revision(*rows[0]) if rows else None

    def reading(self) -> AbstractContextManager[Session]:
        return self._transaction(BEGIN_READING)

    @contextmanager
    def writing(self, erases: bool = False, patience: float = PATIENCE) -> Iterator[Session]:
        with self._transaction(BEGIN_WRITING) as session:
            session.lock(patience)
            schema.version(session, self.name)
            yield session

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[PostgresSession]:
        with self._session(begin) as (session, _):
            session.connection.answer_within = LONG_WAIT
            yield session
            session.run("COMMIT")

    @contextmanager
    def _session(self, first: str) -> Iterator[tuple[PostgresSession, list[Row]]]:
        """A connection that has just answered `first`. One that meets any error is not used again."""
        session = None
        try:
            with suppress(IndexError):
                session = self._idle.pop()
            if session:
                try:
                    session.connection.answer_within = SHORT_WAIT
                    rows = session.run(first)
                except psycopg.Error:  # perhaps the server has restarted, and then the others are dead too
                    session.connection.close()
                    self.close()
                    session = None
            if session is None:
                session = PostgresSession(Connection.connect(autocommit=True, **self._options))
                self._migrate(session)
                rows = session.run(first)
            yield session, rows
            if len(self._idle) < IDLE_CONNECTIONS:
                self._idle.append(session)
                session = None
        except psycopg.Error as error:
            raise self._explain(error) from None
        finally:
            if session:
                session.connection.close()

    def _migrate(self, session: PostgresSession) -> None:
        if self._version(session) < schema.VERSION:
            session.connection.answer_within = LONG_WAIT
            session.run(BEGIN_WRITING)
            session.lock(LONG_WAIT)
            schema.migrate(session, self._version(session), DIALECT)  # another replica may have been first
            session.run("COMMIT")

    def _version(self, session: Session) -> int:
        return schema.version(session, self.name) if session.run(HAS_TABLES) else 0

    def _explain(self, error: psycopg.Error) -> GalleryError:
        cause = str(error).partition("\n")[0]
        if isinstance(error, psycopg.errors.LockNotAvailable):
            advice = "Another writer holds it. Nothing was changed; try again."
        elif isinstance(error, psycopg.OperationalError):
            advice = "Check the URL, and that the server is running and has room."
        else:
            advice = "Check that this user may create and change tables in that database."
        return GalleryError(f"The gallery {self.name} cannot be used ({cause}). {advice}")


def _parse(url: str) -> dict[str, Any]:
    # libpq would take part of such a password for a host or a port, and quote it in its errors.
    if re.fullmatch(r"\w+://([^/@?]*@)?[^@]*", url):
        with suppress(psycopg.Error):
            return conninfo_to_dict(url)
    raise GalleryError(
        f"Cannot read the URL {redacted(url)}. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, /, ?, % or space in the password percent-encoded (%40, %2F, %3F, %25, %20)."
    )
