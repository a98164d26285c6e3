"""Any number of pictures, sent in requests of a size that the service takes."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from eigenfaces.client.exchange import Exchange, Request
from eigenfaces.client.replies import answer_of, error_of, fields_of
from eigenfaces.client.uploads import Picture, picture_bytes
from eigenfaces.errors import EigenfacesError, InvalidInputError, TooLargeError

T = TypeVar("T")
Numbered = list[tuple[int, bytes]]  # pictures with their places in the caller's list

_PICTURES_A_REQUEST = 64
_BYTES_A_REQUEST = 16 * 2**20


def ask_in_batches(
    shape: type[T], path: str, query: dict[str, Any], images: Iterable[Picture]
) -> Exchange[list[T | EigenfacesError]]:
    if isinstance(images, str | bytes):
        raise InvalidInputError("A batch is a list of pictures. Put the one picture in a list.")
    answers: dict[int, T | EigenfacesError] = {}

    def readable() -> Iterator[tuple[int, bytes]]:
        for place, image in enumerate(images):
            try:
                yield place, picture_bytes(image)
            except EigenfacesError as error:
                answers[place] = error

    def send(batch: Numbered) -> Exchange[None]:
        files = [("image", (f"images[{place}]", data)) for place, data in batch]
        try:
            response = yield Request("POST", path, query, files=files)
        except TooLargeError as error:  # this service has lower limits, or one picture is past them
            if len(batch) == 1:
                answers[batch[0][0]] = error
            else:
                yield from send(batch[: len(batch) // 2])
                yield from send(batch[len(batch) // 2 :])
        else:
            for (place, _), result in zip(batch, fields_of(response)["results"], strict=True):
                answers[place] = error_of(result) if "type" in result else answer_of(shape, result)

    for batch in _batches(readable()):
        yield from send(batch)
    return [answers[place] for place in sorted(answers)]


def _batches(pictures: Iterable[tuple[int, bytes]]) -> Iterator[Numbered]:
    batch: Numbered = []
    for picture in pictures:
        batch.append(picture)
        if len(batch) == _PICTURES_A_REQUEST or sum(len(data) for _, data in batch) >= _BYTES_A_REQUEST:
            yield batch
            batch = []
    if batch:
        yield batch
