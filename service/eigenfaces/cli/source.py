"""The model and the gallery, found in the same way by every command that answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eigenfaces.cli.groups import OptionGroup
from eigenfaces.cli.options import DEFAULT_MODEL, Gallery, Model, PictureLimits
from eigenfaces.core.limits import Limits

if TYPE_CHECKING:
    from eigenfaces.engine import Engine


@dataclass(frozen=True)
class Source:
    model: Path
    gallery: str | None
    limits: Limits

    @contextmanager
    def load(self) -> "Iterator[Engine]":
        from eigenfaces.core.workers import ONE_BLAS_THREAD
        from eigenfaces.engine import Engine

        # One thread, as in the service, so that both round alike to the last digit.
        with Engine.load(self.model, self.gallery, self.limits) as engine, ONE_BLAS_THREAD:
            yield engine


def _source(limits: PictureLimits, model: Model = DEFAULT_MODEL, gallery: Gallery = None) -> Source:
    return Source(model, gallery, limits)


EngineSource = Annotated[Source, OptionGroup(_source)]
