"""Files that the user asks for: checked before the work, and written whole or not at all."""

import os
from pathlib import Path

from eigenfaces.errors import InvalidInputError


def check_writable(path: Path) -> None:
    """Refuses now what `write_file` would refuse after the work."""
    if path.is_dir():
        raise InvalidInputError(f"Cannot write {path}: it is a folder. Name a file.")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest != path and not nearest.is_dir():
        raise InvalidInputError(f"Cannot write {path}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InvalidInputError(f"Cannot write {path}: {nearest} is read-only. Choose another place.")


def write_file(path: Path, content: bytes) -> None:
    """Makes missing folders. A full disk leaves an earlier file of that name as it was."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise InvalidInputError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".eigenfaces-{os.urandom(8).hex()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
