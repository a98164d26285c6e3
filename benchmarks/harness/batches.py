"""Many photos at once, beside the same photos one by one."""

import json
import time
from collections.abc import Callable
from typing import Any

from harness.bench import Bench
from harness.data import data_set
from harness.processes import run_product
from harness.table import figure, met, print_row

COLUMNS = ("Work", "Seconds", "One by one", "Ratio", "Cores busy", "Target", "Met")
CORES_BUSY = 1.5  # plainly more than one


def timed(work: Callable[[], Any]) -> tuple[Any, float, float]:
    """The result, the seconds that passed and the CPU seconds spent."""
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu


def batch(bench: Bench) -> None:
    from eigenfaces import Engine

    files = [
        file for part in ("test", "strangers") for file in sorted(data_set(f"lfw/{part}").rglob("*.jpg"))
    ]
    files = files[: bench.batch]
    with Engine.load(bench.photo_model, bench.folder / "batch.gallery.db") as engine:
        engine.identify(files[0])
        singly, one_by_one, _ = timed(lambda: [engine.identify(file) for file in files])
        together, seconds, cpu = timed(lambda: engine.identify_batch(files))
    command = run_product("identify", *files, "--model", bench.photo_model, "--json")

    expected = [[face.label for face in answer.faces] for answer in singly]
    printed = [result["answer"]["faces"] for result in json.loads(command.output)["results"]]
    if [[face.label for face in answer.faces] for answer in together] != expected:
        raise SystemExit("Engine.identify_batch and Engine.identify disagree.")
    if [[face["label"] for face in faces] for faces in printed] != expected:
        raise SystemExit("eigenfaces identify and Engine.identify disagree.")

    for name, wall, cores in (
        ("`Engine.identify_batch`", seconds, cpu / seconds),
        ("`eigenfaces identify`, start included", command.seconds, command.cpu_seconds / command.seconds),
    ):
        times = (figure(wall), figure(one_by_one), f"{one_by_one / wall:.2f}×")
        print_row(
            f"{name}, {len(files):,} photos", *times, f"{cores:.1f}", CORES_BUSY, met(cores >= CORES_BUSY)
        )
