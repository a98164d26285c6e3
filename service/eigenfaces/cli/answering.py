"""Answers for one picture or many: in order, and with a bad picture's error in its place."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from eigenfaces.cli.output import print_json, say, warn
from eigenfaces.core.text import plural, printable
from eigenfaces.errors import FAULTS_OF_A_PICTURE, EigenfacesError

T = TypeVar("T")
Batch = Callable[[Sequence[Path]], Sequence[T | EigenfacesError]]

PICTURES_AT_A_TIME = 128  # enough to keep every core busy, few enough for answers to appear as they come


def as_batch(answer: Callable[[Path], T]) -> Batch[T]:
    """A batch call, on every core, for an answer that the engine gives one picture at a time."""
    from eigenfaces.core.parallel import answer_each

    return partial(answer_each, answer)


def print_answers(
    pictures: Sequence[Path], batch: Batch[T], describe: Callable[[Path, T], list[str]], as_json: bool
) -> None:
    """Fails at the end if any picture had no answer."""
    results: list[dict[str, Any]] = []
    failed = 0
    for picture, answer in _answers(pictures, batch):
        result: dict[str, Any] = {"picture": printable(str(picture))}
        if isinstance(answer, EigenfacesError):
            if not isinstance(answer, FAULTS_OF_A_PICTURE):
                raise answer  # an option or the gallery, which would fail every picture alike
            message = naming(picture, answer)
            if len(pictures) == 1:
                raise EigenfacesError(message) from answer
            failed += 1
            warn(message)
            result["error"] = {"kind": answer.kind, "detail": printable(str(answer))}
        elif as_json:
            result["answer"] = answer
        else:
            say(*(f"{picture}: {line}" for line in describe(picture, answer)))
        results.append(result)
    if as_json:
        print_json(results[0]["answer"] if len(pictures) == 1 else {"results": results})
    if failed:
        raise EigenfacesError(f"No answer for {failed:,} of {plural(len(pictures), 'picture')}.")


def naming(picture: Path, error: EigenfacesError) -> str:
    return str(error) if repr(str(picture)) in str(error) else f"{picture}: {error}"


def _answers(pictures: Sequence[Path], batch: Batch[T]) -> Iterator[tuple[Path, T | EigenfacesError]]:
    for start in range(0, len(pictures), PICTURES_AT_A_TIME):
        some = pictures[start : start + PICTURES_AT_A_TIME]
        yield from zip(some, batch(some), strict=True)
