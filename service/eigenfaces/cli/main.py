"""The entry point. The commands are listed in `app.py`."""

from eigenfaces.cli.failures import plain_failures


def main() -> None:
    with plain_failures():
        from eigenfaces.cli.app import app  # imported here, so that an early Ctrl-C ends plainly too

        app(prog_name="eigenfaces")
