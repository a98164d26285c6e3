"""Runs a Dockerfile's steps without a container engine.

A folder stands in for /app and this machine's Python for the base image. Steps get only the variables that
the Dockerfile sets and those that say how to reach PyPI, and commands run as its USER.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from string import Template

PACKAGE_INDEX_SETTINGS = ("PIP_", "SSL_", "REQUESTS_CA_BUNDLE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


class Image:
    def __init__(self, context, folder, python):
        self.context, self.folder, self.app = context, folder, folder / "app"
        (folder / "bin").mkdir()
        (folder / "bin/python").symlink_to(python)
        self.stage = None
        for line in (context / "Dockerfile").read_text().replace("\\\n", " ").splitlines():
            if line and not line.startswith("#"):
                instruction, _, arguments = line.replace("/app", str(self.app)).partition(" ")
                getattr(self, f"_{instruction.lower()}")(arguments)

    def start(self, command, env, **options):
        """As the image's user, who is in no other group."""
        user, group = map(int, self.user.split(":"))
        identity = {"user": user, "group": group, "extra_groups": []}
        return subprocess.Popen(command, cwd=self.workdir, env=self.env | env, **identity, **options)

    def _from(self, arguments):
        if self.stage:
            self.app.rename(self.folder / self.stage)
        self.stage = arguments.partition(" AS ")[2]
        self.env = {"PATH": f"{self.folder}/bin:/usr/bin:/bin", "HOME": "/", "LANG": "C.UTF-8"}
        self.user, self.volumes = None, []
        self.app.mkdir()

    def _workdir(self, path):
        self.workdir = Path(path)
        self.workdir.mkdir(parents=True, exist_ok=True)

    def _copy(self, arguments):
        *sources, target = arguments.split()
        if sources[0].startswith("--from="):
            stage = self.folder / sources.pop(0).removeprefix("--from=")
            paths = [stage / Path(source).relative_to(self.app) for source in sources]
        else:
            let_in = (self.context / ".dockerignore").read_text().split()
            assert all(f"!{source}" in let_in for source in sources), ".dockerignore keeps a source out"
            paths = [self.context / source for source in sources]
        for path in paths:
            if path.is_dir():
                shutil.copytree(path, self.workdir / target, symlinks=True)
            else:
                shutil.copy(path, self.workdir / target)

    def _run(self, script):
        assert self.user is None, "Steps after USER are not supported"
        index = {
            name: value
            for name, value in os.environ.items()
            if name.upper().startswith(PACKAGE_INDEX_SETTINGS)
        }
        subprocess.run(script, shell=True, cwd=self.workdir, env=self.env | index, check=True)

    def _env(self, arguments):
        for name, _, value in (pair.partition("=") for pair in shlex.split(arguments)):
            self.env[name] = Template(value).substitute(self.env)

    def _user(self, user):
        self.user = user

    def _volume(self, path):
        self.volumes.append(Path(path))

    def _expose(self, port):
        self.port = int(port)

    def _healthcheck(self, arguments):
        self.healthcheck = json.loads(arguments.partition(" CMD ")[2])

    def _entrypoint(self, arguments):
        self.entrypoint = json.loads(arguments)

    def _cmd(self, arguments):
        self.cmd = json.loads(arguments)
