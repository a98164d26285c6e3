"""Writes the HEIC files beside it. The product's own library cannot encode, so this needs pillow-heif.

PYTHONPATH=tests python tests/imaging/heic/make.py
"""

from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image
from support.picture_files import as_stored, card, exif_of

here = Path(__file__).parent
pillow_heif.register_heif_opener()
for orientation in range(1, 9):
    as_stored(orientation).save(
        here / f"orientation-{orientation}.heic", exif=exif_of(orientation), quality=90
    )
pillow_heif.from_bytes("RGB;16", (64, 96), (card().astype(np.uint16) * 257).tobytes()).save(
    here / "ten-bit.heic", quality=90
)
# As phones write them: in tiles, lying on its side, with a preview.
tiled = as_stored(6).resize((192, 128))
tiled.save(here / "tiled.heic", exif=exif_of(6), tile_size=64, thumbnails=[64], quality=90)
Image.new("RGBA", (64, 64), (0, 0, 0, 0)).save(here / "transparent.heic", quality=90)
