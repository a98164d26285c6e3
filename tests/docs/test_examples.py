"""Runs every `sh` and `python` block of the README and docs/, a page at a time.

A page starts in a folder with photos/, new/, face.png and a trained models/default. If it calls
127.0.0.1:8000, a service is running on that model. `console` blocks are those that cannot run here.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support.processes import environment

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SERVICE = "127.0.0.1:8000"


def blocks_of(page):
    fences = (token for token in MarkdownIt().parse(page.read_text("utf-8")) if token.type == "fence")
    return [
        {"place": f"{page.name}:{fence.map[0] + 1}", "language": fence.info, "code": fence.content}
        for fence in fences
        if fence.info in ("sh", "python")
    ]


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def scratch(tmp_path, sample_dir, default_model):
    folder = tmp_path / "work"
    shutil.copytree(sample_dir / "train", folder / "photos")
    shutil.copytree(sample_dir / "test", folder / "new")
    shutil.copytree(default_model, folder / "models/default")
    shutil.copy(sample_dir / "test/s7/9.png", folder / "face.png")
    return folder


@pytest.fixture
def run_blocks(tmp_path, scratch, start_service):
    """Runs blocks as a reader would, except that a server is stopped as soon as it is ready."""
    (tmp_path / "bin").mkdir()
    command = tmp_path / "bin/eigenfaces"
    python = shlex.quote(sys.executable)
    command.write_text(
        "#!/bin/sh\n"
        f'case $1 in serve|demo) exec {python} {shlex.quote(str(HERE / "until_ready.py"))} "$@";; esac\n'
        f'exec {python} -m eigenfaces "$@"\n'
    )
    command.chmod(0o755)
    path = os.pathsep.join([str(command.parent), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(blocks):
        text = json.dumps(blocks)
        if SERVICE in text:
            gallery = scratch / "models/default.gallery.db"
            service = start_service(scratch / "models/default", "--gallery", gallery)
            text = text.replace(SERVICE, service.url.removeprefix("http://"))
        return subprocess.run(
            [sys.executable, HERE / "run_blocks.py", tmp_path],
            input=text,
            cwd=scratch,
            env=environment({"PATH": path, "no_proxy": "*"}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    return run


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.name)
def test_every_example_runs(page, run_blocks):
    blocks = blocks_of(page)
    for tool in ("curl", "jq"):
        if not shutil.which(tool) and any(re.search(rf"\b{tool} ", block["code"]) for block in blocks):
            pytest.skip(f"{tool} is not installed")
    done = run_blocks(blocks)
    assert done.returncode == 0, done.stdout[-3000:]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("sh", "false | cat\ntrue"),
        ("sh", f"curl http://{SERVICE}/no-such-route"),
        ("sh", "eigenfaces serve --model nowhere"),
        ("python", "1 / 0"),
    ],
)
def test_a_broken_example_is_noticed(language, code, run_blocks):
    done = run_blocks([{"place": "page.md:1", "language": language, "code": code}])
    assert done.returncode != 0
    assert "page.md:1" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_hides_under_another_name(page):
    assert not re.findall(r"```(?:bash|shell|zsh|py|python3)\s", page.read_text("utf-8"))
