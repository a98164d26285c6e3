"""Enrolling many faces, a transaction for each batch, without letting one refusal stop the rest."""

from collections.abc import Iterator
from itertools import islice

from eigenfaces.errors import ConflictError
from eigenfaces.gallery.gallery import Gallery, NewFace

_BATCH = 64


def add_in_batches(
    gallery: Gallery, faces: Iterator[tuple[str, NewFace]]
) -> tuple[int, int, list[tuple[str, str]]]:
    """Takes named faces. Gives how many were new, how many known, and the name and reason of each refused."""
    new: list[bool] = []
    refused = []

    def add(batch: list[tuple[str, NewFace]]) -> None:
        try:
            new.extend(is_new for _, is_new in gallery.add([face for _, face in batch]))
        except ConflictError as error:
            if len(batch) == 1:
                refused.append((batch[0][0], str(error)))
            else:
                add(batch[: len(batch) // 2])
                add(batch[len(batch) // 2 :])

    while batch := list(islice(faces, _BATCH)):
        add(batch)
    return sum(new), len(new) - sum(new), refused
