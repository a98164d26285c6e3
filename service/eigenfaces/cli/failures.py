"""Ends whatever is not a bug in one message and a non-zero status."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from eigenfaces.cli.output import warn
from eigenfaces.errors import EigenfacesError

FAILED = 1
INTERRUPTED = 128 + signal.SIGINT


@contextmanager
def closed_pipe_as_error() -> Iterator[None]:
    """Goes around each command, since Typer would end on a closed pipe without a word."""
    try:
        yield
    except BrokenPipeError as error:
        raise EigenfacesError("The output was closed before all of it was written.") from error


@contextmanager
def plain_failures() -> Iterator[None]:
    interrupted = False

    def interrupt(*_: object) -> NoReturn:
        nonlocal interrupted
        interrupted = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait for busy threads
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is in a script's background job
        signal.signal(signal.SIGINT, interrupt)
    try:
        try:
            yield
        finally:
            # Whatever it has become on its way here: Typer makes it an exit, and NumPy an ImportError.
            if interrupted:
                _end("Interrupted.", INTERRUPTED)
    except EigenfacesError as error:
        _end(f"Error: {error}")
    except MemoryError:
        _end("Error: Out of memory. Use fewer pictures, a smaller --size or fewer --components.")
    except OSError as error:
        cause = error.strerror or str(error)
        _end(f"Error: {error.filename}: {cause}." if error.filename else f"Error: {cause}.")


def _end(message: str, status: int = FAILED) -> NoReturn:
    with suppress(OSError):
        warn(message)
    # What could not be written is still buffered, and Python would complain of it again on leaving.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(status)
