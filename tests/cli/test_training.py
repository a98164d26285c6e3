"""train, evaluate, bootstrap, enroll and backup."""

import json
import shutil
import subprocess

import pytest
from PIL import Image
from support.processes import environment

EIGEN = ("--matcher", "eigen", "--no-detect")


@pytest.fixture
def run(run_cli, sample_dir, tmp_path):
    """Runs a command beside photos/ and new/, which hold the first five people."""
    for person in ("s1", "s2", "s3", "s4", "s5"):
        shutil.copytree(sample_dir / "train" / person, tmp_path / "photos" / person)
        shutil.copytree(sample_dir / "test" / person, tmp_path / "new" / person)

    def run(*args, **env):
        done = run_cli(*args, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in args else done

    return run


def test_training_says_what_it_did(run, tmp_path):
    (tmp_path / "photos/s1/[red]cut.png").write_bytes((tmp_path / "photos/s1/1.png").read_bytes()[:200])
    done = run("train", "photos", "--out", "it's a $model", "--no-prior", "--contact-sheet", "look/sheet.png")
    for fact in (
        "40 pictures, at 92x112 in grey",
        "ready crops",
        "39 eigenfaces",
        "40 faces of 5 people",
        "Expect",
    ):
        assert fact in done.stdout
    assert "Skipped (1):\n  s1/[red]cut.png: " in done.stderr
    with Image.open(tmp_path / "look/sheet.png") as sheet:
        assert sheet.format == "PNG"

    as_pasted = done.stdout.splitlines()[-1] + " --port 0"
    with subprocess.Popen(
        ["bash", "-c", f"exec {as_pasted}"],
        cwd=tmp_path,
        env=environment(),
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        serving = next((line for line in server.stderr if "Serving" in line), "")
        server.terminate()
    assert "Serving it's a $model" in serving


def test_train_and_info_print_the_same_json(run):
    options = ("--components", 7, "--size", "23x28", "--color", "--false-accept-rate", 0.05)
    model = run("train", "photos", *EIGEN, *options, "--json")
    assert model == run("info", "models/default", "--json")
    asked = {"components": 7, "width": 23, "height": 28, "channels": 3, "false_accept_rate": 0.05}
    assert model.items() >= asked.items()


def test_retraining_without_a_person(run):
    assert run("train", "photos", *EIGEN, "--json")["people"] == 5
    assert run("train", "photos", *EIGEN, "--exclude", "s2,s3", "--exclude", "s4", "--json")["people"] == 2
    (face,) = run("identify", "photos/s2/1.png", "--no-detect", "--json")["faces"]
    assert {candidate["label"] for candidate in face["candidates"]} == {"s1", "s5"}


def test_enrolment_and_backup(run, run_cli, tmp_path):
    run("train", "photos", *EIGEN, "--exclude", "s5")
    (tmp_path / "new/s5/empty.png").touch()
    first = run("enroll", "new", "--only", "s5", "--json")
    assert (first["added"], first["known"], first["people"]) == (2, 0, 5)
    assert [each["name"] for each in first["skipped"]] == ["s5/empty.png"]
    assert "Enrolled 0 new faces; 2 known already; 1 skipped." in run("enroll", "new", "--only", "s5").stdout

    run("backup", "copies/gallery.db")
    (face,) = run("identify", "new/s5/9.png", "--json", EIGENFACES_GALLERY="copies/gallery.db")["faces"]
    assert face["label"] == "s5"

    run("enroll", "photos", "--only", "s5")
    run("restore", "copies/gallery.db")
    assert run("info", "--json")["faces"] == first["faces"]

    mistyped = run_cli("backup", "empty.db", "--model", "models/defualt", cwd=tmp_path)
    assert mistyped.stderr.startswith("Error: There is no gallery at models/defualt.gallery.db.")
    assert not (tmp_path / "empty.db").exists()


def test_evaluation_on_a_test_set_with_strangers(run, sample_dir):
    options = (
        "--test",
        "new",
        "--strangers",
        sample_dir / "train/s9",
        "--components",
        "2,20",
        "--neighbors",
        "1,3",
    )
    results = run("evaluate", "photos", *EIGEN, *options, "--only", "s1,s2,s3", "--json")["results"]
    assert [(each["components"], each["neighbors"]) for each in results] == [(2, 1), (2, 3), (20, 1), (20, 3)]
    assert {(each["total"], each["strangers"]) for each in results} == {(6, 8)}
    assert not any(isinstance(value, list) for value in results[0].values())


def test_evaluation_by_cross_validation(run):
    heads, row, *_ = run(
        "evaluate", "photos", *EIGEN, "--components", 10, "--rule", "class-mean", "--folds", 4
    ).stdout.splitlines()
    cells = dict(zip(heads.split(), row.split(), strict=False))
    assert (cells["matcher"], cells["components"], cells["rule"]) == ("eigen", "10", "class-mean")
    assert cells["correct"].endswith("/40")


def test_bootstrap_trains_once_on_the_users_pictures(run):
    assert "Training on the pictures in photos." in run("bootstrap", "photos").stdout
    model = run("info", "--json")
    assert model["people"] == 5
    assert "Keeping the model in models/default." in run("bootstrap", "new").stdout
    assert run("info", "--json") == model


def test_bootstrap_does_not_take_the_sample_for_broken_pictures(run_cli, tmp_path):
    (tmp_path / "data/s1").mkdir(parents=True)
    (tmp_path / "data/s1/1.jpg").write_text("no picture")
    done = run_cli("bootstrap", "data", cwd=tmp_path)
    assert done.returncode == 1
    assert "1.jpg" in done.stderr
    assert not (tmp_path / "models").exists()


def test_a_classifier_says_how_to_measure_it(run):
    assert "not measured: eigenfaces evaluate" in run("train", "photos", "--classify", *EIGEN).stdout


def test_a_label_with_a_comma_is_explained(run, run_cli, tmp_path):
    (tmp_path / "photos/s1").rename(tmp_path / "photos/a, b")
    assert """'"a, b"'""" in run_cli("train", "photos", "--only", "a, b", cwd=tmp_path).stderr
    assert run("train", "photos", "--only", '"a, b"', *EIGEN, "--json")["people"] == 1
