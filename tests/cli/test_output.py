"""What every command promises about its output and its end."""

import contextlib
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys

import pytest
from support.processes import COMMAND, environment

from eigenfaces.api.settings import Settings
from eigenfaces.cli.output import shell_line
from eigenfaces.core.text import printable

AWKWARD = ["it's $HOME `id` *", "[bold red]x[/] ", "名前", "a\nb\x1b[2J", "\u202eright", "bad\udcff"]


def imported_by(*args, cwd=None):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *map(str, args)]
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True, check=True)
    return set(re.findall(r"\| +(\w+)", done.stderr))


@pytest.mark.parametrize("args", [["--help"], ["train", "--help"], ["serve", "--help"], ["--version"]])
def test_help_imports_nothing_heavy(args):
    imported = imported_by(*args)
    assert "typer" in imported
    assert not imported & {"numpy", "cv2", "PIL", "rich", "fastapi", "scipy", "httpx"}


def test_identify_imports_only_what_it_uses(default_model, sample_dir, tmp_path):
    picture = sample_dir / "test/s7/9.png"
    imported = imported_by("identify", picture, "--model", default_model, "--gallery", tmp_path / "g.db")
    assert "numpy" in imported
    assert not imported & {"scipy", "joblib", "rich", "sklearn", "psycopg", "fastapi", "httpx"}


def test_every_setting_is_an_option_and_shows_its_true_default():
    from typer.main import get_command

    from eigenfaces.cli.app import app

    options = {option.name: option for option in get_command(app).commands["serve"].params}
    assert options.keys() == Settings.model_fields.keys() - {"api_key", "samples"}
    for name, option in options.items():
        default = Settings.model_fields[name].default
        assert option.envvar == f"EIGENFACES_{name.upper()}"
        if option.default is not None:
            assert option.default == default
        elif default:
            assert option.show_default == (name.replace("_", "-") if default is True else str(default))


@pytest.mark.parametrize("word", [*AWKWARD, ""], ids=ascii)
def test_printed_commands_work_as_pasted(word):
    line = shell_line("printf", "%s", word)
    assert printable(line) == line
    assert subprocess.check_output(["bash", "-c", line]) == os.fsencode(word)


@pytest.fixture
def awkward_pictures(sample_dir, tmp_path):
    return [shutil.copy(sample_dir / "test/s7/9.png", tmp_path / name.replace("/", "")) for name in AWKWARD]


@pytest.fixture
def identify(eigen_model, tmp_path):
    return ["identify", "--model", str(eigen_model), "--gallery", str(tmp_path / "gallery.db")]


def test_file_names_stay_text(run_cli, identify, awkward_pictures):
    done = run_cli(*identify, *awkward_pictures, "missing\x1b[2J")
    assert len(done.stdout.splitlines()) == len(AWKWARD)
    assert "[bold red]x[] " in done.stdout
    assert "a\\nb\\x1b[2J" in done.stdout
    assert not re.search("[\x1b\u202e]", done.stdout + done.stderr)

    results = json.loads(run_cli(*identify, *awkward_pictures, "--json").stdout)["results"]
    assert [result["answer"]["faces"][0]["label"] for result in results] == ["s7"] * len(AWKWARD)


def test_a_terminal_without_the_script_gets_escapes(run_cli, identify, awkward_pictures):
    done = run_cli(*identify, awkward_pictures[2], env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert "\\u540d\\u524d" in done.stdout


def run_into(stdout, args):
    env = environment({"PYTHONUNBUFFERED": ""})
    return subprocess.run([*COMMAND, *args], env=env, stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe(identify, awkward_pictures, options):
    reader, writer = os.pipe()
    os.close(reader)
    done = run_into(writer, [*identify, awkward_pictures[0], *options])
    os.close(writer)
    assert (done.returncode, done.stderr) == (
        1,
        "Error: The output was closed before all of it was written.\n",
    )


def test_an_output_that_was_never_open():
    done = subprocess.run(shell_line(*COMMAND, "--version") + " >&-", shell=True, capture_output=True)
    assert (done.returncode, done.stderr) == (
        1,
        b"Error: The output was closed before all of it was written.\n",
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_output(identify, awkward_pictures):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        for args in ([*identify, awkward_pictures[0]], ["--help"]):
            done = run_into(full, args)
            assert (done.returncode, done.stderr) == (1, "Error: No space left on device.\n")


def test_ctrl_c_during_training_leaves_nothing(sample_dir, tmp_path):
    command = [*COMMAND, "train", sample_dir / "train", "--out", tmp_path / "model"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().endswith("...\n")
        process.send_signal(signal.SIGINT)
        said = [line for line in process.stderr.read().splitlines() if not line.endswith("...")]
    assert (process.returncode, said) == (130, ["Interrupted."])
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_gets_a_progress_bar_and_json_stays_clean(sample_dir, tmp_path):
    terminal, device = pty.openpty()
    command = [*COMMAND, "train", sample_dir / "test", "--matcher", "eigen", "--json"]
    env = environment({"TERM": "xterm"})
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=device) as process:
        os.close(device)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other side has closed
            while more := os.read(terminal, 4096):
                shown += more
        os.close(terminal)
        assert json.load(process.stdout)["training_faces"] == 80
    assert "━" in shown.decode()
