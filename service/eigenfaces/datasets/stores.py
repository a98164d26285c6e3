"""Folders and zips behind one face: a list of relative paths, and the file at each."""

import os
import unicodedata
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from eigenfaces.core.limits import Limits
from eigenfaces.datasets.dataset import Skipped
from eigenfaces.errors import DatasetError, PictureError, TooLargeError
from eigenfaces.imaging.decode import Picture, check_byte_count, open_picture
from eigenfaces.imaging.formats import SIGNATURE_BYTES

_SYSTEM_NAMES = {
    "__macosx",
    "icon\r",
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "$recycle.bin",
    "system volume information",
    "@eadir",  # thumbnails on a Synology
}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)


def read_head(path: Path) -> bytes:
    """Enough of a file to tell its format."""
    with path.open("rb") as file:
        return file.read(SIGNATURE_BYTES)


def _is_clutter(name: str) -> bool:
    """Hidden, or put there by an operating system."""
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES or name.endswith(":Zone.Identifier")


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root.absolute()
        self._prefix = f"{self._root}{os.sep}"

    def paths(self, skipped: list[Skipped]) -> Iterator[str]:
        """Every file, and every folder with a slash at its end. Links are followed."""
        # Each folder comes with the real paths of itself and those above it. Only links need resolving.
        pending: list[tuple[str, tuple[str, ...]]] = [("", (os.path.realpath(self._root),))]
        while pending:
            folder, (*above, real) = pending.pop()
            if any(f"{outer}{os.sep}".startswith(real.rstrip(os.sep) + os.sep) for outer in above):
                skipped.append(Skipped(folder, "It is a link back to a folder that holds it."))
                continue
            try:
                with os.scandir(real) as listing:
                    entries = [entry for entry in listing if not _is_clutter(entry.name)]
            except OSError as error:
                if not folder:
                    raise
                skipped.append(Skipped(folder, f"Cannot read the folder: {error.strerror}."))
                continue
            if folder:
                yield folder
            for entry in entries:
                path = folder + entry.name
                if entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110 - Path's can raise
                    skipped.append(Skipped(path, "It is a broken link."))
                elif entry.is_file():
                    yield path
                elif entry.is_dir():
                    inner = os.path.realpath(entry) if entry.is_symlink() else entry.path
                    pending.append((f"{path}/", (*above, real, inner)))
                else:
                    skipped.append(Skipped(path, "It is not an ordinary file."))

    def head(self, path: str) -> bytes:
        try:
            return read_head(self._root / path)
        except OSError as error:
            raise PictureError(f"Cannot read the file: {error.strerror}.") from error

    def open(self, path: str, limits: Limits) -> Picture:
        return open_picture(self._prefix + path, limits)


class ListedFiles:
    """Files that a table names. On disk the names may be in the other Unicode form, as on macOS."""

    def __init__(self, root: Path) -> None:
        self._root = root.absolute()

    def exists(self, path: str) -> bool:
        return self._find(path.replace("\\", "/")) is not None

    def open(self, path: str, limits: Limits) -> Picture:
        found = self._find(path)
        if found is None:
            raise PictureError(
                f"There is no such file. Paths in a table start from its folder, {self._root}."
            )
        return open_picture(found, limits)

    def _find(self, path: str) -> Path | None:
        spellings = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
        # Unlike Path.is_file, os.path.isfile takes a name that is too long for one that is not there.
        return next(filter(os.path.isfile, (self._root / spelling for spelling in spellings)), None)


class Archive:
    """A zip, read in place. Nothing is unpacked to disk, so its paths cannot write anywhere."""

    def __init__(self, path: Path, limits: Limits) -> None:
        try:
            self._zip = zipfile.ZipFile(path)
        except _ZIP_ERRORS as error:
            raise DatasetError(f"{path} is damaged or cut short ({error}). Copy or zip it again.") from error
        weakref.finalize(self, self._zip.close)
        _check_members(path, self._zip.infolist(), limits)
        self._members: dict[str, zipfile.ZipInfo] = {}
        self._repeated: list[str] = []
        for member in self._zip.infolist():
            name = _member_path(member)
            if name and not any(map(_is_clutter, name.split("/"))):
                if name in self._members and not name.endswith("/"):
                    self._repeated.append(name)
                self._members[name] = member

    def paths(self, skipped: list[Skipped]) -> Iterator[str]:
        skipped.extend(Skipped(name, "A later file in the zip has the same name.") for name in self._repeated)
        return iter(self._members)

    def head(self, path: str) -> bytes:
        return self._read(path, SIGNATURE_BYTES)

    def open(self, path: str, limits: Limits) -> Picture:
        size = self._members[path].file_size
        check_byte_count(size, limits)
        return open_picture(self._read(path, size), limits)

    def _read(self, path: str, size: int) -> bytes:
        try:
            with self._zip.open(self._members[path]) as file:
                return file.read(size)  # with a size, a member that lies about its own is never inflated
        except _ZIP_ERRORS as error:
            raise PictureError(f"The zip is damaged here ({error}). Copy or zip it again.") from error


def _check_members(path: Path, members: list[zipfile.ZipInfo], limits: Limits) -> None:
    unpacked = sum(member.file_size for member in members)
    if unpacked > limits.max_unpacked_bytes:
        raise TooLargeError(
            f"{path} unpacks to {unpacked:,} bytes and the limit is {limits.max_unpacked_bytes:,}. "
            "Unpack it and give the folder, or raise --max-unpacked-bytes."
        )
    if any(member.flag_bits & 0x1 for member in members):
        raise DatasetError(f"{path} is protected by a password. Unpack it and give the folder.")
    # zipfile cannot bound how much the other methods inflate at once.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise DatasetError(f"{path} is not compressed with Deflate. Unpack it and give the folder.")


def _member_path(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS and Linux write UTF-8 names without the flag that says so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = name.replace("\\", "/")  # as PowerShell writes them
    path = "/".join(part for part in name.split("/") if part not in ("", ".", ".."))
    return f"{path}/" if path and name.endswith("/") else path
