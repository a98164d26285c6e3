"""JPEG straight through libjpeg-turbo, which can skip the colour and decode at a half, quarter or eighth."""

import re

import simplejpeg

from eigenfaces.core.arrays import Pixels
from eigenfaces.core.limits import Limits
from eigenfaces.imaging.formats import damaged
from eigenfaces.imaging.orientation import EXIF_PREFIX, UPRIGHT, exif_orientation
from eigenfaces.imaging.picture import Picture
from eigenfaces.imaging.tones import Tone

_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)  # a marker, and the length after it
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_APP1, _SCAN = 0xE1, 0xDA
_MAX_SEGMENTS = 4096  # before the pixels; a phone's photo has a few dozen

# libjpeg's complaints that mean pixels are missing. Its others are quirks of cameras that lose nothing.
_LOST_PIXELS = re.compile(
    "premature end|bad huffman|bad arithmetic|instead of RST|progression", re.IGNORECASE
)


class JpegPicture(Picture):
    """The first picture in the file: phones append previews, depth maps and videos to it."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        size, self._channels, orientation = _read_header(data)
        super().__init__(size, orientation, limits, data)
        self._file = data

    def _decode(self, tone: Tone, max_reduction: int) -> Pixels:
        reduction = min(8, 1 << (max_reduction.bit_length() - 1))
        width, height = (-(-side // reduction) for side in self._size)
        grey = tone == "luma" or self._channels == 1
        try:
            pixels: Pixels = simplejpeg.decode_jpeg(
                self._file,
                "GRAY" if grey and self._channels != 4 else "RGB",
                min_width=width,
                min_height=height,
                min_factor=reduction,
            )
        except (ValueError, KeyError) as error:
            if _LOST_PIXELS.search(str(error)):
                raise damaged("JPEG", error) from error
            from eigenfaces.imaging.pillow import decode_unusual_jpeg

            return decode_unusual_jpeg(self._file, (width, height))
        return pixels[:, :, 0] if pixels.shape[2] == 1 else pixels


def _read_header(data: bytes) -> tuple[tuple[int, int], int, int]:
    """The stored size, the number of channels and the orientation."""
    frame, exif, position = b"", b"", 2
    for _ in range(_MAX_SEGMENTS):
        segment = _SEGMENT.search(data, position)
        if segment is None:
            break
        marker, start = segment[1][0], segment.end()
        position = start + max(int.from_bytes(segment[2]) - 2, 0)
        if marker == _SCAN and len(frame) == 6:
            size = int.from_bytes(frame[3:5]), int.from_bytes(frame[1:3])
            return size, frame[5], exif_orientation(exif) if exif else UPRIGHT
        if marker in _FRAMES:
            if frame:  # decoders differ on which one counts, so the size checked might not be the one decoded
                raise damaged("JPEG", "it states its size twice")
            frame = data[start : start + 6]
        elif marker == _APP1 and not exif and data.startswith(EXIF_PREFIX, start):
            exif = data[start:position]
    raise damaged("JPEG", "its header is incomplete")
