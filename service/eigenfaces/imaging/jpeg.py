"""JPEG straight through libjpeg-turbo, which can skip the colour and decode at a half, quarter or eighth."""

import re
from typing import NamedTuple

import simplejpeg

from eigenfaces.core.arrays import Pixels
from eigenfaces.core.limits import Limits
from eigenfaces.imaging.formats import damaged
from eigenfaces.imaging.orientation import EXIF_PREFIX, UPRIGHT, exif_orientation
from eigenfaces.imaging.picture import Picture
from eigenfaces.imaging.tones import Tone

_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)  # a marker, and the length after it
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_BASELINE, _APP1, _SCAN = 0xC0, 0xE1, 0xDA
_MAX_SCANS = 100  # a progressive picture has about ten
_MAX_SEGMENTS = 4096  # before the pixels; a phone's photo has a few dozen

# libjpeg's complaints that mean pixels are missing. Its others are quirks of cameras that lose nothing.
_LOST_PIXELS = re.compile(
    "premature end|bad huffman|bad arithmetic|instead of RST|progression", re.IGNORECASE
)


class JpegPicture(Picture):
    """The first picture in the file: phones append previews, depth maps and videos to it."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        header = _read_header(data)
        super().__init__(header.size, header.orientation, limits, data)
        self._channels = header.channels
        self._file = data if header.has_one_scan else _with_few_scans(data, header.end)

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


class _Header(NamedTuple):
    size: tuple[int, int]  # as stored
    channels: int
    orientation: int
    has_one_scan: bool
    end: int


def _read_header(data: bytes) -> _Header:
    frame, exif, position, baseline = b"", b"", 2, False
    for _ in range(_MAX_SEGMENTS):
        segment = _SEGMENT.search(data, position)
        if segment is None:
            break
        marker, start = segment[1][0], segment.end()
        position = start + max(int.from_bytes(segment[2]) - 2, 0)
        if marker == _SCAN and len(frame) == 6:
            size = int.from_bytes(frame[3:5]), int.from_bytes(frame[1:3])
            has_one_scan = baseline and data.startswith(frame[5:], start)  # which holds every channel
            return _Header(
                size, frame[5], exif_orientation(exif) if exif else UPRIGHT, has_one_scan, position
            )
        if marker in _FRAMES:
            if frame:  # decoders differ on which one counts, so the size checked might not be the one decoded
                raise damaged("JPEG", "it states its size twice")
            frame, baseline = data[start : start + 6], marker == _BASELINE
        elif marker == _APP1 and not exif and data.startswith(EXIF_PREFIX, start):
            exif = data[start:position]
    raise damaged("JPEG", "its header is incomplete")


def _with_few_scans(data: bytes, start: int) -> bytes:
    """The file up to the end of its first picture.

    Each scan is a pass over all the pixels, yet may take only a few bytes, so their number is bounded.
    """
    end = data.find(b"\xff\xd9", start)
    first = data if end < 0 else data[: end + 2]
    if first.count(b"\xff\xda", start) > _MAX_SCANS:
        raise damaged("JPEG", f"it has more than {_MAX_SCANS} scans")
    return first
