"""Fixtures that every area shares: the sample on disk, models trained on it, and real processes."""

import os
from pathlib import Path

import pytest
from support import processes

pytest_plugins = ["support.browser", "support.postgres"]


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets, which are not part of the repository."""
    if not os.environ.get("EIGENFACES_DATA"):
        pytest.skip("set EIGENFACES_DATA to the folder of public data sets")
    return Path(os.environ["EIGENFACES_DATA"])


@pytest.fixture(scope="session")
def sample_dir(tmp_path_factory):
    """The bundled sample as files: train/s1/1.png to 8.png, test/s1/9.png and 10.png, and so on to s40."""
    from eigenfaces.datasets.sample import sample_picture

    root = tmp_path_factory.mktemp("sample")
    for person in range(1, 41):
        for picture in range(1, 11):
            path = root / ("train" if picture <= 8 else "test") / f"s{person}" / f"{picture}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(sample_picture(person, picture))
    return root


def train_on_sample(sample_dir, out, *options):
    done = processes.run_cli("train", sample_dir / "train", "--out", out, "--no-prior", *options)
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture(scope="session")
def eigen_model(sample_dir, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "eigen"
    return train_on_sample(sample_dir, out, "--matcher", "eigen", "--components", 50, "--no-detect")


@pytest.fixture(scope="session")
def default_model(sample_dir, tmp_path_factory):
    return train_on_sample(sample_dir, tmp_path_factory.mktemp("models") / "default")


@pytest.fixture(scope="session")
def run_cli():
    return processes.run_cli


@pytest.fixture
def start_service(tmp_path_factory):
    """Starts `eigenfaces serve` with a fresh gallery, and stops it after the test."""
    started = []

    def start(model_path, *serve_args, env=None):
        folder = tmp_path_factory.mktemp("service")
        started.append(processes.Service.start(model_path, *serve_args, folder=folder, env=env))
        return started[-1]

    yield start
    for service in started:
        service.stop()
