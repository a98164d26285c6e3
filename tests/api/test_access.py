"""Who may ask, and what the log gives away."""

import base64
import json

import httpx
import pytest
from support.processes import wait_until
from support.wire import named, problem

KEY = "a-long-random-key"
PUBLIC = ["/health", "/ready", "/openapi.json", "/docs", "/docs/swagger-ui.css", "/", "/static/main.js"]


def test_with_a_key_every_route_but_the_public_ones_needs_it(start_service, eigen_model, face):
    service = start_service(eigen_model, env={"EIGENFACES_API_KEY": KEY + "\n"})
    http = service.http
    for path in PUBLIC:
        assert http.get(path).status_code == 200, path
    for path, operations in http.get("/openapi.json").json()["paths"].items():
        for method in operations if path not in PUBLIC else ():
            refusal = http.request(method, path)
            problem(refusal, 401, "unauthorized")
            assert refusal.headers["www-authenticate"] == "Bearer"
    for wrong in (
        {"Authorization": "Bearer"},
        {"Authorization": f"Basic {KEY}"},
        {"Authorization": f"Bearer {KEY}x"},
        {"X-API-Key": KEY[:-1]},
        {"X-API-Key": "é".encode()},
    ):
        problem(http.get("/people", headers=wrong), 401, "unauthorized")
    for right in ({"Authorization": f"Bearer {KEY}"}, {"Authorization": f"bearer {KEY}"}, {"X-API-Key": KEY}):
        assert named(http.post("/identify", content=face, headers=right | {"Host": "faces.example"})) == "s7"
    for path in ("/static/%2E%2E%2Fpeople", "/docs/%2E%2E%2Fcore.py", "/static/%2E%2E"):
        problem(http.get(path), 404, "not-found")


def test_listening_beyond_loopback_needs_a_key_or_the_switch(run_cli, tmp_path):
    # With no model the service stops right after the check, so nothing is ever served to the network.
    def complaint(*args, env=None):
        done = run_cli("serve", "--host", "0.0.0.0", "--port", 0, *args, cwd=tmp_path, env=env)
        assert done.returncode != 0
        return done.stderr

    assert "EIGENFACES_API_KEY" in complaint()
    assert "EIGENFACES_API_KEY" in complaint(env={"EIGENFACES_API_KEY": ""})
    assert "blank" in complaint(env={"EIGENFACES_API_KEY": " "})
    assert "no model" in complaint(env={"EIGENFACES_API_KEY": KEY})
    assert "no model" in complaint("--allow-keyless")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "127.0.0.1.rebound.example:8000"},
    ],
    ids=str,
)
def test_another_sites_page_can_neither_read_nor_change(http, face, headers):
    problem(http.get("/people", headers=headers), 403, "forbidden")
    problem(http.post("/faces?label=intruder", content=face, headers=headers), 403, "forbidden")
    problem(http.options("/people/s1", headers=headers), 403, "forbidden")
    assert "intruder" not in http.get("/people").text


def test_the_services_own_names_and_pages_pass(service, http):
    for host in ("localhost", "LOCALHOST:8000", "[::1]:8000", "192.0.2.7"):
        assert http.get("/people", headers={"Host": host}).status_code == 200
    assert http.get("/people", headers={"Origin": service.url}).status_code == 200
    assert http.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200  # a link to it


def test_allowed_hosts(start_service, eigen_model):
    http = start_service(eigen_model, env={"EIGENFACES_ALLOWED_HOSTS": "Eigenfaces, faces.example"}).http
    for host in ("eigenfaces:8000", "faces.example", "localhost"):
        assert http.get("/people", headers={"Host": host}).status_code == 200
    assert "--allowed-hosts" in problem(
        http.get("/people", headers={"Host": "other.example"}), 403, "forbidden"
    )


def test_every_answer_has_a_request_id(http):
    ids = {http.get(path).headers["x-request-id"] for path in ("/health", "/health", "/people", "/nowhere")}
    assert len(ids) == 4
    assert http.get("/health", headers={"X-Request-ID": "trace-1"}).headers["x-request-id"] == "trace-1"
    assert " " not in http.get("/health", headers={"X-Request-ID": "a b"}).headers["x-request-id"]


@pytest.mark.parametrize("as_json", [False, True])
def test_the_log_holds_no_key_picture_or_label(start_service, eigen_model, face, as_json):
    service = start_service(eigen_model, env={"EIGENFACES_API_KEY": KEY, "EIGENFACES_JSON_LOGS": as_json})
    picture = base64.b64encode(face).decode()
    with httpx.Client(base_url=service.url, headers={"X-API-Key": KEY}, trust_env=False) as http:
        http.post("/faces?label=private", json={"image": picture})
        http.post("/identify", json={"image": picture[:999]})
        http.delete("/people/private%0Aforged")
        http.get(f"/private?key={KEY}")
        last = http.delete("/people/private").headers["x-request-id"]
    wait_until(lambda: last in service.log.read_text())

    log = service.log.read_text()
    assert not [secret for secret in (KEY, picture[:20], "private", "forged") if secret in log]
    if as_json:
        event = [json.loads(line) for line in log.splitlines()][-1]
        assert (event["message"], event["status"], event["request_id"]) == (
            "DELETE /people/{label}",
            204,
            last,
        )
    else:
        assert " info DELETE /people/{label} 204 " in log.splitlines()[-1]


def test_a_file_name_cannot_start_a_line_of_the_log(start_service, eigen_model, tmp_path):
    (tmp_path / "a\nforged").symlink_to(eigen_model)
    (line,) = start_service(tmp_path / "a\nforged").log.read_text().splitlines()
    assert r"a\nforged" in line
