"""Runs a page's blocks, given as JSON on standard input. Variables last from block to block."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

kept = Path(sys.argv[1])
(kept / "shell").touch()
namespace = {"__name__": "__main__"}

for block in json.load(sys.stdin):
    print(f"\n--- {block['place']}", flush=True)
    if block["language"] == "python":
        exec(compile(block["code"], block["place"], "exec"), namespace)
        continue
    # An HTTP error is a failure, unless a comment such as "# 404" says that the block shows one.
    shows_an_error = re.search(r"# [45]\d\d\b", block["code"])
    (kept / ".curlrc").write_text("silent\nshow-error\n" + ("" if shows_an_error else "fail\n"))
    script = "\n".join(
        [
            'source "$CURL_HOME/shell"; cd "$PWD"; set -aeuo pipefail',
            block["code"],
            'wait; export -p >"$CURL_HOME/shell"',
        ]
    )
    env = os.environ | {"CURL_HOME": str(kept)}
    if status := subprocess.run(["bash", "-c", script], env=env, stdin=subprocess.DEVNULL).returncode:
        sys.exit(f"{block['place']} ended with status {status}:\n{block['code']}")
