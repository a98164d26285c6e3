"""Times and sizes that have a fixed target instead of a peer."""

import json
import statistics
from concurrent.futures import ThreadPoolExecutor

from harness.bench import Bench
from harness.checks import nearest_is_right, share_right
from harness.load import posts, wrk
from harness.processes import product_server, run_product
from harness.table import figure, met, print_row

COLUMNS = ("Work", "Measured", "Target", "Ratio to target", "Met")


def report(name: str, value: float, target: float, unit: str) -> None:
    print_row(
        name, f"{figure(value)} {unit}", f"{target:g} {unit}", f"{value / target:.2f}", met(value <= target)
    )


def training(bench: Bench) -> None:
    report("`eigenfaces train` on `lfw/train`", bench.photo_training[1].seconds, 30, "s")


def start(bench: Bench) -> None:
    for name, model, probes in (
        ("`orl`, `--matcher eigen`", bench.eigen_model, bench.crops),
        ("`orl`, defaults", bench.crop_model, bench.crops),
        ("`lfw`, defaults", bench.photo_model, bench.photos),
    ):
        with product_server(model) as server:
            share_right(server, posts(server, "/identify", probes, "raw"), probes, nearest_is_right, 0.75)
            report(f"Ready: {name}", server.seconds_to_ready, 2, "s")
            report(f"Resident after {len(probes)} requests: {name}", server.resident_megabytes(), 150, "MB")


def latency(bench: Bench) -> None:
    with product_server(bench.photo_model) as server:
        for size, probes, target in (
            ("250×250", bench.photos, 15),
            ("12-megapixel", bench.large_photos, 150),
        ):
            requests = posts(server, "/identify", probes, "multipart")
            share_right(server, requests, probes, nearest_is_right, 0.75)
            median = wrk(server, requests, bench.seconds, connections=1).median_ms
            report(f"`/identify`, {size} photo, median", median, target, "ms")


def mixed(bench: Bench) -> None:
    with product_server(bench.crop_model) as server, ThreadPoolExecutor(1) as background:
        small = posts(server, "/identify", bench.crops, "multipart")
        large = posts(server, "/identify", bench.large_photos, "multipart")
        share_right(server, small, bench.crops, nearest_is_right, 0.75)
        share_right(server, large, bench.large_photos, lambda _, answer: bool(answer["faces"]), 0.75)
        pressure = background.submit(wrk, server, large, 2 * bench.seconds + 1, connections=2)
        p99 = wrk(server, small, 2 * bench.seconds, connections=2).p99_ms
        name = f"92×112 requests while {figure(pressure.result().rate)} 12-megapixel ones arrive a second"
    report(f"{name}, 99th percentile", p99, 25, "ms")


def commands(bench: Bench) -> None:
    def median_seconds(*arguments: object) -> float:
        return statistics.median(run_product(*arguments).seconds for _ in range(2 * bench.seconds + 1))

    picture = bench.folder / "probe.jpg"
    for name, model, probe in (
        ("92×112 crop", bench.crop_model, bench.crops[0]),
        ("250×250 photo", bench.photo_model, bench.photos[0]),
    ):
        picture.write_bytes(probe.jpeg)
        identify = ("identify", picture, "--model", model, "--json")
        if not nearest_is_right(probe, json.loads(run_product(*identify).output)):
            raise SystemExit(f"eigenfaces identify is wrong about the {name} of {probe.label}.")
        report(f"`eigenfaces identify`, one {name}", median_seconds(*identify), 0.6, "s")
    report("`eigenfaces --help`", median_seconds("--help"), 0.2, "s")
