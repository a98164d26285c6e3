"""Progress on standard error: a bar on a terminal, a line a stage in a log."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from eigenfaces.cli.output import warn
from eigenfaces.core.text import printable

if TYPE_CHECKING:
    from eigenfaces.datasets.dataset import Progress


def show_progress() -> "AbstractContextManager[Progress]":
    """Gives the `progress(stage, done, total)` callback that long jobs take."""
    return _bar() if sys.stderr and sys.stderr.isatty() else _lines()


@contextmanager
def _lines() -> "Iterator[Progress]":
    current = None

    def advance(stage: str, done: int, total: int) -> None:
        nonlocal current
        if stage != current:
            current = stage
            warn(f"{stage}...")

    yield advance


@contextmanager
def _bar() -> "Iterator[Progress]":
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting", total=None)
        current = None

        def advance(stage: str, done: int, total: int) -> None:
            nonlocal current
            if stage != current:
                current = stage
                bar.reset(task, description=printable(stage))
            bar.update(task, completed=done, total=total)

        yield advance
