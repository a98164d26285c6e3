"""FaceSpace.fit beside the fastest of scikit-learn's solvers, on the same float32 faces.

    EIGENFACES_DATA=DIR python benchmarks/fit.py            the comparison
    EIGENFACES_DATA=DIR python benchmarks/fit.py --scale    time and memory as the faces outgrow memory

The faces are those of orl, yale-b and lfw, shifted and resized to make as many as each shape needs.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from eigenfaces.core.facespace import FaceSpace
from eigenfaces.datasets.spool import Spool

CASES = [  # faces, picture size, components
    (320, (92, 112), (50,)),
    (300, (100, 100), (50, 150)),
    (1288, (37, 50), (50, 150)),
    (1500, (100, 100), (50, 150)),
    (700, (70, 70), (50, 150)),
    (5000, (32, 32), (50, 150)),
    (4000, (50, 60), (50, 150)),
    (13000, (50, 60), (50, 150)),
    (4000, (100, 100), (50, 150)),
]
SCALE_FACES = (20_000, 50_000, 100_000, 200_000)


@cache
def pictures() -> list[Image.Image]:
    data = Path(os.environ["EIGENFACES_DATA"])
    found = []
    for name, margin in (("orl", 0), ("yale-b", 0), ("lfw", 55)):
        for file in sorted((data / name).rglob("*")):
            if file.suffix in (".pgm", ".png", ".jpg") and "Ambient" not in file.name:
                with Image.open(file) as picture:
                    box = (margin, margin, picture.width - margin, picture.height - margin)
                    found.append(picture.convert("L").crop(box))
    return found


def faces(size: tuple[int, int]) -> Iterator[np.ndarray]:
    random = np.random.default_rng(0)
    while True:
        for index in random.permutation(len(pictures())):
            picture = pictures()[index]
            left, top = random.uniform(0, 0.1, 2)
            box = np.array([left, top, left + 0.9, top + 0.9]) * (picture.size * 2)
            yield np.asarray(picture.resize(size, Image.Resampling.BILINEAR, tuple(box))).ravel()


def best_time(fit: Callable[[], Any], worth_repeating: float = float("inf")) -> tuple[float, Any]:
    """The least of up to five runs, fewer if they are slow."""
    times: list[float] = []
    while len(times) < 5 and (len(times) < 2 or sum(times) < 1.5) and min(times, default=0) < worth_repeating:
        time.sleep(0.15)  # lets the last run's BLAS threads stop spinning
        start = time.perf_counter()
        result = fit()
        times.append(time.perf_counter() - start)
    return min(times), result


def rivals(matrix: np.ndarray) -> list[str]:
    """The solvers that stand a chance. The cost of the two exact ones grows with the cube of a side."""
    return [
        "auto",  # the default; at every shape here it is the randomized solver
        "arpack",
        *(["covariance_eigh"] if matrix.shape[1] <= 3000 else []),
        *(["full"] if min(matrix.shape) <= 1300 else []),
    ]


def time_rivals(matrix: np.ndarray, components: int) -> dict[str, tuple[float, np.ndarray]]:
    """Each solver's seconds and basis."""
    from sklearn.decomposition import PCA  # here, so that it is not counted in the memory of --scale

    results: dict[str, tuple[float, np.ndarray]] = {}
    for solver in rivals(matrix):
        pca = PCA(components, svd_solver=solver, random_state=0)
        fastest = min((seconds for seconds, _ in results.values()), default=float("inf"))
        seconds, _ = best_time(partial(pca.fit, matrix), worth_repeating=1.5 * fastest)
        results[solver] = seconds, pca.components_
    return results


def variance_kept(matrix: np.ndarray, basis: np.ndarray) -> float:
    return float((matrix @ basis.T).var(axis=0, dtype=np.float64).sum())


def compare() -> None:
    print(
        "| Faces × pixels | Components | Ours, ms | scikit-learn's default, ms | Ratio "
        "| Its fastest solver, ms | Ratio | Variance kept, of the fastest's |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for count, size, counts in CASES:
        matrix = np.array(list(islice(faces(size), count)), np.float32)
        for components in counts:
            ours, space = best_time(partial(FaceSpace.fit, matrix, components))
            results = time_rivals(matrix, components)
            solver = min(results, key=lambda name: results[name][0])
            theirs, basis = results[solver]
            default = results["auto"][0]
            kept = variance_kept(matrix, space.basis) / variance_kept(matrix, basis)
            print(
                f"| {count:,} × {matrix.shape[1]:,} | {components} | {ours * 1e3:,.0f} "
                f"| {default * 1e3:,.0f} | {default / ours:.1f}× "
                f"| {theirs * 1e3:,.0f} ({solver}) | {theirs / ours:.1f}× | {kept:.3%} |",
                flush=True,
            )


def streamed_fit(count: int, size: tuple[int, int]) -> tuple[float, float]:
    """Seconds to fit, and the process's peak resident megabytes."""
    spool = Spool((size[0] * size[1],), np.uint8)
    for face in islice(faces(size), count):
        spool.append(face)
    pictures.cache_clear()
    start = time.perf_counter()
    FaceSpace.fit(spool, 150)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def scale() -> None:
    print("| Faces × pixels | Fit of 150 components, s | µs a face | Peak resident, MB |")
    print("|---|--:|--:|--:|")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for size in ((64, 64), (92, 112)):
            for count in SCALE_FACES:
                seconds, peak = fresh.submit(streamed_fit, count, size).result()
                shape = f"{count:,} × {size[0] * size[1]:,}"
                print(f"| {shape} | {seconds:.1f} | {seconds / count * 1e6:.0f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", action="store_true", help="time and memory up to 200,000 faces")
    arguments = parser.parse_args()
    if "EIGENFACES_DATA" not in os.environ:
        parser.error("set EIGENFACES_DATA to the folder that holds orl, yale-b and lfw")
    scale() if arguments.scale else compare()
