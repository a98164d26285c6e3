"""Runs `eigenfaces serve` or `demo` on a free port, and stops it once it says that it is serving."""

import subprocess
import sys

command = [sys.executable, "-m", "eigenfaces", *sys.argv[1:], "--port", "0"]  # the last --port counts
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
    for line in server.stdout:
        print(line, end="")
        if "Serving " in line:
            server.terminate()
sys.exit(server.returncode)
