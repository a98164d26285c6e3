"""Search, enrolment, deletion, restart and memory as the gallery grows.

    EIGENFACES_DATA=DIR scripts/benchmark gallery [--sizes 1000 10000]

The galleries are synthetic, five faces to a person. Each person is someone in lfw, bent by a smooth warp of
their own; each face is another real photo of that someone, warped, shifted and given noise. So hundreds of
people look alike, which is hard on a shortlist. 100,000 faces take about 3 GB in the temporary folder.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import psutil
from harness.data import data_set, with_noise
from harness.processes import MEGABYTE, run_product
from harness.table import figure, met, print_heading, print_machine, print_row
from threadpoolctl import threadpool_limits

from eigenfaces.core.neighbours import person_distances
from eigenfaces.engine import Engine
from eigenfaces.gallery.gallery import NewFace
from eigenfaces.imaging.encode import encode_png
from eigenfaces.model.model import Model

EACH = 5  # faces of a person
PROBES = 500  # of known people, and as many of strangers
WRITES = 100
FIRST_STRANGER = 10**7


class Crowd:
    """Any number of people, made from a model's own framed faces."""

    def __init__(self, model: Model) -> None:
        self.model = model
        labels, pixels = np.array(model.known.labels), model.known.pixels[:]
        self._real = [photos for label in np.unique(labels) if len(photos := pixels[labels == label]) > EACH]
        self._grid = np.dstack(np.meshgrid(*map(np.arange, model.framing.size))).astype(np.float32)

    def pictures(self, person: int, count: int) -> list[np.ndarray]:
        """The first five are for the gallery, and the sixth is a probe."""
        random, size = np.random.default_rng(person), self.model.framing.size
        photos, step = self._real[person % len(self._real)], size[0] / 30
        warp = cv2.resize(random.normal(0, step, (5, 5, 2)), size, interpolation=cv2.INTER_CUBIC)
        faces = []
        for photo in photos[random.permutation(len(photos))[:count]]:
            grid = (self._grid + warp + random.normal(0, step / 3, 2)).astype(np.float32)
            bent = cv2.remap(photo, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
            faces.append(with_noise(bent, random))
        return faces

    def vectors(self, people: int) -> np.ndarray:
        def of(person: int) -> np.ndarray:
            return self.model.matcher.embed(self.pictures(person, EACH)).astype(np.float16)

        with ThreadPoolExecutor(psutil.cpu_count()) as pool:
            return np.concatenate(list(pool.map(of, range(people))))

    def probes(self, people: int) -> np.ndarray:
        known = np.random.default_rng(0).integers(people, size=PROBES).tolist()
        everyone = [*known, *range(FIRST_STRANGER, FIRST_STRANGER + PROBES)]
        return self.model.matcher.embed([self.pictures(person, EACH + 1)[-1] for person in everyone])


def open_engine(scratch: Path, gallery: str, trained: int) -> Engine:
    """The model, with the first `trained` synthetic faces in place of its own."""
    model, rows = Model.load(scratch / "model"), range(trained)
    ids, labels = [f"{row:032x}" for row in rows], [str(row // EACH) for row in rows]
    vectors = np.load(scratch / "vectors.npy", mmap_mode="r")[:trained]
    known = replace(model.known, ids=ids, labels=labels, vectors=vectors)
    return Engine(replace(model, known=known), scratch / gallery)


def enrol(scratch: Path, crowd: Crowd, vectors: np.ndarray, rows: range) -> None:
    crop = encode_png(crowd.pictures(0, 1)[0])  # stored for its size, and never read
    with open_engine(scratch, "enrolled.db", 0) as engine:
        for start in range(0, len(rows), 1000):
            batch = rows[start : start + 1000]
            engine.gallery.add(
                [NewFace(str(row // EACH), f"{row:032x}", crop, "null", vectors[row]) for row in batch]
            )


def timed(call: Callable[..., object], arguments: Iterable[object]) -> tuple[list, np.ndarray]:
    """The answers, and the median and 99th percentile of the time in ms."""
    answers, seconds = [], []
    for argument in arguments:
        start = time.perf_counter()
        answers.append(call(argument))
        seconds.append(time.perf_counter() - start)
    return answers, 1000 * np.percentile(seconds, [50, 99])


def measure(scratch: Path, gallery: str, trained: int, launched: float, exact: np.ndarray) -> list[str]:
    """Runs in a new process, so that its start is a restart and its memory is the gallery's own."""
    with open_engine(scratch, gallery, trained) as engine, threadpool_limits(1):
        restart = time.time() - launched
        labels, search = timed(
            lambda probe: engine.gallery.search(probe).chosen.label, np.load(scratch / "probes.npy")
        )
        same = (np.array(labels, int) == exact).reshape(2, PROBES).mean(axis=1)
        crowd = Crowd(Model.load(scratch / "model"))
        crops = [encode_png(crowd.pictures(FIRST_STRANGER + n, 1)[0]) for n in range(WRITES)]
        _, enrolment = timed(lambda n: engine.enroll(crops[n], f"new {n}", detect=False), range(WRITES))
        _, deletion = timed(lambda n: engine.gallery.delete_person(f"new {n}"), range(WRITES))
        memory = psutil.Process().memory_info().rss / MEGABYTE
    times = [" / ".join(map(figure, pair)) for pair in (search, enrolment, deletion)]
    good = (
        search[0] < 5
        and same.min() >= 0.99
        and enrolment[0] < 10
        and deletion[0] < 20
        and restart < 10
        and memory < 2000
    )
    return [*times, f"{same[0]:.1%} / {same[1]:.1%}", figure(restart), figure(memory), met(good)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[1000, 10_000, 30_000, 100_000], metavar="FACES"
    )
    sizes = sorted(parser.parse_args().sizes)
    if any(size < 1 or size % EACH for size in sizes):
        parser.error(f"each size must be a positive multiple of {EACH}")

    print_machine()
    print(
        "\nTimes are the median / 99th percentile, through Engine on SQLite, with one BLAS thread."
        "\nAn enrolment is of a ready crop. Targets: medians of 5 ms to search, 10 to enrol and 20 to delete;"
        "\n99% exact; a restart in 10 s; 2 GB."
    )
    columns = ("Search, ms", "Enrol, ms", "Delete, ms", "First answer exact, known / strangers", "Restart, s")
    print_heading(
        "Synthetic galleries", "Faces", "People", "Faces are", *columns, "Resident, MB", "Targets met"
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run_product("train", data_set("lfw/train"), "--out", scratch / "model", "--matcher", "texture")
        crowd = Crowd(Model.load(scratch / "model"))
        with threadpool_limits(1):
            vectors = crowd.vectors(sizes[-1] // EACH)
        np.save(scratch / "vectors.npy", vectors)
        for before, size in zip([0, *sizes], sizes, strict=False):
            enrol(scratch, crowd, vectors, range(before, size))
            np.save(scratch / "probes.npy", probes := crowd.probes(size // EACH))
            exact = person_distances(probes, vectors[:size], np.arange(size) // EACH, "cosine").argmin(axis=1)
            for kind, gallery, trained in (
                ("trained on", f"{size}.db", size),
                ("enrolled", "enrolled.db", 0),
            ):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    cells = fresh.submit(measure, scratch, gallery, trained, time.time(), exact).result()
                print_row(f"{size:,}", f"{size // EACH:,}", kind, *cells)


if __name__ == "__main__":
    main()
