"""Fits on a real Dask cluster: a scheduler and workers in processes of their own, on loopback."""

import json
import signal
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest
from distributed import Client
from support.processes import wait_until

from eigenfaces.core.facespace import FaceSpace
from eigenfaces.errors import EigenfacesError, InvalidInputError
from eigenfaces.training.cluster import on_cluster


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]

    def _start(self, role, *options):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *loopback, *map(str, options)]
        with (self.folder / "cluster.log").open("ab") as log:
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log))
        return self.processes[-1]

    def add_workers(self, count):
        options = [self.address, "--nthreads", 1, "--no-nanny", "--local-directory", self.folder]
        workers = [self._start("worker", *options) for _ in range(count)]
        with Client(self.address) as client:
            client.wait_for_workers(count, timeout=60)
        return workers

    def tasks_done(self):
        with Client(self.address) as client:
            done = client.run(lambda dask_worker: dask_worker.state.executed_count)
            return sum(done.values())


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def pixels(count, width):
    random = np.random.default_rng(0)
    faces = random.standard_normal((count, 60)) / np.arange(1, 61) @ random.standard_normal((60, width))
    return (128 + 20 * faces).clip(0, 255).astype(np.uint8)


class Sabotaged:
    """Rows that kill a process with work in hand, once some passes over them have been made."""

    def __init__(self, rows, victim):
        self.rows, self.victim, self.reads = rows, victim, 0
        self.shape, self.dtype = rows.shape, rows.dtype

    def __getitem__(self, index):
        self.reads += 1
        if self.reads == 12:
            self.victim.send_signal(signal.SIGSTOP)  # it goes on being given blocks, and finishes none
            threading.Timer(1, self.victim.kill).start()
        return self.rows[index]


def assert_same(space, expected):
    assert np.abs(space.mean - expected.mean).max() < 1e-3
    assert np.abs(space.basis - expected.basis).max() < 1e-5
    assert space.eigenvalues == pytest.approx(expected.eigenvalues, rel=1e-4)


def test_even_a_small_fit_runs_on_a_lone_worker_and_gives_the_same_model(cluster):
    cluster.add_workers(1)
    for matrix in (pixels(30, 200), pixels(700, 600)):
        before = cluster.tasks_done()
        with on_cluster(cluster.address):
            space = FaceSpace.fit(matrix, 10, standardize=True)
        after = cluster.tasks_done()
        assert after >= before + 8
        assert_same(space, FaceSpace.fit(matrix, 10, standardize=True))
        assert cluster.tasks_done() == after


def test_a_worker_killed_part_way_changes_nothing(cluster):
    victim, _ = cluster.add_workers(2)
    matrix = pixels(3000, 1100)
    with on_cluster(cluster.address):
        space = FaceSpace.fit(Sabotaged(matrix, victim), 10)
    assert victim.wait(60) == -signal.SIGKILL
    assert_same(space, FaceSpace.fit(matrix, 10))


def test_a_scheduler_killed_part_way_is_a_clear_error(cluster):
    cluster.add_workers(1)
    with pytest.raises(EigenfacesError, match="Check that it is still up"), on_cluster(cluster.address):
        FaceSpace.fit(Sabotaged(pixels(3000, 1100), cluster.scheduler), 10)


def test_a_scheduler_without_workers_is_a_clear_error(cluster):
    with pytest.raises(InvalidInputError, match="has no workers"), on_cluster(cluster.address, 3):
        pass


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # ours, and not listening
        port = reserved.getsockname()[1]
        for address in (f"tcp://127.0.0.1:{port}", f"nonsense://127.0.0.1:{port}", "tcp://127.0.0.1:port"):
            with pytest.raises(InvalidInputError, match="Cannot reach"), on_cluster(address, 0.3):
                pass


def test_a_port_out_of_range_does_not_wrap_round_to_another(cluster):
    host, _, port = cluster.address.rpartition(":")
    with pytest.raises(InvalidInputError, match="Cannot reach"), on_cluster(f"{host}:{int(port) + 2**16}", 1):
        pass


def test_a_malformed_address_ends_without_a_traceback(run_cli, sample_dir, tmp_path):
    done = run_cli("train", sample_dir / "test", "--out", tmp_path, "--scheduler", "tcp://127.0.0.1:port")
    assert "Cannot reach a Dask scheduler" in done.stderr
    assert "Traceback" not in done.stderr


def test_no_address_means_this_machine():
    with on_cluster(None):
        assert FaceSpace.fit(pixels(5, 20)).components == 4
