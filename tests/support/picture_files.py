"""Pictures saved in every way that the readers must take."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

# How a camera stores an upright picture under each EXIF orientation: the inverse of what a viewer does.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def card():
    """A smooth 64×96 colour picture that no turn or mirror leaves alike."""
    y, x = np.mgrid[:96, :64]
    return np.dstack([40 + 3 * x, 30 + 2 * y, 200 - x - y]).astype(np.uint8)


def saved(picture, kind="PNG", **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def dot(level):
    """A small flat PNG that a test can tell from others by its grey level."""
    return saved(np.full((3, 2), level, np.uint8))


def exif_of(orientation, endian="<"):
    exif = Image.Exif()
    exif.endian = endian
    exif[0x010F] = "Camera"
    exif[0x0112] = orientation
    return exif.tobytes()


def as_stored(orientation):
    image = Image.fromarray(card())
    return image.transpose(STORED_AS[orientation]) if orientation in STORED_AS else image


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png_of(size, depth, colour_type, rows, extra=b""):
    """A PNG of a kind that Pillow does not write."""
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", *size, depth, colour_type, 0, 0, 0))
    pixels = png_chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + extra + pixels + png_chunk(b"IEND", b"")


def largest_difference(one, other):
    assert one.shape == other.shape
    return np.abs(one.astype(int) - other).max()
