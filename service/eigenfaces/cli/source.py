"""The model and the gallery, found in the same way by every command that answers."""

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

    def load(self) -> "Engine":
        from eigenfaces.engine import Engine

        return Engine.load(self.model, self.gallery, self.limits)


def _source(limits: PictureLimits, model: Model = DEFAULT_MODEL, gallery: Gallery = None) -> Source:
    return Source(model, gallery, limits)


EngineSource = Annotated[Source, OptionGroup(_source)]
