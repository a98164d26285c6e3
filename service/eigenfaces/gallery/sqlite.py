"""The default store: one SQLite file, made by the first write.

It uses a write-ahead log, so that readers never wait for a writer. Each write ends by emptying the log,
which erases what was deleted and leaves the whole gallery in the one file.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from eigenfaces.errors import GalleryError
from eigenfaces.gallery import schema
from eigenfaces.gallery.store import PATIENCE, Revision, Row, Session

PAGE = 2048
# When SQLite rebalances a tree it leaves copies of rows in the pages' free space, where secure_delete never
# finds them. A page of padding pushes the columns after it onto overflow pages, which are never copied.
DIALECT = {"serial": "INTEGER", "bytes": "BLOB", "padding": f"padding BLOB DEFAULT (zeroblob({PAGE})),"}
RETRY = 0.005  # seconds; SQLite's own waits grow to 100 ms, in which other writers overtake
NO_ROOM_FOR_INDEX = (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE)


class SqliteSession:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.sees_writes = True

    def run(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        return self.connection.execute(sql, parameters).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def stream(self, sql: str) -> Iterator[Row]:
        return self.connection.execute(sql)

    def close(self) -> None:
        self.connection.close()

    def insist(self, sql: str, patience: float) -> None:
        """Run a statement that needs a lock, as soon as the lock is free."""
        deadline = time.monotonic() + patience
        while True:
            try:
                self.run(sql)
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            time.sleep(RETRY / 10)

    def empty_log(self, patience: float) -> bool:
        """False if a reader kept the log in use for too long."""
        deadline = time.monotonic() + patience
        while self.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            if time.monotonic() > deadline:
                return False
            time.sleep(RETRY / 10)
        return True


class SqliteStore:
    remote = False

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = os.path.realpath(path)
        self._lock = threading.Lock()
        # One connection stays open to watch the head. Transactions open their own.
        self._watcher: SqliteSession | None = None
        self._file: tuple[int, int, int] | None = None  # inode, size and time when the head was last read
        self._head: Revision | None = None
        self._checked: int | None = None  # inode

    def head(self) -> Revision | None:
        with self._lock:
            try:
                return self._look()
            except BaseException:
                self._stop_watching()
                with self._explained():
                    raise

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), closing(self._connect_to_read()) as session:
            session.run("BEGIN")
            yield session

    @contextmanager
    def writing(self, erases: bool = False, patience: float = PATIENCE) -> Iterator[Session]:
        with self._explained():
            if self.head() is None:
                self._create()
            with closing(self._connect()) as session:
                session.run("PRAGMA synchronous = FULL")
                session.run("PRAGMA secure_delete = ON")
                session.run(f"PRAGMA busy_timeout = {RETRY * 1000:.0f}")
                session.insist("PRAGMA journal_mode = WAL", patience)
                session.insist("BEGIN IMMEDIATE", patience)
                schema.migrate(session, self._version(session), DIALECT)
                yield session
                session.run("COMMIT")
                self._empty_log(session, erases)

    def close(self) -> None:
        with self._lock:
            self._stop_watching()

    def _look(self) -> Revision | None:
        try:
            status = os.stat(self._path)  # noqa: PTH116 (every search passes here)
        except FileNotFoundError:
            self._stop_watching()
            return None
        before, self._file = self._file, (status.st_ino, status.st_size, status.st_mtime_ns)
        if self._watcher and self._watcher.sees_writes and before and before[0] == status.st_ino:
            # An error, or a changed file with no new revision, may mean that the file was overwritten
            # behind SQLite's back. A fresh connection will tell.
            with suppress(sqlite3.DatabaseError):
                seen, self._head = self._head, schema.head(self._watcher)
                if before == self._file or seen != self._head:
                    return self._head
        self._stop_watching()
        self._watcher = self._connect_to_read()
        if self._version(self._watcher) == 0:
            self._stop_watching()
            return None
        if self._checked != status.st_ino:
            self._check(self._watcher)
            self._checked = status.st_ino
        self._head = schema.head(self._watcher)
        return self._head

    def _check(self, session: Session) -> None:
        """Damage to these small tables would lose faces in silence. The large ones carry checksums."""
        for table in ("eigenfaces_revisions", "eigenfaces_faces", "eigenfaces_deletions", "eigenfaces_marks"):
            if session.run(f"PRAGMA integrity_check({table})") != [("ok",)]:
                raise schema.damaged(self.name, f"its table {table} fails SQLite's check")

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _create(self) -> None:
        path = Path(self._path)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(0o600, exist_ok=False)
        except FileExistsError:
            path.chmod(0o600)  # SQLite gives its side files the mode of this one

    def _connect(self) -> SqliteSession:
        path = Path(self._path)
        if self._watcher is None:
            self._discard_stale_index()
        # SQLite cannot start a log in a read-only folder, but without one the file is whole as it is.
        frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        session = self._open("mode=ro&immutable=1" if frozen else "mode=rw", PATIENCE)
        session.run(f"PRAGMA page_size = {PAGE}")
        return session

    def _connect_to_read(self) -> SqliteSession:
        """A full disk has no room for the log's index, but while the log is empty the file is whole."""
        session = self._connect()
        try:
            session.run("PRAGMA schema_version")
        except sqlite3.Error as error:
            session.close()
            log = Path(f"{self._path}-wal")
            if error.sqlite_errorcode not in NO_ROOM_FOR_INDEX or (log.exists() and log.stat().st_size):
                raise
            session = self._open("mode=ro&immutable=1", PATIENCE)
            session.sees_writes = False
        return session

    def _open(self, options: str, timeout: float) -> SqliteSession:
        uri = f"{Path(self._path).as_uri()}?{options}"
        return SqliteSession(
            sqlite3.connect(uri, timeout, isolation_level=None, check_same_thread=False, uri=True)
        )

    def _discard_stale_index(self) -> None:
        """Start afresh with the log's index, which a worker may still hold for a file that was replaced.

        Getting the exclusive lock proves that nobody uses the index for this file.
        """
        index = Path(f"{self._path}-shm")
        if index.exists():
            with suppress(sqlite3.Error, OSError), closing(self._open("mode=rw", 0)) as session:
                session.run("PRAGMA locking_mode = EXCLUSIVE")
                session.run("BEGIN EXCLUSIVE")
                index.unlink()

    def _version(self, session: Session) -> int:
        tables = session.run("SELECT name FROM sqlite_master")
        if not tables:
            return 0
        if ("eigenfaces_gallery",) not in tables:
            raise GalleryError(
                f"{self.name} is another program's database. Give the gallery a file of its own."
            )
        return schema.version(session, self.name)

    def _empty_log(self, session: SqliteSession, erases: bool) -> None:
        # The write is safe in the log already, so only an erasure cares whether this succeeds.
        with suppress(sqlite3.Error):
            if session.empty_log(PATIENCE if erases else 0):
                return
        if erases:
            raise GalleryError(
                f"The change is made, but what it removed is still in the files of {self.name}: another "
                "program is reading them, or the disk is full. The first write after that will erase it."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:  # a message may quote damaged bytes
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> GalleryError:
        cause = error.strerror if isinstance(error, OSError) else error
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if isinstance(error, OSError) or code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            advice = "It must be a file that this user may write, in a folder that they may write, with room."
        elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            advice = "The disk is full or failing. Nothing was changed; make room and try again."
        elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL):
            advice = "Another program holds it. Nothing was changed; close that program or try again."
        else:
            return schema.damaged(self.name, cause)
        return GalleryError(f"The gallery {self.name} cannot be used ({cause}). {advice}")
