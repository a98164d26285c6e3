"""Working through a data set's pictures on every core."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from eigenfaces.core.parallel import in_parallel
from eigenfaces.datasets.dataset import Dataset, Item, Progress, Skipped
from eigenfaces.errors import (
    FAULTS_OF_A_PICTURE,
    DatasetError,
    PictureError,
    TooLargeError,
)
from eigenfaces.imaging.decode import Picture

T = TypeVar("T")


def read_each(
    dataset: Dataset,
    work: Callable[[Item, Picture], T],
    skipped: list[Skipped],
    progress: Progress | None = None,
    stage: str = "Reading",
) -> Iterator[tuple[Item, T]]:
    """Yield each item with what `work` makes of its picture, in order.

    A picture that is broken, too large or without a clear face is added to `skipped`. Once more than half
    of the data set has proved broken, that is an error.
    """

    def attempt(item: Item) -> T | _Refusal:
        try:
            return work(item, item.open(dataset.limits))
        except FAULTS_OF_A_PICTURE as error:
            return _Refusal(str(error), broken=isinstance(error, PictureError | TooLargeError))

    total, done = len(dataset.items), 0
    broken: list[Skipped] = []
    with closing(in_parallel(lambda chunk: list(map(attempt, chunk)), dataset.items)) as chunks:
        for outcomes in chunks:
            for item, outcome in zip(dataset.items[done : done + len(outcomes)], outcomes, strict=True):
                if not isinstance(outcome, _Refusal):
                    yield item, outcome
                    continue
                skipped.append(Skipped(item.name, outcome.reason))
                if outcome.broken:
                    broken.append(skipped[-1])
            if 2 * len(broken) > total:
                raise DatasetError(
                    f"Most of {dataset.name} cannot be read: at least {len(broken):,} of {total:,} pictures. "
                    f"The first is {broken[0].name}: {broken[0].reason}"
                )
            done += len(outcomes)
            if progress:
                progress(stage, done, total)


@dataclass
class _Refusal:
    """Stands in for the error, whose traceback would keep the picture in memory."""

    reason: str
    broken: bool
