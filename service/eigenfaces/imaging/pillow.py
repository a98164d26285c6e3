"""The formats that have no faster reader, through Pillow. Each decoder is imported when first needed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
from PIL import Image

from eigenfaces.core.arrays import Pixels
from eigenfaces.core.limits import Limits
from eigenfaces.errors import EigenfacesError, PictureError, TooLargeError
from eigenfaces.imaging.formats import Format, damaged
from eigenfaces.imaging.orientation import UPRIGHT, exif_orientation
from eigenfaces.imaging.picture import Picture, check_pixel_count, is_out_of_memory
from eigenfaces.imaging.tones import DEEP_WHITE, WHITE, Tone, on_white, to_eight_bits, white_level

# Image.open would offer the bytes to every plugin that is registered, Ghostscript's among them.
_DECODERS: dict[Format, str] = {
    "JPEG": "PIL.JpegImagePlugin:JpegImageFile",
    "PNG": "PIL.PngImagePlugin:PngImageFile",
    "PGM": "PIL.PpmImagePlugin:PpmImageFile",
    "GIF": "PIL.GifImagePlugin:GifImageFile",
    "BMP": "PIL.BmpImagePlugin:BmpImageFile",
    "TIFF": "PIL.TiffImagePlugin:TiffImageFile",
    "WebP": "PIL.WebPImagePlugin:WebPImageFile",
    "AVIF": "PIL.AvifImagePlugin:AvifImageFile",
    "HEIC": "pi_heif.as_plugin:HeifImageFile",
}
_TURNED_BY_DECODER = {"TIFF", "HEIF"}
_BITS_PER_SAMPLE = 258  # a TIFF tag


class PillowPicture(Picture):
    """The first frame or page of a file, or a caller's own image as it stands."""

    def __init__(self, image: Image.Image, limits: Limits, data: bytes | None = None) -> None:
        check_pixel_count(*image.size, limits)
        self._image = image
        self._kind = image.format or "given"
        with _as_our_errors(self._kind):
            if image.format == "PNG" and "exif" not in image.info and (data is None or b"eXIf" in data):
                image.load()  # the EXIF block may follow the pixels
        exif = None if image.format in _TURNED_BY_DECODER else image.info.get("exif")
        orientation = exif_orientation(exif) if isinstance(exif, bytes) else UPRIGHT
        super().__init__(image.size, orientation, limits, data)

    def _decode(self, tone: Tone, max_reduction: int) -> Pixels:
        with _as_our_errors(self._kind):
            pixels = _grey_or_rgb(self._image)
        if pixels.shape[1::-1] != self._size:
            raise damaged(self._kind, "its header states another size")
        return pixels


def open_with_pillow(data: bytes, kind: Format, limits: Limits) -> Picture:
    with _as_our_errors(kind):
        image = _decoder(kind)(io.BytesIO(data))
    return PillowPicture(image, limits, data)


def open_image(image: object, limits: Limits) -> Picture:
    if not isinstance(image, Image.Image):
        raise PictureError(
            f"Got {type(image).__name__} for a picture. Give bytes, a path, a Pillow image or a NumPy array."
        )
    return PillowPicture(image, limits)


def decode_unusual_jpeg(data: bytes, at_least: tuple[int, int]) -> Pixels:
    """For what the fast decoder declines: rare chroma layouts, and the harmless quirks of some cameras."""
    with _as_our_errors("JPEG"):
        image = _decoder("JPEG")(io.BytesIO(data))
        image.draft(None, at_least)
        return _grey_or_rgb(image)


@cache
def _decoder(kind: Format) -> Any:
    return resolve_name(_DECODERS[kind])


@contextmanager
def _as_our_errors(kind: str) -> Iterator[None]:
    try:
        yield
    except (EigenfacesError, ImportError):
        raise
    except Image.DecompressionBombError as error:
        raise TooLargeError(f"The {kind} picture has too many pixels to decode. Scale it down.") from error
    except Exception as error:  # on damaged files the decoders raise anything from SyntaxError to KeyError
        if is_out_of_memory(error):
            raise
        raise damaged(kind, error) from error


def _grey_or_rgb(image: Image.Image) -> Pixels:
    image.load()
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        return on_white(_in_mode(image, mode + "A"))
    return _in_mode(image, mode)


def _in_mode(image: Image.Image, mode: str) -> Pixels:
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _deep_grey(image: Image.Image) -> Pixels:
    """Pillow's own conversion would clip everything above 255 to white."""
    values = np.asarray(image)
    if getattr(image, "tag_v2", {}).get(_BITS_PER_SAMPLE) == (12,):
        white = 4095
    elif image.mode.startswith("I;16") or (image.mode == "I" and image.format == "PPM"):
        white = DEEP_WHITE
    else:
        white = white_level(values)
    pixels = to_eight_bits(values, white)
    if "transparency" in image.info:
        pixels[values == image.info["transparency"]] = WHITE
    return pixels
