"""This process's copy of the gallery, and how it keeps up with the store."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from eigenfaces.errors import GalleryError
from eigenfaces.gallery.changes import read_changes
from eigenfaces.gallery.edit import Edit
from eigenfaces.gallery.faces import Embed, TrainingFaces
from eigenfaces.gallery.roster import INDEXES, Roster
from eigenfaces.gallery.store import Store
from eigenfaces.gallery.vectors import Vectors


class Mirror:
    """A process learns of its own writes as it learns of anyone's, by reading them back."""

    def __init__(self, store: Store, training: TrainingFaces, embed: Embed) -> None:
        self._store, self._training = store, training
        self.vectors = Vectors(store, training.model_id, INDEXES[training.geometry].dtype, embed)
        self.lock = threading.Lock()  # around any use of a roster; never held while the store is asked
        self._catching_up = threading.Lock()
        self._roster = self._read(None)

    def current(self) -> Roster:
        """A roster that holds every write acknowledged so far."""
        if self._store.head() != self._roster.head:
            with self._catching_up:
                if self._store.head() != self._roster.head:
                    self._roster = self._read(self._roster)
        return self._roster

    @contextmanager
    def editing(self, erases: bool = False) -> Iterator[Edit]:
        self.current()  # the bulk of any catching up, before others have to wait for it
        with self._store.writing(erases) as session:
            yield Edit(session, self.current())
        # Here rather than in the next search. The write has succeeded even if this fails.
        with suppress(GalleryError):
            self.current()

    def _read(self, roster: Roster | None) -> Roster:
        since = roster.head if roster else None
        changes = read_changes(self._store, since)
        vectors = self.vectors.fetch(list(changes.enrolled))
        if roster is None or (changes.whole and since):
            roster = Roster(self._training, changes.keys)
            roster.apply(changes, vectors)
            return roster
        with self.lock:
            if roster.keys != changes.keys:
                roster.rekey(changes.keys)
            roster.apply(changes, vectors)
        return roster
