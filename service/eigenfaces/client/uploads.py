"""A caller's picture as the bytes to send."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from eigenfaces.errors import PictureError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

Picture: TypeAlias = "bytes | str | os.PathLike[str] | Image | NDArray[Any]"


def picture_bytes(picture: Picture) -> bytes:
    """A file goes as it is. Pixels are read as the engine reads them, and go without loss."""
    if isinstance(picture, bytes | bytearray | memoryview):
        return bytes(picture)
    if isinstance(picture, str | os.PathLike):
        try:
            return Path(picture).read_bytes()
        except OSError as error:
            raise PictureError(f"Cannot read {os.fspath(picture)}: {error.strerror}.") from error

    from eigenfaces.imaging.decode import open_picture
    from eigenfaces.imaging.encode import encode_png

    return encode_png(open_picture(picture).pixels("color"))
