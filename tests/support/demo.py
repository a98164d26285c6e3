"""A running demo, and a copy of the project as a fresh clone has it."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.processes import environment

ROOT = Path(__file__).parents[2]


def fresh_clone(target):
    """With the working tree's changes, and without what git ignores."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)
    return target


@contextmanager
def running_demo(command, cwd, env=None):
    """Gives the process and what it printed until it was ready."""
    env = environment({"EIGENFACES_PORT": 0} | (env or {}))
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=cwd, env=env, **output) as process:
        try:
            printed = ""
            while "train FOLDER" not in printed:
                line = process.stdout.readline()
                assert line, f"The demo stopped:\n{printed}"
                printed += line
            yield process, printed
        finally:
            process.terminate()
            process.communicate()


def paste_curl_lines(printed, env=None):
    """What each line prints, run from an unrelated folder."""
    env = environment({"no_proxy": "*"} | (env or {}))
    lines = re.findall(r"(?m)^ +curl .*", printed)
    outputs = [subprocess.check_output(line, shell=True, cwd="/", env=env) for line in lines]
    return [json.loads(output) if output else None for output in outputs]
