"""Starting, stopping, and taking up a new model."""

import shutil
import signal

import httpx
import pytest
from support.processes import is_alive, wait_until
from support.traffic import clients
from support.wire import begin_upload, connect, named, read_response


def one_message(done):
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    (line,) = done.stderr.strip().splitlines()
    return line


def refuses_connections(service):
    try:
        connect(service).close()
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize("workers", [1, 2])
def test_without_a_model_it_says_how_to_make_one(run_cli, tmp_path, workers):
    assert "eigenfaces train" in one_message(
        run_cli("serve", "--port", 0, "--workers", workers, cwd=tmp_path)
    )
    assert not list(tmp_path.iterdir())


def test_a_port_in_use_is_one_message(run_cli, service, eigen_model):
    port = httpx.URL(service.url).port
    assert f"Port {port} is already in use" in one_message(
        run_cli("serve", "--model", eigen_model, "--port", port)
    )


def test_a_bad_setting_is_one_message(run_cli):
    assert "EIGENFACES_WORKERS" in one_message(run_cli("serve", "--workers", 0))


@pytest.mark.parametrize(
    ("workers", "number"), [(1, signal.SIGTERM), (2, signal.SIGTERM), (1, signal.SIGINT)]
)
def test_a_signal_finishes_what_is_in_flight(start_service, eigen_model, face, workers, number):
    service = start_service(eigen_model, "--workers", workers)
    children = service.workers()
    with begin_upload(service, len(face)) as connection:
        service.process.send_signal(number)
        wait_until(lambda: refuses_connections(service))
        connection.sendall(face)
        assert named(read_response(connection)) == "s7"
    assert service.process.wait(60) == 0
    assert not any(map(is_alive, children))
    serving, request, stopped = service.log.read_text().splitlines()
    assert ("Serving" in serving, "POST /identify 200" in request, "Stopped" in stopped) == (True,) * 3


@pytest.mark.parametrize("impatient", [False, True], ids=["timeout", "second-ctrl-c"])
def test_a_stalled_request_cannot_hold_up_the_stop(start_service, eigen_model, impatient):
    service = start_service(eigen_model, "--shutdown-timeout", 600 if impatient else 1)
    with begin_upload(service, 100) as connection:
        service.process.send_signal(signal.SIGINT)
        if impatient:
            wait_until(lambda: refuses_connections(service))
            service.process.send_signal(signal.SIGINT)
        assert service.process.wait(30) == 0
        assert read_response(connection).status_code == 503
    assert "Traceback" not in service.log.read_text()


def test_a_new_model_is_taken_up_under_load_and_a_damaged_one_is_not(
    start_service, run_cli, eigen_model, sample_dir, other_face, face, tmp_path
):
    model = shutil.copytree(eigen_model, tmp_path / "model")
    service = start_service(model, "--workers", 2)
    old_id = service.http.get("/model").json()["id"]
    assert service.http.post("/faces?label=NAME", content=other_face).status_code == 201
    seen = set()

    def ask(http, _):
        response = http.post("/identify?detect=false", content=other_face)
        assert response.status_code == 200, response.text
        assert response.json()["faces"][0]["candidates"][0]["label"] == "NAME"
        seen.add(response.json()["model"])

    with clients(service, 2, ask):
        options = ["--matcher", "eigen", "--size", "46x56", "--no-detect", "--no-prior"]
        assert run_cli("train", sample_dir / "train", "--out", model, *options).returncode == 0
        wait_until(lambda: service.log.read_text().count("Now serving") == 2)
        new_id = service.http.get("/model").json()["id"]
        assert new_id != old_id

        # The old model comes back, as by a slow copy: its manifest first, with the arrays still missing.
        shutil.copy(next(eigen_model.glob("*.json")), model)
        wait_until(
            lambda: service.log.read_text().count(f"Ignoring the new model, and keeping {new_id}") >= 2
        )
        assert service.http.get("/ready").json() == {"status": "ready", "model": new_id}
        for array in eigen_model.glob("*.npy"):
            if not (model / array.name).exists():
                shutil.copy(array, model)
        wait_until(lambda: service.log.read_text().count(f"Now serving the model {old_id}") == 2)
    assert seen == {old_id, new_id}
    assert named(service.http.post("/identify", content=face)) == "s7"
