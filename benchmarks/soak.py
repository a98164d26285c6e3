"""Does the service lose a write when it is killed, or grow as it runs?

    EIGENFACES_DATA=DIR scripts/benchmark soak [--kills 20] [--requests 200000]

Kills: 8 clients enrol, identify and delete on 2 workers, while kill -9 strikes one worker or the whole
service in turn. Memory: one worker answers a mix of routes. Either count may be 0, to leave that part out.
The status is 1 if a promise was broken.
"""

import argparse
import io
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx
import numpy as np
from harness.bench import Bench
from harness.data import Probe, as_jpeg, grey, with_noise
from harness.load import posts, wrk
from harness.processes import Server, product_server
from harness.table import met, print_heading, print_machine, print_row

CLIENTS = 8
PATIENCE = 60  # seconds that a client goes on trying to reach the service
MEMORY_TIMEOUT = 1800  # seconds
WARM_UP_REQUESTS = 5000


class Client:
    """Works on faces of its own, and keeps a ledger of what the service acknowledged."""

    def __init__(self, number: int, server: Server, probes: list[Probe]) -> None:
        self.number, self.probes, self.http = number, probes, server.client()
        self.random = np.random.default_rng(number)
        self.stored: dict[str, str] = {}  # id: label
        self.deleted: set[str] = set()
        self.tally: Counter[str] = Counter()

    def send(self, method: str, path: str, **options: object) -> tuple[httpx.Response, bool]:
        """Repeats a request until it is answered, and says whether it had to."""
        deadline = time.monotonic() + PATIENCE
        for attempt in count():
            try:
                response = self.http.request(method, path, **options)
            except httpx.TransportError:
                self.tally["cut off"] += attempt == 0
            else:
                if response.status_code < 500:
                    return response, attempt > 0
                self.tally["5xx"] += 1
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
        raise SystemExit(f"{method} {path} had no answer for {PATIENCE} s.")

    def enrol_and_identify(self) -> None:
        source = self.probes[self.random.integers(len(self.probes))]
        picture = as_jpeg(with_noise(grey(io.BytesIO(source.jpeg)), self.random))
        label = f"client {self.number}/{self.tally['enrolled']}"
        query = {"detect": False}
        enrolment, _ = self.send("POST", "/faces", params=query | {"label": label}, content=picture)
        face_id = enrolment.raise_for_status().json()["id"]
        self.stored[face_id] = label
        self.tally["enrolled"] += 1
        # A new connection, so that either worker may get the next request.
        answer, _ = self.send(
            "POST", "/identify", params=query, content=picture, headers={"Connection": "close"}
        )
        candidates = answer.raise_for_status().json()["faces"][0]["candidates"]
        self.tally["unseen"] += face_id not in [candidate["face_id"] for candidate in candidates]

    def delete(self) -> None:
        face_id = list(self.stored)[self.random.integers(len(self.stored))]
        response, repeated = self.send("DELETE", f"/faces/{face_id}")
        if response.status_code == 404:
            self.tally["lost"] += not repeated  # an attempt that was cut off may have deleted it
        else:
            response.raise_for_status()
        del self.stored[face_id]
        self.deleted.add(face_id)

    def work(self, stop: threading.Event) -> None:
        with self.http:
            while not stop.is_set():
                self.enrol_and_identify()
                if self.random.random() < 0.5:
                    self.delete()


def strike(server: Server, kills: int) -> None:
    random = np.random.default_rng(0)
    for kill in range(kills):
        time.sleep(random.uniform(2, 3))  # time for a new worker to start and take on some work
        if kill % 2:
            server.kill()
            server.start()
        else:
            workers = server.workers()
            workers[random.integers(len(workers))].kill()
    time.sleep(2)


def enrolled_faces(server: Server) -> dict[str, str]:
    faces, query = {}, {"limit": 1000}
    while True:
        page = server.http.get("/faces", params=query).raise_for_status().json()
        faces |= {face["id"]: face["label"] for face in page["faces"] if face["source"] == "enrolled"}
        if page["next"] is None:
            return faces
        query["after"] = page["next"]


def survives_kills(bench: Bench, kills: int) -> bool:
    stop = threading.Event()
    with product_server(bench.crop_model, workers=2) as server, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [Client(number, server, bench.crops) for number in range(CLIENTS)]
        working = [pool.submit(client.work, stop) for client in clients]
        try:
            strike(server, kills)
        finally:
            stop.set()
        for future in working:
            future.result()
        server.kill()  # what counts is what is on disk
        server.start()
        found = enrolled_faces(server)

    tally = sum((client.tally for client in clients), Counter())
    stored = {face for client in clients for face in client.stored.items()}
    deleted = {face_id for client in clients for face_id in client.deleted}
    faults = {
        "Acknowledged enrolments lost": len(stored - found.items()) + tally["lost"],
        "Acknowledged deletions undone": len(deleted & found.keys()),
        "Faces that no client should have": len(found.items() - stored),
        "Enrolments that the next request did not see": tally["unseen"],
        "5xx answers": tally["5xx"],
    }
    print_heading(f"{kills} kills, {CLIENTS} clients, 2 workers", "What", "Count", "Target", "Met")
    print_row("Enrolments, each then identified", f"{tally['enrolled']:,}", "", "")
    print_row("Deletions", f"{len(deleted):,}", "", "")
    print_row("Requests cut off by a kill, and sent again", tally["cut off"], "", "")
    for name, number in faults.items():
        print_row(name, number, 0, met(number == 0))
    return not any(faults.values())


def stays_flat(bench: Bench, total: int) -> bool:
    with product_server(bench.crop_model) as server:
        requests = posts(server, "/identify", bench.photos[:2], "multipart")
        for route in ("/identify", "/project", "/reconstruct", "/is-face"):
            requests += posts(server, route, bench.crops, "multipart") + posts(
                server, route, bench.crops, "raw"
            )
        deadline = time.monotonic() + MEMORY_TIMEOUT

        def send(at_least: float) -> int:
            sent = 0
            while sent < at_least:
                if time.monotonic() > deadline:
                    raise SystemExit(f"{total:,} requests take longer than {MEMORY_TIMEOUT} s.")
                sent += wrk(server, requests, seconds=2).requests
            return sent

        send(min(WARM_UP_REQUESTS, total))
        print_heading("Resident memory", "Requests after the warm-up", "MB", "Growth")
        first = highest = server.resident_megabytes()
        print_row(0, f"{first:.1f}", "")
        sent = 0
        while sent < total:
            sent += send(min(total / 10, total - sent))
            resident = server.resident_megabytes()
            highest = max(highest, resident)
            print_row(f"{sent:,}", f"{resident:.1f}", f"{resident / first - 1:+.1%}")
    print(f"\nWithin 5% throughout: {met(highest <= 1.05 * first)}")
    return highest <= 1.05 * first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--requests", type=int, default=200_000)
    arguments = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        flat = arguments.requests <= 0 or stays_flat(bench, arguments.requests)
        whole = arguments.kills <= 0 or survives_kills(bench, arguments.kills)
    sys.exit(not (flat and whole))


if __name__ == "__main__":
    main()
