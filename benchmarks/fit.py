"""FaceSpace.fit beside the fastest of scikit-learn's solvers, on the same float32 faces.

    EIGENFACES_DATA=DIR scripts/benchmark fit

The faces are those of orl, yale-b and lfw, shifted and resized to make as many as each shape needs.
"""

import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
from harness.data import data_set
from harness.table import figure, print_heading, print_machine, print_row
from PIL import Image
from sklearn.decomposition import PCA

from eigenfaces.core.facespace import FaceSpace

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


@cache
def pictures() -> list[Image.Image]:
    found = []
    for name, margin in (("orl", 0), ("yale-b", 0), ("lfw", 55)):
        for file in sorted(data_set(name).rglob("*")):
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
    results: dict[str, tuple[float, np.ndarray]] = {}
    for solver in rivals(matrix):
        pca = PCA(components, svd_solver=solver, random_state=0)
        fastest = min((seconds for seconds, _ in results.values()), default=float("inf"))
        seconds, _ = best_time(partial(pca.fit, matrix), worth_repeating=1.5 * fastest)
        results[solver] = seconds, pca.components_
    return results


def variance_kept(matrix: np.ndarray, basis: np.ndarray) -> float:
    return float((matrix @ basis.T).var(axis=0, dtype=np.float64).sum())


def main() -> None:
    print_machine()
    print_heading(
        "FaceSpace.fit beside scikit-learn's PCA",
        *("Faces × pixels", "Components", "Ours, ms", "Its default solver, ms", "Ratio"),
        *("Its fastest solver, ms", "Ratio", "Variance kept, against the fastest"),
    )
    for count, size, counts in CASES:
        matrix = np.array(list(islice(faces(size), count)), np.float32)
        for components in counts:
            ours, space = best_time(partial(FaceSpace.fit, matrix, components))
            results = time_rivals(matrix, components)
            solver = min(results, key=lambda name: results[name][0])
            default, (fastest, basis) = results["auto"][0], results[solver]
            print_row(
                f"{count:,} × {matrix.shape[1]:,}",
                components,
                figure(ours * 1e3),
                figure(default * 1e3),
                f"{default / ours:.1f}×",
                f"{figure(fastest * 1e3)} ({solver})",
                f"{fastest / ours:.1f}×",
                f"{variance_kept(matrix, space.basis) / variance_kept(matrix, basis):.3%}",
            )


if __name__ == "__main__":
    main()
