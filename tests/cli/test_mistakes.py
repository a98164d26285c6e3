"""A user's mistake ends in one plain message, before any work is done."""

import shlex
import socket

import pytest

from eigenfaces.cli.parsing import parse_counts, parse_labels, parse_size

MISTAKES = {
    "train nowhere": "nowhere",
    "train photos --size big": "--size is a width and a height, such as 92x112, got 'big'.",
    "train photos --components 0": "--components must be at least 1, got 0.",
    "train photos --components 5 --variance 0.9": "Give --components or --variance, not both.",
    "train photos --false-accept-rate nan": "--false-accept-rate is a share between 0 and 1",
    "train photos --color --gray mean": "Give --color or --gray, not both.",
    "train photos --exclude ''": "--exclude names no label.",
    "train photos --exclude s41": "s41",
    "train photos --out photos": "is not a model",
    "train photos --out face.png/model": "face.png is not a folder",
    "train photos --contact-sheet photos": "Cannot write photos: it is a folder.",
    "train photos --contact-sheet face.png/sheet.png": "face.png is a file, not a folder.",
    "evaluate photos --components 1,,x": "--components takes whole numbers from 1 up",
    "evaluate photos --components 5 --variance 0.9": "Give --components or --variance, not both.",
    "evaluate photos --test-labels face.png": "Give --test too.",
    "evaluate photos --strangers nowhere": "nowhere",
    "identify face.png": "eigenfaces train",
    "serve": "eigenfaces train",
    "serve --port 70000": "port",
    "info photos": "photos",
    "identify nowhere.png --model model": "nowhere.png",
    "identify photos --model model": "'photos': it is a folder. Name the pictures in it",
    "identify face.png --model model --max-bytes 100": "--max-bytes",
    "identify face.png --model model --max-pixels 100": "--max-pixels",
    "verify face.png --model model": "Give one of --label NAME and --other IMAGE",
    "verify face.png --model model --other nowhere.png": "nowhere.png",
    "reconstruct face.png --model model --out face.png": "that is the original face.png.",
    "reconstruct face.png --model model --out face.jpg": "--out is a file ending in .png, or a folder",
    "reconstruct face.png photos/s1/1.png --model model --out one.png": "that is where face.png goes.",
}


@pytest.fixture
def folder(tmp_path, sample_dir, eigen_model):
    (tmp_path / "photos").symlink_to(sample_dir / "train")
    (tmp_path / "model").symlink_to(eigen_model)
    (tmp_path / "face.png").write_bytes((sample_dir / "test/s7/9.png").read_bytes())
    return tmp_path


@pytest.mark.parametrize("line", MISTAKES)
def test_one_plain_message(line, folder, run_cli):
    env = {"EIGENFACES_PORT": 0, "EIGENFACES_GALLERY": folder / "gallery.db"}
    done = run_cli(*shlex.split(line), cwd=folder, env=env)
    (message,) = done.stderr.splitlines()
    assert message.startswith("Error: ")
    assert MISTAKES[line] in message
    assert (done.returncode, done.stdout) == (1, "")
    assert not (folder / "models").exists()


@pytest.mark.parametrize("line", ["trian", "identify", "identify face.png --top 0", "train x --matcher deep"])
def test_a_wrong_command_line(line, run_cli):
    done = run_cli(*line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines()[-1].startswith("Error: ")


def test_a_port_in_use(folder, run_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run_cli("serve", "--model", "model", cwd=folder, env={"EIGENFACES_PORT": port})
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: Port {port} is already in use")


def test_lists_and_sizes():
    assert parse_counts("50, 1,50", "--components") == [50, 1]
    assert parse_size("92×112") == parse_size("92X112") == (92, 112)
    assert parse_labels(['007, "a, b",NA', "名前"], "--only") == ("007", "a, b", "NA", "名前")
