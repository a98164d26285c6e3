"""Time and peak memory of `eigenfaces train` as the pictures grow in number.

    EIGENFACES_DATA=DIR scripts/benchmark large_training [--sizes 2000 20000] [-- --matcher eigen]

The pictures are synthetic: 92×112 JPEG crops, ten to a person. Each person is someone in lfw, bent by a
smooth warp of their own; each picture is a real photo of that someone, warped, shifted and given noise.
They measure cost, not accuracy. 200,000 of them take about 1 GB in the temporary folder.
"""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from harness.data import as_jpeg, data_set, grey, with_noise
from harness.processes import run_product
from harness.table import figure, met, print_heading, print_machine, print_row

PICTURES_A_PERSON = 10
WIDTH, HEIGHT = 92, 112
MEMORY_TARGET = 2000  # MB
# Where each pixel of a crop lies in an lfw photo, as (x, y).
FACE_GRID = np.dstack(np.meshgrid(np.linspace(70, 180, WIDTH), np.linspace(58, 192, HEIGHT)))


def real_people() -> list[list[np.ndarray]]:
    lfw = data_set("lfw")
    names = sorted(person.name for person in (lfw / "train").iterdir())
    return [[grey(file) for file in sorted(lfw.glob(f"t*/{name}/*.jpg"))] for name in names]


def write_person(folder: Path, real: list[list[np.ndarray]], number: int) -> None:
    random = np.random.default_rng(number)
    photos = real[number % len(real)]
    warp = cv2.resize(random.normal(0, 3, (5, 5, 2)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    person = folder / f"p{number}"
    person.mkdir()
    for index in random.choice(len(photos), PICTURES_A_PERSON, replace=False):
        grid = (FACE_GRID + warp + random.normal(0, 1.5, 2)).astype(np.float32)
        crop = cv2.remap(photos[index], grid, None, cv2.INTER_LINEAR)
        (person / f"{index}.jpg").write_bytes(as_jpeg(with_noise(crop, random)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20_000, 60_000, 200_000], metavar="N")
    parser.add_argument("--timeout", type=int, default=3600, help="seconds for each (default: %(default)s)")
    parser.add_argument("options", nargs="*", help="for `eigenfaces train`, after --")
    arguments = parser.parse_args()
    if any(size < 1 or size % PICTURES_A_PERSON for size in arguments.sizes):
        parser.error(f"each size must be a positive multiple of {PICTURES_A_PERSON}")

    real = real_people()
    print_machine()
    columns = ("Pictures", "Matcher", "Seconds", "ms a picture", "Peak resident, MB", "Within 2 GB")
    print_heading("`eigenfaces train` on synthetic pictures", *columns)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        pictures, model = Path(scratch, "pictures"), Path(scratch, "model")
        pictures.mkdir()
        written = 0
        for size in sorted(arguments.sizes):
            people = size // PICTURES_A_PERSON
            list(pool.map(partial(write_person, pictures, real), range(written, people)))
            written = people
            train = ("train", pictures, "--out", model, "--no-detect", "--json", *arguments.options)
            run = run_product(*train, timeout=arguments.timeout)
            info = json.loads(run.output)
            if info["training_faces"] != size:
                raise SystemExit(f"Training used {info['training_faces']:,} of {size:,} pictures.")
            times = (figure(run.seconds), figure(1000 * run.seconds / size))
            memory = (figure(run.peak_megabytes), met(run.peak_megabytes <= MEMORY_TARGET))
            print_row(f"{size:,}", info["matcher"], *times, *memory)


if __name__ == "__main__":
    main()
