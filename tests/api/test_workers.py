"""Several workers are one service, whatever is killed."""

import httpx
import psutil
import pytest
from PIL import Image
from support.pictures import encoded, variant_of
from support.processes import is_alive, wait_until
from support.traffic import client_of, clients
from support.wire import metric, named


@pytest.fixture
def pair(start_service, eigen_model, tmp_path):
    return start_service(eigen_model, "--workers", 2, "--gallery", tmp_path / "people.db")


def worker_of(http):
    """Each worker numbers its request ids under a prefix of its own."""
    return http.get("/health").headers["x-request-id"].split("-")[0]


def workers_answering(service):
    with client_of(service) as first, client_of(service) as second:
        return {worker_of(first), worker_of(second)}


def kill_a_worker(service):
    victim = min(service.workers(), key=psutil.Process.create_time)
    victim.kill()
    wait_until(lambda: f"Worker {victim.pid} ended" in service.log.read_text())


def test_a_change_is_seen_by_the_next_request_on_the_other_worker(pair, face):
    with client_of(pair) as writer, client_of(pair) as reader:
        assert worker_of(writer) != worker_of(reader)
        for number in range(10):
            writer.post(f"/faces?label=new{number}", content=face)
            assert named(reader.post("/identify", content=face)) == f"new{number}"
            writer.patch(f"/people/new{number}", json={"label": "renamed"})
            assert named(reader.post("/identify", content=face)) == "renamed"
            writer.delete("/people/renamed")
            assert named(reader.post("/identify", content=face)) == "s7"
            writer, reader = reader, writer


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="this system does not list mappings")
def test_workers_map_the_same_model_files(pair, eigen_model):
    first, second = (
        {mapping.path for mapping in worker.memory_maps() if mapping.path.startswith(str(eigen_model))}
        for worker in pair.workers()
    )
    assert first
    assert first == second


def test_metrics_cover_all_workers_and_outlast_one(pair, face):
    wall = encoded(Image.new("L", (92, 112)))
    with client_of(pair) as first, client_of(pair) as second:
        for http in (first, second):
            http.post("/identify", content=face)
            http.post("/identify?detect=false", content=wall)
            http.post("/identify/batch", files=[("image", face), ("image", wall), ("image", b"junk")])
            http.post("/identify", content=b"junk")
            http.get("/nowhere")
        first.post("/faces?label=NAME", content=face)
    kill_a_worker(pair)
    wait_until(lambda: len(workers_answering(pair)) == 2)

    outcomes = [
        metric(pair, "eigenfaces_identifications_total", outcome=each)
        for each in ("named", "unknown", "no_face")
    ]
    assert outcomes == [4, 2, 2]
    assert metric(pair, "eigenfaces_requests_total", method="POST", route="/identify", status="200") == 4
    assert metric(pair, "eigenfaces_requests_total", route="/identify", status="400") == 2
    assert metric(pair, "eigenfaces_requests_total", route="other", status="404") == 2
    assert metric(pair, "eigenfaces_request_duration_seconds_bucket", route="/identify", le="+Inf") == 6
    assert metric(pair, "eigenfaces_request_duration_seconds_sum", route="/identify") > 0
    assert (metric(pair, "eigenfaces_gallery_people"), metric(pair, "eigenfaces_gallery_faces")) == (41, 321)


def test_kills_lose_no_acknowledged_write_and_leave_no_orphan(
    pair, start_service, eigen_model, face, tmp_path
):
    kept, deleted = set(), set()

    def write(http, number):
        try:
            enrolled = http.post(f"/faces?label=new{number}", content=variant_of(face, number))
            assert enrolled.status_code == 201, enrolled.text
            if number % 3:
                kept.add(enrolled.json()["id"])
            else:
                assert http.delete(f"/people/new{number}").status_code == 204
                deleted.add(enrolled.json()["id"])
            assert http.post("/identify", content=face).status_code == 200
        except httpx.TransportError:
            pass  # its worker was killed, so this was never acknowledged

    def some_more_writes():
        goal = len(kept) + 10
        wait_until(lambda: len(kept) >= goal)

    with clients(pair, 4, write):
        for _ in range(3):
            some_more_writes()
            kill_a_worker(pair)
        some_more_writes()
        workers = pair.workers()
        pair.process.kill()
        wait_until(lambda: not any(map(is_alive, workers)))

    http = start_service(eigen_model, "--gallery", tmp_path / "people.db").http
    assert {http.get(f"/faces/{face_id}/image").status_code for face_id in kept} == {200}
    assert {http.get(f"/faces/{face_id}/image").status_code for face_id in deleted} == {404}
