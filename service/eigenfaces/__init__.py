"""Face analysis trained on your own pictures."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenfaces.errors import EigenfacesError

if TYPE_CHECKING:
    from eigenfaces.core.facespace import FaceSpace
    from eigenfaces.engine import Engine

__all__ = ["EigenfacesError", "Engine", "FaceSpace"]

# Loaded on first use, so that the client and `--help` start without NumPy and OpenCV.
_HOMES = {"Engine": "eigenfaces.engine", "FaceSpace": "eigenfaces.core.facespace"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenfaces' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
