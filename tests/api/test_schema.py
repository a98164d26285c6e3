"""The published schema, held to the service by outside tools."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from playwright.sync_api import expect
from support.pictures import decoded

PUBLISHED = Path(__file__).parents[2] / "openapi.json"

USE_GENERATED_CLIENT = """
import sys
from eigenfaces_client import Client
from eigenfaces_client.api.pictures import identify
from eigenfaces_client.models import PictureForm
from eigenfaces_client.types import File

with open(sys.argv[2], "rb") as picture, Client(sys.argv[1], httpx_args={"trust_env": False}) as client:
    answer = identify.sync(client=client, body=PictureForm(File(picture, "face.png")), top=2)
    refusal = identify.sync(client=client, body=File(b"junk"))
print(answer.faces[0].label, len(answer.faces[0].candidates), refusal.status)
"""


def test_the_committed_schema_is_the_generated_and_the_served_one(http):
    generated = subprocess.run(
        [sys.executable, "-m", "eigenfaces.api.schema"], capture_output=True, check=True
    )
    assert generated.stdout == PUBLISHED.read_bytes(), "Run: python -m eigenfaces.api.schema > openapi.json"
    assert http.get("/openapi.json").json() == json.loads(generated.stdout)


def test_schemathesis_finds_no_failure_and_no_undescribed_answer(start_service, eigen_model, tmp_path):
    service = start_service(eigen_model)
    conforming = ("status_code", "content_type", "response_headers", "response_schema")
    checks = ",".join(["not_a_server_error", *(f"{each}_conformance" for each in conforming)])
    command = [Path(sys.executable).with_name("schemathesis"), "run", PUBLISHED, "--url", service.url]
    command += ["--checks", checks, "--phases", "coverage,fuzzing", "--seed", "1", "--max-examples", "15"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert " error " not in service.log.read_text()


def test_answers_to_real_pictures_fit_the_schema(service, face):
    # Random bytes are never a picture, so the fuzzer above sees only these routes' refusals.
    schema = schemathesis.openapi.from_path(PUBLISHED)
    paths = json.loads(PUBLISHED.read_text())["paths"]
    for path in (path for path, operations in paths.items() if "post" in operations):
        files = [("image", face), ("image", b"junk")] if path.endswith("batch") else {"image": face}
        response = service.http.post(
            path, params={"label": "NAME" if path == "/faces" else "s7"}, files=files
        )
        assert response.is_success, response.text
        response.request.read()
        schema[path]["POST"].validate_response(response)
    service.http.delete("/people/NAME")


def test_a_generated_client_identifies_a_face(service, sample_dir, tmp_path):
    # The generator pins old releases of Typer and httpx, so it lives in an environment of its own.
    generator = shutil.which("openapi-python-client")
    if generator is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("No openapi-python-client on PATH. Install it with: pipx install openapi-python-client")
    (tmp_path / "config.yml").write_text(
        "post_hooks: []\ncontent_type_overrides: {image/png: application/octet-stream}"
    )
    options = ["--path", PUBLISHED, "--meta", "none", "--config", "config.yml", "--fail-on-warning"]
    done = subprocess.run([generator, "generate", *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    command = [sys.executable, "-c", USE_GENERATED_CLIENT, service.url, sample_dir / "test/s7/9.png"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "s7 2 400\n", done.stderr


def test_try_it_out_uploads_a_file_with_the_key(start_service, eigen_model, sample_dir, page):
    page.set_default_timeout(60_000)
    page.goto(start_service(eigen_model, env={"EIGENFACES_API_KEY": "the-key"}).url + "/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").first.fill("the-key")
    page.locator(".auth-container .authorize").first.click()
    page.locator(".close-modal").click()

    operation = page.locator("#operations-pictures-identify")
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.locator("input[type=file]").set_input_files(sample_dir / "test/s7/9.png")
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text('"label": "s7"', timeout=60_000)


def test_only_the_demo_offers_samples(http, start_service, eigen_model):
    assert http.get("/samples").json() == {"samples": []}
    assert http.get("/samples/s1-9.png").status_code == 404
    demo = start_service(eigen_model, env={"EIGENFACES_SAMPLES": 1}).http
    samples = demo.get("/samples").json()["samples"]
    assert len(samples) == 80
    assert decoded(demo.get(samples[0]["url"]).content).size == (92, 112)
    assert demo.get("/samples/s1-1.png").status_code == 404
