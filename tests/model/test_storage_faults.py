"""Saves in real processes that are killed, interrupted, raced, starved of space or denied access."""

import signal
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from eigenfaces.model.storage import check_target, load_folder, save_folder

PRELUDE = """
import os, pathlib, resource, signal, sys
import numpy as np
from eigenfaces.errors import ModelError
from eigenfaces.model.storage import check_target, load_folder, save_folder
folder = pathlib.Path(sys.argv[1])
sys.excepthook = lambda kind, error, trace: print(kind.__name__, error, file=sys.stderr)
def save(n):
    save_folder(folder, {"n": n}, {"a": np.full(10, n), "b": np.full(20_000, n)})
"""
# Root may write anywhere, so it becomes an ordinary user, who may be unable to read Python's own modules.
UNPRIVILEGED = "import encodings.latin_1, mmap\nif os.geteuid() == 0: os.setuid(65534)\n"


def command(folder, code):
    return [sys.executable, "-c", PRELUDE + code, folder]


def run(folder, code):
    return subprocess.run(command(folder, code), capture_output=True, text=True)


def save(folder, n):
    save_folder(folder, {"n": n}, {"a": np.full(10, n), "b": np.full(20_000, n)})


def version(folder):
    """Which model is there, having checked that all of it is that one."""
    _, manifest, arrays = load_folder(folder)
    assert set(arrays["a"]) == set(arrays["b"][::1000]) == {manifest["n"]}
    return manifest["n"]


def names(folder):
    return sorted(file.name for file in folder.iterdir())


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=lambda how: how.name)
@pytest.mark.parametrize("previous", [True, False], ids=["over a model", "first model"])
def test_a_kill_before_any_change_to_the_disk_leaves_the_old_model_or_the_new(tmp_path, how, previous):
    seen = set()
    for step in count():
        folder = tmp_path / str(step)
        if previous:
            save(folder, 1)
        done = run(
            folder,
            f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
steps = iter(range(1000))
def watch(event, arguments):
    changes = event in ("os.rename", "os.remove") or event == "open" and arguments[1] == "x"
    if changes and next(steps) == {step}:
        signal.raise_signal({how.value})
sys.addaudithook(watch)
save(2)
""",
        )
        seen.add(version(folder) if previous or "manifest.json" in names(folder) else 1)
        check_target(folder)
        save(folder, 3)
        assert (version(folder), len(names(folder))) == (3, 3)
        if done.returncode == 0:
            break
        assert done.returncode == -how, done.stderr
    assert step > 6 and seen == {1, 2}


def test_a_reader_among_two_writers_always_gets_one_whole_model(tmp_path):
    save(tmp_path, 0)
    loop = "for n in range(1, 60): save({} * n)"
    writers = [subprocess.Popen(command(tmp_path, loop.format(sign))) for sign in (1, -1)]
    seen = set()
    try:
        while any(writer.poll() is None for writer in writers):
            seen.add(version(tmp_path))
    finally:
        assert [writer.wait() for writer in writers] == [0, 0]
    assert len(seen) > 1
    assert (abs(version(tmp_path)), len(names(tmp_path))) == (59, 3)


def test_a_full_disk_is_one_clear_error_and_changes_nothing(tmp_path):
    save(tmp_path, 1)
    before = names(tmp_path)
    done = run(tmp_path, "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); save(2)")
    assert done.stderr.startswith(f"ModelError Cannot write the model to {tmp_path}: File too large.")
    assert done.stderr.count("\n") == 1
    assert (version(tmp_path), names(tmp_path)) == (1, before)


@pytest.fixture
def public_model():
    """A model that another user can reach, which one under tmp_path is not."""
    with tempfile.TemporaryDirectory() as name:
        save(Path(name), 1)
        Path(name).chmod(0o555)
        yield Path(name)


@pytest.mark.parametrize("code", ["save(2)", "check_target(folder)", "check_target(folder / 'new/model')"])
def test_a_read_only_folder_is_refused_before_training(public_model, code):
    done = run(public_model, UNPRIVILEGED + code)
    assert done.stderr.startswith("ModelError Cannot write the model")
    assert f"{public_model} is read-only" in done.stderr
    assert version(public_model) == 1


def test_a_read_only_model_loads_and_an_unreadable_file_is_named(public_model):
    for file in public_model.iterdir():
        file.chmod(0o444)
    assert run(public_model, UNPRIVILEGED + "print(load_folder(folder)[1])").stdout == "{'n': 1}\n"
    file = next(public_model.glob("b.*"))
    file.chmod(0)
    done = run(public_model, UNPRIVILEGED + "load_folder(folder)")
    assert done.stderr.startswith(f"ModelError Cannot read the model at {file}: Permission denied.")
