"""One picture gets one answer, however it is sent."""

import base64
import json
import shutil
import subprocess

import pytest
import requests
from support.pictures import decoded, encoded
from support.wire import named, problem

ROUTES = ["/identify", "/project", "/reconstruct", "/is-face", "/detect", "/crop", "/verify?label=s7"]


def b64(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize("route", [*ROUTES, "/identify/batch", "/project/batch"])
def test_three_forms_agree(http, face, route):
    raw = http.post(route, content=face)
    assert raw.status_code == 200
    assert http.post(route, files={"image": face}).content == raw.content
    assert http.post(route, json={"image": b64(face)}).content == raw.content


@pytest.mark.parametrize(
    "spell",
    [
        lambda data: f"data:image/png;base64,{b64(data)}",
        lambda data: f"data:application/octet-stream;charset=utf-8;base64,{b64(data)}",
        lambda data: base64.encodebytes(data).decode(),
        lambda data: base64.encodebytes(data).decode().replace("\n", "\r\n"),
        lambda data: base64.urlsafe_b64encode(data).decode().rstrip("="),
        lambda data: f" {b64(data)}\n",
    ],
    ids=["data-url", "data-url-with-charset", "wrapped", "crlf", "url-safe-unpadded", "spaces"],
)
@pytest.mark.parametrize("trailing", [0, 1, 2])
def test_base64_as_clients_write_it(http, face, spell, trailing):
    text = spell(face + bytes(trailing))
    assert named(http.post("/identify", json={"image": text})) == "s7"
    assert named(http.post("/identify", files={"image": (None, text)})) == "s7"
    assert named(http.post("/identify", content=text)) == "s7"


@pytest.mark.parametrize(
    "content_type",
    [
        "image/jpeg",
        "text/plain;charset=UTF-8",
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        "multipart/form-data; boundary=another",
        "",
    ],
)
def test_the_content_type_may_be_wrong(http, face, content_type):
    multipart = http.build_request("POST", "/", files={"image": face}).read()
    for body in (face, json.dumps({"image": b64(face)}), multipart):
        assert named(http.post("/identify", content=body, headers={"Content-Type": content_type})) == "s7"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(http, face, encoding):
    assert named(http.post("/identify", content=json.dumps({"image": b64(face)}).encode(encoding))) == "s7"


@pytest.mark.parametrize("format", ["JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP", "AVIF"])
def test_no_format_is_mistaken_for_text(http, face, format):
    assert named(http.post("/identify", content=encoded(decoded(face), format))) == "s7"


def test_multipart_with_a_preamble_and_a_latin_1_file_name(http, face):
    body = (
        b'A preamble\r\n--b\r\nContent-Disposition: form-data; name=image; filename="Caf\xe9.png"\r\n\r\n'
        + face
        + b"\r\n--b--"
    )
    headers = {"Content-Type": 'multipart/form-data; boundary="b"'}
    assert named(http.post("/identify", content=body, headers=headers)) == "s7"


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_curl(service, face, tmp_path):
    (tmp_path / "face.png").write_bytes(face)

    def curl(*args):
        command = ["curl", "-s", "--noproxy", "*", *args, f"{service.url}/identify"]
        return json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)

    wrapped = '{"image": "' + base64.encodebytes(face).decode() + '"}'  # as "$(base64 face.png)" pastes it
    for args in (
        ["--data-binary", "@face.png"],
        ["-F", "image=@face.png"],
        ["-F", "image=<face.png"],
        ["-d", wrapped],
        ["-X", "POST", "-T", "face.png", "-H", "Transfer-Encoding: chunked"],
    ):
        assert curl(*args)["faces"][0]["label"] == "s7"
    for args in (["-d", "@face.png"], ["-F", "image=face.png"], ["--data-binary", "face.png"]):
        assert "--data-binary @FILE" in curl(*args)["detail"]


def test_requests(service, face):
    with requests.Session() as session:
        session.trust_env = False
        for body in (
            {"data": face},
            {"data": iter([face[:100], face[100:]])},
            {"files": {"image": ("名前.png", face)}},
            {"json": {"image": b64(face)}},
        ):
            assert named(session.post(f"{service.url}/identify", **body)) == "s7"


def test_fetch(service, page, face):
    page.goto(f"{service.url}/docs")
    labels = page.evaluate(
        """async (base64) => {
            const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
            const form = new FormData();
            form.append("image", new Blob([bytes]));
            const bodies = [bytes, new Blob([bytes]), form, JSON.stringify({image: base64})];
            const ask = async (body) => (await fetch("/identify", {method: "POST", body})).json();
            return (await Promise.all(bodies.map(ask))).map((answer) => answer.faces[0].label);
        }""",
        b64(face),
    )
    assert labels == ["s7"] * 4


def test_a_large_body_in_each_form(http, photo):
    assert len(photo) > 2**18
    raw = http.post("/detect", content=photo).json()
    assert len(raw["faces"]) == 1
    assert http.post("/detect", files={"image": photo}).json() == raw
    assert http.post("/detect", json={"image": b64(photo)}).json() == raw


def test_options_beside_the_picture_count_and_the_query_wins(http, face):
    assert http.post("/project", files={"image": face}, data={"k": 4}).json()["k"] == 4
    assert http.post("/project", json={"image": b64(face), "k": 5}).json()["k"] == 5
    assert http.post("/project?k=6", json={"image": b64(face), "k": 5}).json()["k"] == 6


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ({"content": b""}, "bad-picture", "holds no picture"),
        ({"content": b"hello"}, "bad-picture", "not a picture"),
        ({"content": b'{"image": "abc'}, "bad-request", "not valid"),
        ({"content": b'{"image": "\xff"}'}, "bad-request", "not valid"),
        ({"content": b"[" * 50_000}, "bad-request", "not valid"),
        ({"content": rb'{"\ud800": 1}'}, "bad-request", "no 'image'"),
        ({"content": rb'{"image": "\ud800"}'}, "bad-picture", "not base64"),
        (
            {"content": b"--b\r\nContent-Disposition: form-data; name=image\r\n\r\nabc"},
            "bad-request",
            "cut short",
        ),
        ({"json": ["abc"]}, "bad-request", "must be an object"),
        ({"json": {"image": 7}}, "bad-picture", "is a string"),
        ({"json": {"image": None}}, "bad-picture", "holds no picture"),
        ({"json": {"image": ""}}, "bad-picture", "empty"),
        ({"json": {"image": "https://example.com/face.png"}}, "bad-picture", "not fetched"),
        ({"data": {"image": "abc"}}, "bad-request", "URL-encoded"),
        ({"files": {"file": b"abc"}}, "bad-request", "['file']"),
        ({"files": [("image", b"a"), ("image", b"b")]}, "bad-request", "/identify/batch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_explained(http, body, kind, words):
    assert words in problem(http.post("/identify", **body), 400, kind)


def test_a_path_is_not_read_from_the_servers_disk(http, sample_dir):
    problem(http.post("/identify", json={"image": str(sample_dir / "test/s7/9.png")}), 400, "bad-picture")


@pytest.mark.parametrize("route", [*ROUTES, "/faces?label=NAME"])
def test_a_picture_cut_short_is_refused(http, face, route):
    problem(http.post(route, content=face[: len(face) // 2]), 400, "bad-picture")
