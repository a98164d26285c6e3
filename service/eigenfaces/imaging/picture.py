"""A picture whose size is known and within the limits, and whose pixels are decoded when asked for."""

from abc import ABC, abstractmethod
from typing import Any

import cv2
import xxhash
from numpy.typing import NDArray

from eigenfaces.core.arrays import Pixels
from eigenfaces.core.limits import Limits
from eigenfaces.errors import PictureError, TooLargeError
from eigenfaces.imaging.orientation import UPRIGHT, is_sideways, turn_upright
from eigenfaces.imaging.tones import Tone, in_tone, on_white, to_eight_bits, white_level

MAX_SIDE = 65_535  # JPEG's own bound. Decoders spend memory on every row, however short


def check_pixel_count(width: int, height: int, limits: Limits) -> None:
    if width < 1 or height < 1:
        raise PictureError(f"The picture has no pixels: its size is {width}×{height}.")
    if width * height > limits.max_pixels:
        raise TooLargeError(
            f"The picture has {width * height:,} pixels ({width}×{height}) and the limit is "
            f"{limits.max_pixels:,}. Scale it down, or raise --max-pixels."
        )
    if max(width, height) > MAX_SIDE:
        raise TooLargeError(f"The picture is {width}×{height}. Scale it down to at most {MAX_SIDE:,} a side.")


def is_out_of_memory(error: Exception) -> bool:
    return (
        error.code == cv2.Error.StsNoMem if isinstance(error, cv2.error) else isinstance(error, MemoryError)
    )


class Picture(ABC):
    """`width` and `height` are those of the upright picture. `data` is its file, if it came from one."""

    def __init__(
        self, stored_size: tuple[int, int], orientation: int, limits: Limits, data: bytes | None = None
    ) -> None:
        self.width, self.height = stored_size[::-1] if is_sideways(orientation) else stored_size
        check_pixel_count(self.width, self.height, limits)
        self.data = data
        self._size = stored_size
        self._orientation = orientation
        self._decoded: dict[Tone, Pixels] = {}

    def pixels(self, tone: Tone = "luma", at_least: tuple[int, int] | None = None) -> Pixels:
        """Upright 8-bit pixels, shared between calls: copy them before writing.

        With `at_least=(width, height)` they may be uniformly reduced, but not below that size.
        """
        width, height = at_least or (self.width, self.height)
        width, height = min(max(width, 1), self.width), min(max(height, 1), self.height)
        pixels = self._decoded.get(tone)
        if pixels is None or pixels.shape[1] < width or pixels.shape[0] < height:
            try:
                stored = self._decode(tone, min(self.width // width, self.height // height))
                pixels = self._decoded[tone] = turn_upright(in_tone(stored, tone), self._orientation)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
                raise TooLargeError(
                    f"There is not enough memory to decode {self.width}×{self.height} pixels. "
                    "Scale the picture down."
                ) from error
        return pixels

    @property
    def digest(self) -> str:
        """A hash of the file's content or, for a picture that has no file, of its pixels."""
        if self.data is not None:
            return xxhash.xxh3_128_hexdigest(self.data)
        return xxhash.xxh3_128_hexdigest(self.pixels("color").data, seed=self.width)

    @abstractmethod
    def _decode(self, tone: Tone, max_reduction: int) -> Pixels:
        """Grey or RGB pixels as they are stored. The arguments only say which work may be left out."""


class ArrayPicture(Picture):
    """Height × width, with an optional last axis of grey, grey and alpha, RGB or RGBA."""

    def __init__(
        self, values: NDArray[Any], limits: Limits, white: int | None = None, data: bytes | None = None
    ) -> None:
        if values.ndim == 3 and values.shape[2] == 1:
            values = values[:, :, 0]
        if values.ndim != 2 and not (values.ndim == 3 and 2 <= values.shape[2] <= 4):
            raise PictureError(
                f"An array of shape {values.shape} is not a picture. "
                "Give height × width, or height × width × 3 for RGB."
            )
        super().__init__((values.shape[1], values.shape[0]), UPRIGHT, limits, data)
        self._values = values
        self._white = white or white_level(values)

    def _decode(self, tone: Tone, max_reduction: int) -> Pixels:
        pixels = to_eight_bits(self._values, self._white)
        return on_white(pixels) if pixels.ndim == 3 and pixels.shape[2] != 3 else pixels
