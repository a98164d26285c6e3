"""How much input is accepted. Each limit is also an option."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 64 * 2**20  # of one request body or picture file
    max_pixels: int = 120_000_000
    max_faces: int = 200  # in one photo
    max_batch: int = 256
    max_label_length: int = 200
    max_unpacked_bytes: int = 20 * 2**30  # of one zip
    body_timeout: float = 60.0  # seconds


DEFAULT_LIMITS = Limits()
