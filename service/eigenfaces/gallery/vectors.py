"""Enrolled faces' vectors under one model. The store only caches them: the crops are what lasts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import xxhash

from eigenfaces.core.arrays import Vector
from eigenfaces.core.parallel import in_parallel
from eigenfaces.errors import GalleryError, PictureError
from eigenfaces.gallery import schema
from eigenfaces.gallery.faces import Embed
from eigenfaces.gallery.store import Row, Session, Store

BATCH = 256  # faces to a transaction, so that none holds up an erasure or fills the memory with crops
KEPT_MODELS = 2  # the old and the new one of a rolling update
CHECKSUM = 8  # bytes
CROPS = "face, crop, placement FROM eigenfaces_faces LEFT JOIN eigenfaces_crops USING (face)"


@dataclass
class Vectors:
    store: Store
    model: str
    dtype: np.dtype[Any]
    embed: Embed

    def fetch(self, faces: Sequence[str]) -> dict[str, Vector]:
        """Embed what this model has not seen. A face that has been deleted meanwhile is left out."""
        found: dict[str, Vector] = {}
        for start in range(0, len(faces), BATCH):
            batch = faces[start : start + BATCH]
            with self.store.reading() as session:
                stored = _among(session, "face, vector FROM eigenfaces_vectors", batch, self.model)
                found.update((face, self._unpack(blob)) for face, blob in stored if _is_whole(blob))
                missing = [face for face in batch if face not in found]
                crops = _among(session, CROPS, missing)
            if crops:
                found.update(self._embed_all(crops))
        return found

    def save(self, session: Session, vectors: Mapping[str, Vector]) -> None:
        """Keep the vectors of faces that are still enrolled, in place of those of older models."""
        session.run_many(
            """INSERT INTO eigenfaces_vectors (face, model, turn, vector)
            SELECT face, ?, (SELECT COALESCE(MAX(turn), 0) + 1 FROM eigenfaces_vectors WHERE face = ?), ?
            FROM eigenfaces_faces WHERE face = ?
            ON CONFLICT (face, model) DO UPDATE SET vector = excluded.vector""",
            [(self.model, face, self._pack(vector), face) for face, vector in vectors.items()],
        )
        session.run_many(
            f"""DELETE FROM eigenfaces_vectors WHERE face = ?
            AND turn <= (SELECT MAX(turn) FROM eigenfaces_vectors WHERE face = ?) - {KEPT_MODELS}""",
            [(face, face) for face in vectors],
        )

    def _embed_all(self, crops: list[Row]) -> dict[str, Vector]:
        chunks = in_parallel(lambda rows: [self._embed_one(row) for row in rows], crops)
        vectors = dict(chain.from_iterable(chunks))
        # A store that is read-only, full or busy can still be searched; the next start embeds these again.
        with suppress(GalleryError), self.store.writing(patience=0.05) as session:
            self.save(session, vectors)
        return vectors

    def _embed_one(self, row: Row) -> tuple[str, Vector]:
        face, crop, placement = row
        try:
            return face, np.asarray(self.embed(crop or b"", placement), self.dtype)
        except (PictureError, ValueError) as error:
            raise schema.damaged(self.store.name, f"the picture of face {face} cannot be read") from error

    def _pack(self, vector: Vector) -> bytes:
        values = np.asarray(vector, self.dtype).tobytes()
        return xxhash.xxh3_64_digest(values) + values

    def _unpack(self, blob: bytes) -> Vector:
        return np.frombuffer(blob, self.dtype, offset=CHECKSUM)


def _is_whole(blob: bytes) -> bool:
    return xxhash.xxh3_64_digest(memoryview(blob)[CHECKSUM:]) == blob[:CHECKSUM]


def _among(session: Session, what: str, faces: Sequence[str], model: str | None = None) -> list[Row]:
    if not faces:
        return []
    sql = f"SELECT {what} WHERE face IN ({', '.join('?' * len(faces))})"
    return session.run(sql, faces) if model is None else session.run(f"{sql} AND model = ?", [*faces, model])
