"""The Dockerfile and the compose file, as far as they can be tried without a container engine."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from support.demo import ROOT, fresh_clone
from support.dockerfile import Image
from support.postgres import PASSWORD
from support.processes import environment, wait_until

SERVERS = ("eigenfaces", "replica-1", "replica-2")


@pytest.fixture(scope="module")
def services():
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    command = ["docker-compose", "--profile", "postgres", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment()))["services"]


@pytest.fixture(scope="module")
def image():
    if not os.environ.get("TEST_INSTALLS") or os.geteuid() != 0:
        pytest.skip("set TEST_INSTALLS=1, as root, to run the Dockerfile's steps")
    # The image's user can reach neither pytest's folders nor a Python in root's home.
    with tempfile.TemporaryDirectory(prefix="eigenfaces-image-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        yield Image(fresh_clone(folder / "context"), folder, "/usr/bin/python3")


def run(image, command, env=None):
    process = image.start(command, env or {}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return process.communicate()[0], process.returncode


@pytest.fixture(scope="module")
def trained(image, services):
    """What `docker compose up` prints first, with the empty data/ that it makes."""
    (image.app / "data").mkdir()
    said, status = run(image, image.entrypoint + services["train"]["command"])
    assert status == 0, said
    return said


@contextmanager
def serving(image, service, **changes):
    """The service as compose starts it, but on a free port of the loopback."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = service["environment"] | {"EIGENFACES_HOST": "127.0.0.1", "EIGENFACES_PORT": str(port)} | changes
    assert run(image, image.healthcheck, env)[1] == 1
    with (
        image.start(image.entrypoint + image.cmd, env) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):
        try:
            wait_until(lambda: process.poll() is not None or run(image, image.healthcheck, env)[1] == 0)
            yield http
        finally:
            process.terminate()
    assert process.returncode == 0


def test_compose_publishes_on_loopback_and_trains_once(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {
        "127.0.0.1"
    }
    for name in SERVERS:
        assert services[name]["depends_on"]["train"]["condition"] == "service_completed_successfully"
        assert services[name]["environment"]["EIGENFACES_ALLOW_KEYLESS"] == "1"
    for name in (*SERVERS, "train"):  # a folder of the host's would belong to another user
        assert ("volume", "/app/models") in {
            (each["type"], each["target"]) for each in services[name]["volumes"]
        }


def test_the_image_alone_is_closed_to_the_network(image, trained):
    said, status = run(image, image.entrypoint + image.cmd)
    assert status == 1
    assert "Set EIGENFACES_API_KEY" in said


def test_compose_up(image, services, trained, sample_dir):
    assert "There are no pictures in data.\nTraining on the bundled sample" in trained
    assert "Keeping the model" in run(image, image.entrypoint + services["train"]["command"])[0]
    face = (sample_dir / "test/s7/9.png").read_bytes()
    with serving(image, services["eigenfaces"]) as http:
        assert http.post("/identify", content=face).json()["faces"][0]["label"] == "s7"
        assert http.post("/faces?label=s7", content=face).status_code == 201
        assert http.get("/model", headers={"Host": "eigenfaces:8000"}).status_code == 200
        assert http.get("/model", headers={"Host": "elsewhere.example"}).status_code == 403
    assert image.volumes == [image.app / "models"]
    assert (image.app / "models/default.gallery.db").stat().st_uid == 10001


def test_the_replicas_share_a_gallery(image, services, trained, sample_dir, postgres_url):
    database = {"EIGENFACES_GALLERY": postgres_url.replace(f":{PASSWORD}", ""), "PGPASSWORD": PASSWORD}
    face = (sample_dir / "test/s8/9.png").read_bytes()
    with (
        serving(image, services["replica-1"], **database) as first,
        serving(image, services["replica-2"], **database) as second,
    ):
        enrolled = first.post("/faces?label=NAME", content=face, headers={"Host": "replica-1:8000"}).json()
        listed = second.get("/faces?label=NAME", headers={"Host": "replica-2:8000"}).json()
    assert [each["id"] for each in listed["faces"]] == [enrolled["id"]]
