"""Code run on a toy gallery in a process of its own, where it can be killed, limited or left idle."""

import subprocess
import sys
import textwrap
from pathlib import Path

PREAMBLE = """
import itertools, os, resource, sys
sys.path.insert(0, sys.argv[2])
from eigenfaces.errors import GalleryError
from support.toy_gallery import Toy, contents, id_of
location, model = sys.argv[1], Toy({1: "s1", 2: "s1", 3: "s2"})
"""


def start(location, code):
    command = [sys.executable, "-uc", PREAMBLE + textwrap.dedent(code), location, Path(__file__).parents[1]]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def run(location, code):
    """The lines that it printed."""
    with start(location, code) as process:
        output, _ = process.communicate()
    assert process.returncode == 0
    return output.splitlines()


def start_worker(location):
    """Holds the gallery open, and prints the value of each line that it is sent."""
    worker = start(location, "gallery = model.open(location)\nfor line in sys.stdin: print(eval(line))")
    ask(worker, "gallery.counts()")
    return worker


def ask(worker, expression):
    print(expression, file=worker.stdin, flush=True)
    return worker.stdout.readline().strip()
