"""Too much, too slow and too many, and requests that go nowhere."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import Image
from support.pictures import encoded
from support.processes import Service, wait_until
from support.wire import begin_upload, connect, metric, named, problem, read_response

MIB = 2**20


@pytest.fixture(scope="module")
def tight(eigen_model, tmp_path_factory):
    options = ["--max-bytes", MIB, "--max-queue-bytes", MIB, "--max-pixels", 20_000, "--max-batch", 2]
    service = Service.start(
        eigen_model, *options, "--max-label-length", 5, folder=tmp_path_factory.mktemp("tight")
    )
    yield service
    service.stop()
    assert " error " not in service.log.read_text()


def test_an_announced_excess_is_refused_before_it_is_sent(tight):
    with begin_upload(tight, 10**12) as connection:
        assert "--max-bytes" in problem(read_response(connection), 413, "too-large")


def test_chunks_are_counted_as_they_arrive(tight):
    with connect(tight) as connection:
        connection.sendall(
            b"POST /identify HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
        )
        connection.sendall((b"10000\r\n" + bytes(2**16) + b"\r\n") * 17)  # and never the last chunk
        problem(read_response(connection), 413, "too-large")


def test_a_client_that_sends_all_before_it_reads_gets_the_refusal(tight, face):
    problem(tight.http.post("/identify", content=bytes(30 * MIB)), 413, "too-large")
    assert named(tight.http.post("/identify", content=face.ljust(MIB, b"\0"))) == "s7"


def test_so_does_one_that_asks_to_close_the_connection(tight):
    with connect(tight) as connection:
        connection.sendall(b"POST /identify HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % (30 * MIB))
        connection.sendall(bytes(30 * MIB))
        problem(read_response(connection), 413, "too-large")


def test_refused_bodies_do_not_stay_in_memory(service):
    process, junk = psutil.Process(service.process.pid), bytes(40 * MIB)

    def resident_after(requests):
        for _ in range(requests):
            problem(service.http.post("/identify", content=junk), 400, "bad-picture")
        return process.memory_info().rss

    before = resident_after(1)
    assert resident_after(5) < before + 2 * len(junk)


def test_the_other_limits_name_their_options(tight, face):
    http, large = tight.http, encoded(Image.new("L", (200, 101)))
    assert "--max-pixels" in problem(http.post("/identify", content=large), 413, "too-large")
    assert http.post("/identify/batch", files=[("image", large)]).json()["results"][0]["status"] == 413
    for count in (3, 100):
        batch = http.post("/project/batch", files=[("image", b"x")] * count)
        assert "--max-batch" in problem(batch, 413, "too-large")
    assert "--max-batch" in problem(http.post("/project/batch", json={"images": [""] * 3}), 413, "too-large")
    assert "--max-label-length" in problem(
        http.post("/faces?label=sixsix", content=face), 422, "invalid-input"
    )
    problem(http.post("/reconstruct", json={"coefficients": [0] * 200_000}), 413, "too-large")


def test_bodies_share_a_bounded_memory_which_a_hang_up_frees(tight, face):
    large = face.ljust(MIB // 2, b"\0")
    with begin_upload(tight, MIB) as stalled:
        stalled.sendall(b"part")
        for body in (large, iter([large])):  # with its length announced, and in chunks
            problem(tight.http.post("/identify", content=body), 429, "busy")
        assert named(tight.http.post("/identify", content=face)) == "s7"
    wait_until(lambda: metric(tight, "eigenfaces_requests_total", status="499") == 1)
    assert named(tight.http.post("/identify", content=large)) == "s7"


def test_a_body_that_never_comes_times_out(start_service, eigen_model):
    with begin_upload(start_service(eigen_model, "--body-timeout", 0.2), 100) as connection:
        connection.sendall(b"part")
        assert "--body-timeout" in problem(read_response(connection), 408, "body-timeout")
        assert connection.recv(1) == b""


def test_a_full_queue_answers_429_and_small_pictures_pass_it(start_service, eigen_model, face):
    service = start_service(eigen_model, "--max-queue", 1)
    slow = encoded(Image.new("L", (6000, 6000)))  # few bytes, and long to decode
    with ThreadPoolExecutor(12) as pool:
        flood = pool.map(lambda _: service.http.post("/identify", content=slow), range(12))
        assert {named(service.http.post("/identify", content=face)) for _ in range(10)} == {"s7"}
        answers = {answer.status_code: answer for answer in flood}
    assert answers.keys() == {200, 429}
    problem(answers[429], 429, "busy")
    assert answers[429].headers["retry-after"] == "1"
    assert service.http.post("/identify", content=slow).status_code == 200


def test_queued_work_is_dropped_when_its_caller_hangs_up(start_service, eigen_model):
    service = start_service(eigen_model)
    slow = encoded(Image.new("L", (6000, 6000)))
    connections = [begin_upload(service, len(slow)) for _ in range(10)]
    for connection in connections:
        connection.sendall(slow)
    assert read_response(connections[0]).status_code == 200
    for connection in connections:
        connection.close()
    wait_until(lambda: metric(service, "eigenfaces_requests_total", route="/identify") == 10)
    assert metric(service, "eigenfaces_requests_total", status="499") > 0
    assert " error " not in service.log.read_text()


def test_unknown_routes_and_methods_get_problems_too(http):
    assert "/docs" in problem(http.get("/nowhere"), 404, "not-found")
    for path, allowed in {
        "/identify": "POST",
        "/faces": "GET, HEAD, POST",
        "/people/s1": "DELETE, PATCH",
    }.items():
        response = http.put(path)
        problem(response, 405, "method-not-allowed")
        assert response.headers["allow"] == allowed
    assert http.head("/health").status_code == 200


def test_what_is_not_http_gets_a_problem(service):
    with connect(service) as connection:
        connection.sendall(b"GET /faces?label=two words HTTP/1.1\r\n\r\n")
        assert "Percent-encode" in problem(read_response(connection), 400, "bad-request")


def test_a_client_that_asks_for_http_2_is_told_not_to(service, face):
    head = "POST /identify HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n"
    with connect(service) as connection:
        connection.sendall(f"{head}Content-Length: {len(face)}\r\n\r\n".encode() + face)
        assert "HTTP/1.1" in problem(read_response(connection), 400, "bad-request")
