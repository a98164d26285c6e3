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
def plain_failures() -> Iterator[None]:
    try:
        yield
    except EigenfacesError as error:
        _end(f"Error: {error}")
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait for busy threads
        _end("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        _end("Error: The output was closed before all of it was written.")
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
