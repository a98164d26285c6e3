"""The public data sets in EIGENFACES_DATA, as the pictures that the benchmarks send."""

import io
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image


@dataclass(frozen=True)
class Probe:
    """A JPEG that no model trained on, and who it shows."""

    label: str
    jpeg: bytes


def data_set(name: str) -> Path:
    folder = Path(os.environ.get("EIGENFACES_DATA", ""), name)
    if "EIGENFACES_DATA" not in os.environ or not folder.is_dir():
        raise SystemExit(f"Set EIGENFACES_DATA to the folder that holds {name}.")
    return folder.resolve()


def as_jpeg(pixels: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def grey(file: Path | io.BytesIO) -> np.ndarray:
    with Image.open(file) as picture:
        return np.asarray(picture.convert("L"))


def with_noise(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return (pixels + random.integers(-6, 7, pixels.shape, np.int16)).clip(0, 255).astype(np.uint8)


def copy_orl_training(target: Path) -> Path:
    """Pictures 1 to 8 of each person."""
    return shutil.copytree(data_set("orl"), target, ignore=shutil.ignore_patterns("9.*", "10.*", "README*"))


def crops() -> list[Probe]:
    """Picture 9 of each person in orl, 92×112."""
    return [Probe(file.parent.name, as_jpeg(grey(file))) for file in sorted(data_set("orl").glob("*/9.pgm"))]


def photos() -> list[Probe]:
    """One 250×250 test photo of each person in lfw."""
    people = sorted(data_set("lfw/test").iterdir())
    return [Probe(person.name, min(person.glob("*.jpg")).read_bytes()) for person in people]


def large_photos() -> list[Probe]:
    """Eight of those, enlarged to 4000×3000 in RGB. Noise gives them the file size of a phone's photo."""
    random = np.random.default_rng(0)
    probes = []
    for photo in photos()[::8]:
        square = Image.fromarray(grey(io.BytesIO(photo.jpeg))).resize((3000, 3000)).convert("RGB")
        wide = np.pad(np.asarray(square), ((0, 0), (500, 500), (0, 0)), "edge")
        probes.append(Probe(photo.label, as_jpeg(with_noise(with_noise(wide, random), random))))
    return probes
