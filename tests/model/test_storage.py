"""Saving and loading a model's folder. test_storage_faults.py has kills, races and full disks."""

import json
import subprocess
import sys

import numpy as np
import pytest

from eigenfaces.datasets.spool import Spool
from eigenfaces.errors import ModelError
from eigenfaces.model.storage import FORMAT, check_target, load_folder, save_folder, stamp

MANIFEST = {"size": [3, 2], "labels": ["s1", "名前"], "threshold": 0.1, "prior": None}
ARRAYS = {
    "basis": np.arange(12, dtype=np.float32).reshape(3, 4).T,
    "pixels": np.full((2, 2, 3), 7, np.uint8),
    "names": np.array(["s1", "名前"]),
    "none": np.empty((0, 5), np.float16),
    "hollow": np.empty((5, 0)),
    "scalar": np.array(2.5),
}


@pytest.fixture
def folder(tmp_path):
    save_folder(tmp_path / "models/default", MANIFEST, ARRAYS)
    return tmp_path / "models/default"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_what_is_saved_is_loaded(folder):
    _, manifest, arrays = load_folder(folder)
    assert manifest == MANIFEST
    assert arrays.keys() == ARRAYS.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert type(array) is np.ndarray and not array.flags.writeable
    assert isinstance(arrays["basis"].base, np.memmap)


def test_the_files_are_plain_json_and_npy(folder):
    document = json.loads((folder / "manifest.json").read_text())
    assert (document["format"], document["id"]) == (FORMAT, load_folder(folder)[0])
    assert np.array_equal(np.load(folder / document["arrays"]["basis"]["file"]), ARRAYS["basis"])
    assert len(contents(folder)) == len(ARRAYS) + 1


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(TypeError, match="pickle"):
        save_folder(tmp_path, {}, {"a": np.zeros(1), "b": np.array([{}])})
    assert not contents(tmp_path)


def test_the_id_follows_the_content_alone(tmp_path):
    rows = np.arange(3_000_000, dtype=np.int32).reshape(-1, 1000)  # more than one block
    spool = Spool((1000,), np.int32, memory_bytes=0)
    spool.extend(rows)
    first = save_folder(tmp_path / "a", {"x": 1, "y": 0.5}, {"rows": rows})
    assert save_folder(tmp_path / "b", {"y": np.float32(0.5), "x": np.int64(1)}, {"rows": spool}) == first
    assert np.array_equal(load_folder(tmp_path / "b")[2]["rows"], rows)
    assert save_folder(tmp_path / "b", {"x": 2, "y": 0.5}, {"rows": rows}) != first
    assert save_folder(tmp_path / "b", {"x": 1, "y": 0.5}, {"rows": rows.reshape(1000, -1)}) != first


def test_a_new_model_replaces_the_old_files_and_spares_the_users(folder):
    own = {"notes.txt": b"mine", "basis.npy": b"mine", "basis.0123456789abcdef.npy": b"mine"}
    for name, content in own.items():
        (folder / name).write_bytes(content)
    old = load_folder(folder)[2]
    save_folder(folder, {}, {"basis": np.ones(2)})
    assert len(contents(folder)) == len(own) + 2
    assert contents(folder).items() >= own.items()
    assert np.array_equal(old["basis"], ARRAYS["basis"])  # a running service keeps its maps


def test_the_stamp_changes_with_the_model(folder):
    before = stamp(folder)
    (folder / "notes.txt").write_text("mine")
    load_folder(folder)
    assert stamp(folder) == before != stamp(folder / "absent")
    save_folder(folder, MANIFEST | {"threshold": 0.2}, ARRAYS)
    assert stamp(folder) != before


def test_the_stamp_changes_when_a_copy_completes(folder):
    file = next(folder.glob("basis.*"))
    content = file.read_bytes()
    file.write_bytes(content[:50])
    before = stamp(folder)
    file.write_bytes(content)
    assert stamp(folder) != before


@pytest.mark.parametrize(
    "files",
    [
        {"photo.jpg": "x"},
        {"manifest.json": '{"name": "a web app", "format": 1}'},
        {"manifest.json": "{broken", "mean.npy": "x"},
    ],
)
def test_another_folder_is_neither_overwritten_nor_loaded(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    before = contents(tmp_path)
    with pytest.raises(ModelError, match="is not a model, so it was left alone"):
        save_folder(tmp_path, MANIFEST, ARRAYS)
    with pytest.raises(ModelError, match="There is no model"):
        load_folder(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("target", ["file", "file/model", "dangling"])
def test_a_file_in_the_way_is_refused(tmp_path, target):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "dangling").symlink_to("nowhere")
    with pytest.raises(ModelError, match="is not a folder"):
        check_target(tmp_path / target)


def test_checking_a_target_writes_nothing(tmp_path):
    check_target(tmp_path)
    check_target(tmp_path / "new/model")
    assert not contents(tmp_path)


def test_a_link_to_a_model_stays_a_link(folder, tmp_path):
    (tmp_path / "current").symlink_to(folder)
    assert save_folder(tmp_path / "current", {}, {}) == load_folder(folder)[0]


@pytest.mark.parametrize("name", ["", "my model"])
def test_no_model_says_how_to_make_one(tmp_path, name):
    with pytest.raises(ModelError, match=r"There is no model at .* eigenfaces train DATASET --out"):
        load_folder(tmp_path / name)


def flip(content, position):
    changed = bytearray(content)
    changed[position] ^= 1
    return changed


DAMAGE = {
    "emptied": lambda content: b"",
    "halved": lambda content: content[: len(content) // 2],
    "a byte short": lambda content: content[:-1],
    "a byte long": lambda content: content + b"0",
    "head altered": lambda content: flip(content, 20),
    "tail altered": lambda content: flip(content, -1),
    "missing": lambda content: None,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_any_damaged_file_is_refused_by_name_and_training_again_mends_it(folder, damage):
    whole = contents(folder)
    for name, content in whole.items():
        (folder / name).unlink()
        if (damaged := damage(content)) is not None:
            (folder / name).write_bytes(damaged)
        with pytest.raises(ModelError, match=f"is damaged: {name} "):
            load_folder(folder)
        save_folder(folder, MANIFEST, ARRAYS)
        assert contents(folder) == whole


def test_no_changed_bit_of_the_manifest_goes_unnoticed(tmp_path):
    save_folder(tmp_path, {"threshold": 0.25, "labels": ["s1"]}, {"mean": np.ones(2)})
    content = (tmp_path / "manifest.json").read_bytes()
    for position in range(len(content)):
        (tmp_path / "manifest.json").write_bytes(flip(content, position))
        with pytest.raises(ModelError, match=r"manifest\.json"):
            load_folder(tmp_path)


def test_a_newer_format_is_refused_as_such(folder):
    (folder / "manifest.json").write_text(json.dumps({"kind": "eigenfaces-model", "format": FORMAT + 1}))
    with pytest.raises(ModelError, match=f"has format {FORMAT + 1} .* Upgrade"):
        load_folder(folder)


def test_checking_a_large_model_does_not_make_it_resident(tmp_path):
    save_folder(tmp_path, {}, {"large": np.broadcast_to(np.uint8(1), (64, 2**20))})
    code = """
import sys, pathlib, psutil
from eigenfaces.model.storage import load_folder
before = psutil.Process().memory_info().rss
model = load_folder(pathlib.Path(sys.argv[1]))
print(psutil.Process().memory_info().rss - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", code, tmp_path])) < 8 * 2**20
