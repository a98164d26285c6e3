"""Replicas that share a gallery on PostgreSQL."""

from support.postgres import PASSWORD
from support.processes import wait_until
from support.wire import metric, named, problem


def test_replicas_agree_and_recover_after_the_database_restarts(
    start_service, eigen_model, postgres, postgres_url, face
):
    first, second = (start_service(eigen_model, "--gallery", postgres_url) for _ in range(2))
    assert first.http.post("/faces?label=NAME", content=face).status_code == 201
    assert named(second.http.post("/identify", content=face)) == "NAME"

    postgres.stop()
    try:
        assert "127.0.0.1" not in problem(first.http.get("/ready"), 503, "gallery-unavailable")
        assert PASSWORD not in problem(first.http.post("/identify", content=face), 503, "gallery-unavailable")
        problem(first.http.post("/identify/batch", content=face), 503, "gallery-unavailable")
        problem(first.http.delete("/people/NAME"), 503, "gallery-unavailable")
        assert "\neigenfaces_gallery_up 0" in first.http.get("/metrics").text
        assert first.http.get("/health").status_code == 200
        assert first.http.post("/project", content=face).status_code == 200
    finally:
        postgres.start()

    wait_until(lambda: first.http.get("/ready").status_code == 200)
    assert metric(first, "eigenfaces_gallery_up") == 1
    assert second.http.delete("/people/NAME").status_code == 204
    assert named(first.http.post("/identify", content=face)) == "s7"
    assert PASSWORD not in first.log.read_text() + second.log.read_text()


def test_a_refused_password_is_one_message_without_it(run_cli, eigen_model, postgres_url):
    wrong = postgres_url.replace(PASSWORD, "another-secret")
    done = run_cli("serve", "--model", eigen_model, "--port", 0, "--gallery", wrong, "--workers", 2)
    assert done.returncode != 0
    assert "password authentication failed" in done.stderr
    assert "another-secret" not in done.stderr
    assert "Traceback" not in done.stderr
