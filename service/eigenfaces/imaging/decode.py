"""The one way in for pictures, so that training, the command line and the service see the same pixels."""

import io
import os
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.limits import DEFAULT_LIMITS, Limits
from eigenfaces.errors import PictureError, TooLargeError
from eigenfaces.imaging.formats import SUPPORTED, format_of
from eigenfaces.imaging.jpeg import JpegPicture
from eigenfaces.imaging.netpbm import BINARY_SIGNATURES, open_netpbm
from eigenfaces.imaging.picture import ArrayPicture, Picture
from eigenfaces.imaging.tones import Tone

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["Picture", "PictureSource", "Tone", "check_byte_count", "open_picture", "read_file"]

PictureSource: TypeAlias = "bytes | str | os.PathLike[str] | Image | NDArray[Any] | Picture"


def open_picture(source: PictureSource, limits: Limits = DEFAULT_LIMITS) -> Picture:
    """Read a picture's header and check the limits. Damage further in shows when its pixels are asked for."""
    if isinstance(source, bytes | bytearray | memoryview):
        return _open_bytes(bytes(source), limits)
    if isinstance(source, Picture):
        return source
    if isinstance(source, str | os.PathLike):
        return _open_bytes(read_file(source, limits), limits)
    if isinstance(source, np.ndarray):
        return ArrayPicture(source, limits)

    from eigenfaces.imaging.pillow import open_image

    return open_image(source, limits)


def read_file(path: str | os.PathLike[str], limits: Limits) -> bytes:
    """A picture file's bytes, unless there are too many."""
    try:
        with io.FileIO(path) as file:  # unbuffered, since every system call hands the GIL over
            size = os.fstat(file.fileno()).st_size
            check_byte_count(size, limits)
            if size:
                return file.read(size)
            with io.BufferedReader(file) as pipe:  # which has no size
                return pipe.read(limits.max_bytes + 1)
    except IsADirectoryError as error:
        raise PictureError(
            f"Cannot read {os.fspath(path)!r}: it is a folder. Name the pictures in it, as FOLDER/* does."
        ) from error
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise PictureError(f"Cannot read {os.fspath(path)[:300]!r}: {cause}.") from error


def check_byte_count(size: int, limits: Limits) -> None:
    if size > limits.max_bytes:
        raise TooLargeError(
            f"The picture has {size:,} bytes and the limit is {limits.max_bytes:,}. "
            "Save it smaller, or raise --max-bytes."
        )


def _open_bytes(data: bytes, limits: Limits) -> Picture:
    check_byte_count(len(data), limits)
    kind = format_of(data)
    if kind == "JPEG":
        return JpegPicture(data, limits)
    if kind == "PGM" and data.startswith(BINARY_SIGNATURES):
        return open_netpbm(data, limits)
    if not data:
        raise PictureError(f"The picture is empty. Give a {SUPPORTED} file.")
    if kind is None:
        raise PictureError(f"This is not a picture in a supported format. Give a {SUPPORTED} file.")

    from eigenfaces.imaging.pillow import open_with_pillow  # Pillow is slow to import, and JPEG does without

    return open_with_pillow(data, kind, limits)
