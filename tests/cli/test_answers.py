"""identify, verify, project, reconstruct and is-face."""

import base64
import json
import os

import pytest
from PIL import Image
from support.processes import Service


@pytest.fixture(scope="module")
def service(eigen_model, tmp_path_factory):
    running = Service.start(eigen_model, folder=tmp_path_factory.mktemp("service"))
    yield running
    running.stop()


@pytest.fixture
def ask(run_cli, eigen_model, sample_dir, tmp_path):
    env = {"EIGENFACES_MODEL": eigen_model, "EIGENFACES_GALLERY": tmp_path / "gallery.db"}
    return lambda *args: run_cli(*args, cwd=sample_dir / "test", env=env)


@pytest.mark.parametrize(
    ("line", "route"),
    [
        ("identify", "/identify"),
        (
            "identify --top 5 --neighbors 3 --no-detect --false-accept-rate 0.1",
            "/identify?top=5&neighbors=3&detect=false&false_accept_rate=0.1",
        ),
        ("verify --label s7", "/verify?label=s7"),
        ("project -k 7", "/project?k=7"),
        ("reconstruct", "/reconstruct"),
        ("is-face", "/is-face"),
    ],
)
def test_one_picture_prints_the_routes_answer(line, route, ask, service, sample_dir):
    over_http = service.http.post(route, content=(sample_dir / "test/s7/9.png").read_bytes())
    assert json.loads(ask(*line.split(), "s7/9.png", "--json").stdout) == over_http.json()


def test_info_prints_the_routes_answer(ask, service):
    assert json.loads(ask("info", "--json").stdout) == service.http.get("/model").json()
    assert "320 faces of 40 people" in ask("info").stdout


@pytest.mark.parametrize("line", ["identify", "verify --label s7", "project", "reconstruct", "is-face"])
def test_a_bad_picture_is_named_and_the_others_answer(line, ask, tmp_path):
    broken = tmp_path / "broken.png"
    broken.write_text("no picture")
    done = ask(*line.split(), "s1/9.png", broken, "s2/9.png")
    assert [each.partition(": ")[0] for each in done.stdout.splitlines()] == ["s1/9.png", "s2/9.png"]
    assert done.stderr.startswith(f"{broken}: ")
    assert "This is not a picture" in done.stderr
    assert done.stderr.endswith("Error: No answer for 1 of 3 pictures.\n")
    assert done.returncode == 1


def test_many_pictures_answer_in_order(ask):
    names = [f"s{person}/{picture}.png" for person in range(1, 41) for picture in (9, 10)] * 2
    done = ask("identify", *names, "nowhere.png", "--no-detect", "--json")
    *results, last = json.loads(done.stdout)["results"]
    assert [result["picture"] for result in results] == names
    nearest = [result["answer"]["faces"][0]["candidates"][0]["label"] for result in results]
    assert sum(name.startswith(f"{label}/") for name, label in zip(names, nearest, strict=True)) == 2 * 76
    assert (last["picture"], last["error"]["kind"]) == ("nowhere.png", "bad-picture")


def test_a_bad_option_is_said_once_for_many_pictures(ask):
    for line in ("identify --false-accept-rate 2", "verify --label nobody"):
        done = ask(*line.split(), "s1/9.png", "s2/9.png", "s3/9.png")
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
        assert "s1/9.png" not in done.stderr


def test_words(ask, tmp_path):
    blank = tmp_path / "blank.png"
    Image.new("L", (92, 112), 128).save(blank)
    named, nothing = ask("identify", "s7/9.png", blank).stdout.splitlines()
    assert named.startswith('s7/9.png: "s7" at 92x112+0+0; nearest "s7" ')
    assert nothing == f"{blank}: no face"
    verdicts = ask("is-face", "s7/9.png", blank).stdout.splitlines()
    assert [line.split(": ")[1].split(";")[0] for line in verdicts] == ["a face", "not a face"]


def test_verify_compares_two_pictures(ask):
    assert ask("verify", "s7/9.png", "../train/s7/7.png").stdout.startswith("s7/9.png: match; ")
    assert ask("verify", "s7/9.png", "--other", "s1/9.png").stdout.startswith("s7/9.png: no match; ")


def test_reconstructions_are_saved(ask, tmp_path):
    answer = json.loads(ask("reconstruct", "s1/9.png", "--out", tmp_path / "one.png", "--json").stdout)
    assert (tmp_path / "one.png").read_bytes() == base64.b64decode(answer["image"])

    assert ask("reconstruct", "s1/9.png", "s2/9.png", "--out", tmp_path / "many").returncode == 0
    assert (tmp_path / "many/s1/9.png").read_bytes() == (tmp_path / "one.png").read_bytes()
    assert (tmp_path / "many/s2/9.png").read_bytes() != (tmp_path / "one.png").read_bytes()
    assert os.listdir(tmp_path / "many/s1") == ["9.png"]  # noqa: PTH208
