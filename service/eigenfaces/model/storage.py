"""A model's folder, saved and loaded safely.

Array files are named after their content, so a new model's never disturb the old one's. Replacing the
manifest, last, is the one step that switches from the old model to the new.
"""

import fcntl
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from eigenfaces.core.arrays import Rows
from eigenfaces.errors import ModelError
from eigenfaces.model.array_files import checksum_of, mapped, new_checksum, npy_pieces
from eigenfaces.model.manifest import ARRAY_FILE, FORMAT, KIND, MANIFEST, ArrayEntry, Manifest, damaged

__all__ = ["FORMAT", "check_target", "load_folder", "save_folder", "stamp"]

_PARTIAL = ".eigenfaces-partial"
_IGNORED = {_PARTIAL, ".DS_Store", "lost+found"}  # a folder with only these is empty
_OUR_MANIFEST = re.compile(rf'"kind":\s*"{KIND}"')


def save_folder(path: Path, manifest: dict[str, Any], arrays: Mapping[str, Rows]) -> str:
    """Put a model at `path`, in place of any that is there, and return its id."""
    check_target(path)
    try:
        new_folders = [folder for folder in (path, *path.parents) if not folder.exists()]
        path.mkdir(parents=True, exist_ok=True)
        for folder in new_folders:
            _sync(folder.parent)
        lock = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)  # one save at a time; the system frees it if we are killed
            return _replace_model(path, manifest, arrays)
        finally:
            os.close(lock)
    except OSError as error:
        raise _cannot_write(path, error.strerror) from error


def load_folder(path: Path) -> tuple[str, dict[str, Any], dict[str, NDArray[Any]]]:
    """The id, the manifest as it was given, and the arrays, read-only and mapped. Checks every byte."""
    while True:
        before = stamp(path)
        try:
            return _load(path)
        except ModelError:
            if stamp(path) == before:  # otherwise a save took the old files away as we read
                raise


def check_target(path: Path) -> None:
    """Refuse now what `save_folder` would refuse after all the work of training."""
    try:
        nearest = next(folder for folder in (path, *path.absolute().parents) if os.path.lexists(folder))
        if not nearest.is_dir():
            raise ModelError(
                f"Cannot write a model to {path}: {nearest} is not a folder. Choose another --out."
            )
        if (
            nearest == path
            and {entry.name for entry in path.iterdir()} - _IGNORED
            and not _holds_a_model(path)
        ):
            raise ModelError(
                f"{path} holds other files and is not a model, so it was left alone. "
                "Give --out a new or empty folder."
            )
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise _cannot_write(path, f"{nearest} is read-only")
    except OSError as error:
        raise _cannot_write(path, error.strerror) from error


def stamp(path: Path) -> object:
    """A cheap value that changes when another model is saved at `path`, or this one's files change."""
    head = _manifest_head(path)
    return head, tuple(_file_stamp(path / name) for name in (MANIFEST, *ARRAY_FILE.findall(head)))


def _file_stamp(file: Path) -> tuple[int, ...]:
    try:
        status = file.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _manifest_head(path: Path) -> str:
    """Enough of the manifest to hold its kind, id and file names. Empty if there is none to read."""
    try:
        with (path / MANIFEST).open(encoding="latin-1") as stream:
            return stream.read(8192).partition('"model":')[0]
    except OSError:
        return ""


def _holds_a_model(path: Path) -> bool:
    """Whole or damaged."""
    return bool(_array_files(path) or _OUR_MANIFEST.search(_manifest_head(path)))


def _array_files(path: Path) -> set[str]:
    return {entry.name for entry in path.iterdir() if ARRAY_FILE.fullmatch(entry.name)}


def _replace_model(path: Path, model: dict[str, Any], arrays: Mapping[str, Rows]) -> str:
    found = _array_files(path)
    _sweep(path, found)  # first, as the leftovers of a killed save may be what fills the disk
    try:
        entries = {}
        for name in sorted(arrays):
            entries[name] = ArrayEntry.of(name, *_write_partial(path, npy_pieces(arrays[name])))
            (path / _PARTIAL).replace(path / entries[name].file)
        manifest = Manifest.of(entries, model)
        _write_partial(path, [manifest.to_bytes()])
        _sync(path)  # after a power cut, no manifest may name a file that is not there
        (path / _PARTIAL).replace(path / MANIFEST)
        _sync(path)
        return manifest.id
    finally:
        with suppress(OSError):  # the next save tries again
            _sweep(path, found)


def _sweep(path: Path, spare_if_unsure: set[str]) -> None:
    """Remove those of our own files that the manifest now in place does not name."""
    try:
        needed = {entry.file for entry in Manifest.read(path).arrays.values()}
    except (ModelError, FileNotFoundError):
        needed = spare_if_unsure
    for name in {_PARTIAL, *_array_files(path)} - needed:
        (path / name).unlink(missing_ok=True)


def _write_partial(path: Path, pieces: Iterable[bytes]) -> tuple[int, str]:
    checksum = new_checksum()
    with (path / _PARTIAL).open("xb") as stream:
        for piece in pieces:
            stream.write(piece)
            checksum.update(piece)
        stream.flush()
        os.fsync(stream.fileno())
        return stream.tell(), checksum.hexdigest()


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _cannot_write(path: Path, cause: str | None) -> ModelError:
    return ModelError(
        f"Cannot write the model to {path}: {cause}. Any model already there is unharmed. "
        "Give --out a folder that you can write to, on a disk with room."
    )


def _load(path: Path) -> tuple[str, dict[str, Any], dict[str, NDArray[Any]]]:
    try:
        if not path.is_dir() or not _holds_a_model(path):
            raise ModelError(
                f"There is no model at {path}. Make one with: eigenfaces train DATASET --out "
                f"{shlex.quote(str(path))} (or try the bundled sample with: eigenfaces demo)"
            )
        manifest = Manifest.read(path)
        arrays = {name: _checked_array(path, entry) for name, entry in manifest.arrays.items()}
    except FileNotFoundError as error:
        raise damaged(path, Path(error.filename).name, "is missing") from error
    except OSError as error:
        raise ModelError(
            f"Cannot read the model at {error.filename or path}: {error.strerror}. "
            "Check that this user may read the folder and its files."
        ) from error
    return manifest.id, manifest.model, arrays


def _checked_array(path: Path, entry: ArrayEntry) -> NDArray[Any]:
    file = path / entry.file
    size = file.stat().st_size
    if size < entry.bytes:
        raise damaged(path, entry.file, f"is cut short ({size} of {entry.bytes} bytes)")
    if checksum_of(file) != entry.xxh3_128:
        raise damaged(path, entry.file, "has been altered")
    return mapped(file)
