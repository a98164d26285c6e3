"""The ways to install. Those marked `installs` fetch packages into new environments, as CI does."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from itertools import chain

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.demo import ROOT, fresh_clone, paste_curl_lines, running_demo
from support.processes import environment

installs = pytest.mark.skipif(
    not os.environ.get("TEST_INSTALLS"), reason="set TEST_INSTALLS=1 to try real installations, from PyPI"
)


def test_an_old_python_is_named(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old = tmp_path / "python"
    old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.2\n')
    old.chmod(0o755)
    done = subprocess.run(
        [tmp_path / "scripts/demo"], env=environment({"PYTHON": old}), capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Eigenfaces needs Python 3.11 or later, and found Python 3.9.2.")
    assert not (tmp_path / ".venv").exists()


def test_every_dependency_has_a_pinned_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values()))
    pins = [
        Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines() if line[0] != "#"
    ]
    for requirement in wanted:
        name = canonicalize_name(requirement.name)
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == name]
        assert versions or name == "eigenfaces", f"Run scripts/lock: {name} is not pinned"
        assert all(version in requirement.specifier for version in versions), f"Run scripts/lock: {name}"


@installs
def test_the_demo_script_in_a_fresh_clone(tmp_path):
    clone = fresh_clone(tmp_path / "a clone")
    with running_demo([clone / "scripts/demo"], tmp_path, {"PYTHON": sys.executable}) as (_, printed):
        assert "Installing" in printed
        assert paste_curl_lines(printed)[0]["faces"][0]["label"] == "s7"
    assert subprocess.check_output([clone / "scripts/install"], stderr=subprocess.STDOUT) == b""

    # Only the core is there, and what needs more says so.
    command = [
        clone / ".venv/bin/eigenfaces",
        "report",
        clone / "service/eigenfaces/datasets/orl/orl-faces.zip",
    ]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 1
    assert "needs the 'report' extra" in done.stderr


@installs
def test_the_demo_from_a_wheel(tmp_path):
    clone = fresh_clone(tmp_path / "clone")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    pip = [tmp_path / "venv/bin/python", "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone], check=True)
    subprocess.run([*pip, "install", "-c", clone / "constraints.txt", *tmp_path.glob("*.whl")], check=True)
    shutil.rmtree(clone)
    with running_demo([tmp_path / "venv/bin/eigenfaces", "demo"], tmp_path) as (_, printed):
        assert paste_curl_lines(printed)[0]["faces"][0]["label"] == "s7"
        url = re.search(r"playground is at (\S+)", printed)[1]
        for page in ("", "static/main.js", "docs"):
            assert httpx.get(url + page, trust_env=False).status_code == 200
